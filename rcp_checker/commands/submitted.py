"""The submitted results of one benchmark, which `rcp-tool diff` and `rcp-tool show` hold against its RCPs."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.words import listed
from rcp_checker.commands.session import Session
from rcp_checker.reference.rulesets import ruleset_in_path
from rcp_checker.submission.experiment import Experiment


class Submitted(NamedTuple):
    experiments: list[Experiment]
    """All of them were read under `ruleset`, whichever round they are of."""
    ruleset: str
    ruleset_assumed: bool
    findings: list[Finding]


def submitted(session: Session, tree: str, name: str, other_paths: Sequence[str] = ()) -> Submitted:
    """Unless the session has a ruleset, it is the one that the results' paths name, or else `other_paths`."""
    everything = _experiments(session, tree)
    own = [each for each in everything if each.name == name]
    places = [each.path for each in own]
    ruleset, assumed = session.catalog.ruleset_for(name, session.reading.ruleset, [*places, *other_paths])
    if any(each.ruleset != ruleset for each in own):
        own = [each for each in _experiments(session.under(ruleset), tree) if each.name == name]
    findings = [] if own else [_no_result(tree, name, everything)]
    if others := sorted(set(filter(None, map(ruleset_in_path, places))) - {ruleset}):
        message = f"Results of {listed(others, 40)} are checked here under {ruleset}. Name one round to leave them out."
        findings.append(Finding.of("other-ruleset", message))
    return Submitted(own, ruleset, assumed, findings)


def _experiments(session: Session, tree: str) -> list[Experiment]:
    found = list(session.loader.results([tree]))
    if fault := next((each.fault for each in found if each.fault), None):
        raise UsageError(str(replace(fault, file=fault.file or tree)))
    return found


def _no_result(tree: str, name: str, others: Sequence[Experiment]) -> Finding:
    names = listed(sorted({each.name for each in others if each.name}), 40) or "no benchmark that the logs name"
    message = f"{tree} holds no result of {name}. Its results are of {names}. Give --results a round that had {name}."
    return Finding.of("no-result", message, severity="warning")
