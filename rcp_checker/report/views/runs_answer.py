"""The answer of `rcp-tool runs`: which set is in trouble, why, and what to do."""

import collections
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rcp_checker.analysis.forecast.gate import StopCause
from rcp_checker.analysis.forecast.live_status import Group
from rcp_checker.analysis.forecast.sweep import differing, is_likely_to_pass, rivals, sweeps
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, figure, forecast_chance, listed
from rcp_checker.commands.runs import Runs
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.mllog.machine import Machine, distinctions
from rcp_checker.report.document import Block, Para, Tone
from rcp_checker.report.views.phrases import setting_text

MOST_GROUPS_IN_FULL = 2
"""A sweep with more groups than this is shown as its table alone."""
WHOLE_SET = (
    "If you act, stop the whole experiment and find the cause. Every run counts under the rules, so never kill, drop "
    "or repeat a single run for its value."
)
_STOPPED: dict[StopCause | None, tuple[str, str]] = {
    "rule": ("breaks a rule", "breaks a rule"),
    "missing-rcp": ("has no RCP", "no RCP"),
    "failed-runs": ("has too many runs that failed", "runs failed"),
    "dead-launches": ("does not get started", "no start"),
    "chance": ("is unlikely to pass", "unlikely"),
    "verdict": ("makes no acceptable result", "no result"),
}


class Trouble(NamedTuple):
    state: str
    """What follows the name of the set in a sentence."""
    remark: str
    """The same in a word or two, for a table."""
    cause: str
    advice: str
    tone: Tone = "bad"


def gate_line(outcome: Runs) -> str:
    return f"{outcome.decision.answer}: {outcome.decision.message}"


def trouble(group: Group, outcome: Runs) -> Trouble | None:
    decision = outcome.decision_on(group)
    if group.too_fast and decision.cause in (None, "chance", "verdict"):
        state = "converges too fast" if decision.answer == "stop" else "may converge too fast"
        if decision.cause == "verdict" and group.status == "fail":
            return Trouble(state, "too fast", decision.reason, decision.advice)
        return Trouble(state, "too fast", _why_too_fast(group), WHOLE_SET)
    if decision.answer == "stop":
        besides = f" It may also converge too fast. {_why_too_fast(group)} {WHOLE_SET}" if group.too_fast else ""
        return Trouble(*_STOPPED[decision.cause], decision.reason, decision.advice + besides)
    if decision.answer == "cannot tell":
        return Trouble("cannot be judged", "unknown", decision.reason, decision.advice)
    if group.status == "invalid" and decision.answer != "done":
        return Trouble(
            "has several runs that failed", "runs failed", group.reason, "Only the planned runs can save it."
        )
    if diverged := next((each for each in group.findings if each.code == "diverged"), None):
        return Trouble(
            "has a run whose loss diverges", "diverges", str(diverged), "", "bad" if group.unlikely else "warn"
        )
    if group.result.runs and not is_likely_to_pass(group, outcome.options):
        return Trouble("is more likely to fail than to pass", "unlikely", "", "", "bad" if group.unlikely else "warn")
    return None


def _why_too_fast(group: Group) -> str:
    limit = f"the limit of {figure(group.min_mean)} {group.unit}"
    chance = f"Its chance to pass is {forecast_chance(group.chance_to_pass)}."
    if ahead := [run.file for run in group.runs if run.pace == "ahead"]:
        return f"{chance} {listed(ahead, 3)} {'is' if len(ahead) == 1 else 'are'} ahead of the peers."
    so_far = "" if group.mean is None else f", and that of its finished runs is {figure(group.mean)}"
    return f"{chance} Its mean is on course to fall below {limit}{so_far}."


