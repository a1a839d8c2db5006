"""The submitted results of one benchmark, which `rcp-tool diff` and `rcp-tool show` hold against its RCPs."""

from collections.abc import Sequence
from typing import NamedTuple

from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.structs import replace
from rcp_checker.base.words import listed
from rcp_checker.commands.session import Session
from rcp_checker.reference.rulesets import ruleset_in_path, version_key
from rcp_checker.submission.experiment import Experiment

_SAME_BENCHMARK = "That is a fair test only if the benchmark has not changed between the two."


class Submitted(NamedTuple):
    experiments: list[Experiment]
    """All of them were read under `ruleset`, whichever round they are of."""
    ruleset: str
    ruleset_assumed: bool
    findings: list[Finding]


def submitted(session: Session, tree: str, name: str, other_paths: Sequence[str] = ()) -> Submitted:
    """Unless the session has a ruleset, it is the newest that the results' paths name, or else `other_paths`."""
    everything = _experiments(session, tree)
    own = [each for each in everything if each.name == name]
    rounds = sorted({each for result in own if (each := ruleset_in_path(result.path))}, key=version_key)
    stated = session.reading.ruleset or (rounds[-1] if rounds else None)
    ruleset, assumed = session.catalog.ruleset_for(name, stated, other_paths)
    if any(each.ruleset != ruleset for each in own):
        own = [each for each in _experiments(session.under(ruleset), tree) if each.name == name]
    findings = [] if own else [_no_result(tree, name, everything)]
    if others := [each for each in rounds if each != ruleset]:
        advice = "To leave them out, give --results one round." if len(rounds) > 1 else _SAME_BENCHMARK
        message = f"Results of {listed(others, 40)} are checked here under {ruleset}. {advice}"
        findings.append(Finding.of("other-ruleset", message))
    return Submitted(own, ruleset, assumed, findings)


def _experiments(session: Session, tree: str) -> list[Experiment]:
    found = list(session.loader.load([tree]))
    if fault := next((each.fault for each in found if each.fault), None):
        raise UsageError(str(replace(fault, file=fault.file or tree)))
    return found


def _no_result(tree: str, name: str, others: Sequence[Experiment]) -> Finding:
    names = listed(sorted({each.name for each in others if each.name}), 40) or "no benchmark that the logs name"
    message = f"{tree} holds no result of {name}. Its results are of {names}. Give --results a round that had {name}."
    return Finding.of("no-result", message, severity="warning")