def answer_blocks(outcome: Runs) -> list[Block]:
    if not outcome.groups:
        planned = outcome.options.planned
        waiting = [Para(f"None of the {counted(planned, 'planned run')} has started yet.")] if planned else []
        return [Para(runs_totals(outcome), "strong"), *(waiting if outcome.gate else [Para(outcome.gate_reason)])]
    named = list(zip(outcome.groups, set_names(outcome.groups), strict=True))
    troubles = [(name, found) for group, name in named if (found := trouble(group, outcome))]
    if not troubles:
        return [Para(_all_is_well(named, outcome), "strong"), Para(runs_totals(outcome))]
    name, first = min(troubles, key=lambda each: each[1].tone != "bad")
    others = f" {counted(len(troubles) - 1, 'other set')} {'is' if len(troubles) == 2 else 'are'} in trouble too."
    details = " ".join(filter(None, (first.cause, first.advice)))
    return [
        Para(f"{name} {first.state}.{others if troubles[1:] else ''}", first.tone),
        *([Para(details)] if details else []),
        Para(" ".join([*_best(named, outcome), runs_totals(outcome)])),
    ]


def _all_is_well(named: Sequence[tuple[Group, str]], outcome: Runs) -> str:
    (group, name), *others = named
    if others:
        return " ".join(["No set is in trouble so far.", *_best(named, outcome)])
    if outcome.gate == "done":
        return f"{name} is complete, and acceptable."
    if not group.result.runs:
        return "No job has begun to train."
    return f"{name} is {'likely to pass' if group.chance_basis == 'runs' and group.chance_to_pass else 'under way'}."


def _best(named: Sequence[tuple[Group, str]], outcome: Runs) -> Iterator[str]:
    names, machines = {id(group): name for group, name in named}, machine_names(outcome.groups)
    for sweep in sweeps(outcome.groups):
        best = min(sweep, key=lambda group: group.rank)
        if len(sweep) <= MOST_GROUPS_IN_FULL or not best.expected_score_minutes or trouble(best, outcome):
            continue
        where = " on its machine" * bool(machines[id(best)])
        if tied := rivals(best, sweep, outcome.options):
            ranks = listed(sorted(group.rank for group in (best, *tied)))
            yield f"No set is clearly the best{where}: those of rank {ranks} cannot be told apart."
        else:
            yield f"The best{where} is {names[id(best)]}."


def runs_totals(outcome: Runs) -> str:
    states = collections.Counter(run.state for group in outcome.groups for run in group.runs)
    if not states:
        return f"No run was found in {outcome.path}."
    parts = ", ".join(f"{count} {state}" for state, count in states.most_common())
    return f"{counted(states.total(), 'run')} in {counted(len(outcome.groups), 'group')}: {parts}."


def group_label(group: Group) -> str:
    size = f" at batch size {figure(group.batch_size)}" if group.batch_size else ""
    return (group.benchmark or "No benchmark logged yet") + size


def machine_names(groups: Sequence[Group]) -> dict[int, str]:
    """For the id of each group, words such as " on number_of_nodes 4", if its benchmark was run on several machines."""
    names: dict[int, str] = {}
    for alike in grouped(sweeps(groups), lambda sweep: sweep[0].benchmark).values():
        machines = [Machine.merged(group.experiment.machine for group in sweep) for sweep in alike]
        for sweep, words in zip(alike, distinctions(machines), strict=True):
            names |= {id(group): f" on {words}" if words else "" for group in sweep}
    return names


def set_names(groups: Sequence[Group]) -> list[str]:
    """Each group's label, with the machine and the settings that tell it from the others."""
    names, machines = {}, machine_names(groups)
    for alike in grouped(groups, lambda group: (group_label(group), machines[id(group)])).values():
        for group, settings in zip(alike, differing(alike), strict=True):
            own = listed((setting_text(*each) for each in settings.items() if each[0] != BATCH_SIZE), 6)
            label = (group_label(group) if group.benchmark else "The set") + machines[id(group)]
            names[id(group)] = f"{label} with {own}" if own else label
    return [names[id(group)] for group in groups]
