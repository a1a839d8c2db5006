"""`rcp-tool runs`. The headline answers, the findings give the cause, and the tables are the evidence."""

import collections
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rcp_checker.analysis.forecast.gate import Cause
from rcp_checker.analysis.forecast.live_status import Group, RunStatus
from rcp_checker.analysis.forecast.sweep import differing, is_likely_to_pass, sweeps
from rcp_checker.base.findings import gravest_first
from rcp_checker.base.values import grouped
from rcp_checker.base.words import compact, counted, figure, fixed, listed
from rcp_checker.commands.runs import Runs
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.report.document import Block, Facts, Heading, Para, Row, Table, Tone, finding_items, note_items
from rcp_checker.report.views.evidence import chance_phrase, withheld_blocks
from rcp_checker.report.views.leads import lead_blocks
from rcp_checker.report.views.sweep import sweep_blocks

HEADER = ("run", "state", "at", "quality", "min", "age", "pace", "ends at", "90% within", "left")
LONGEST_NAME = 13
MOST_GROUPS_IN_FULL = 2
"""A sweep with more groups than this is shown as its table alone."""
WHOLE_SET = (
    "If you act, stop the whole experiment and find the cause. Every run counts under the rules, so never kill, drop "
    "or repeat a single run for its value."
)
_STOPPED: dict[Cause | None, tuple[str, str]] = {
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


def runs_blocks(outcome: Runs, verbose: bool = False) -> list[Block]:
    blocks = _answer(outcome)
    for groups in sweeps(outcome.groups):
        if len(groups) > 1:
            blocks += sweep_blocks(
                groups, [found.remark if (found := trouble(each, outcome)) else "" for each in groups]
            )
        if verbose or len(groups) <= MOST_GROUPS_IN_FULL:
            blocks += [block for group in groups for block in _group_blocks(group, groups, outcome)]
        else:
            blocks += _in_place_of_groups(groups)
    return [*blocks, *ignored_blocks(outcome)]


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
        return Trouble(*_STOPPED[decision.cause], decision.reason, decision.advice)
    if decision.answer == "cannot tell":
        return Trouble("cannot be judged", "unknown", decision.reason, decision.advice)
    if group.status == "invalid" and decision.answer != "done":
        return Trouble(
            "has several runs that failed", "runs failed", group.reason, "Only the planned runs can save it."
        )
    if group.result.runs and not is_likely_to_pass(group, outcome.options):
        return Trouble("is more likely to fail than to pass", "unlikely", "", "")
    return None


def _why_too_fast(group: Group) -> str:
    limit = f"the limit of {figure(group.min_mean)} {group.unit}" if group.min_mean else "the peers' values"
    if ahead := [run.file for run in group.runs if run.pace == "ahead"]:
        return f"{listed(ahead, 3)} {'is' if len(ahead) == 1 else 'are'} on course for a value below {limit}."
    return f"The mean of its finished runs is {figure(group.mean)}, which is below {limit}."


def _answer(outcome: Runs) -> list[Block]:
    if not outcome.groups:
        return [Para(runs_totals(outcome), "strong"), *([] if outcome.gate else [Para(outcome.gate_reason)])]
    named = list(zip(outcome.groups, set_names(outcome.groups), strict=True))
    troubles = [(name, found) for group, name in named if (found := trouble(group, outcome))]
    if not troubles:
        return [Para(_all_is_well(named, outcome), "strong"), Para(runs_totals(outcome))]
    name, first = troubles[0]
    others = f" {counted(len(troubles) - 1, 'other set')} {'is' if len(troubles) == 2 else 'are'} in trouble too."
    details = " ".join(filter(None, (first.cause, first.advice)))
    return [
        Para(f"{name} {first.state}.{others if troubles[1:] else ''}", "bad"),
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


def _best(named: Sequence[tuple[Group, str]], outcome: Runs) -> list[str]:
    swept = {groups[0].benchmark for groups in sweeps(outcome.groups) if len(groups) > MOST_GROUPS_IN_FULL}
    return [
        f"The best is {name}."
        for group, name in named
        if group.benchmark in swept and group.rank == 1 and group.expected_score_minutes and not trouble(group, outcome)
    ]


def runs_totals(outcome: Runs) -> str:
    states = collections.Counter(run.state for group in outcome.groups for run in group.runs)
    if not states:
        return f"No run was found in {outcome.path}."
    parts = ", ".join(f"{count} {state}" for state, count in states.most_common())
    return f"{counted(states.total(), 'run')} in {counted(len(outcome.groups), 'group')}: {parts}."


def group_label(group: Group) -> str:
    size = f" at batch size {figure(group.batch_size)}" if group.batch_size else ""
    return (group.benchmark or "No benchmark logged yet") + size


def set_names(groups: Sequence[Group]) -> list[str]:
    """Each group's label, with the settings that tell it from the others at its batch size."""
    names = {}
    for alike in grouped(groups, group_label).values():
        for group, settings in zip(alike, differing(alike), strict=True):
            own = listed((f"{key}={value}" for key, value in settings.items() if key != BATCH_SIZE), 6)
            label = group_label(group) if group.benchmark else "The set"
            names[id(group)] = f"{label} with {own}" if own else label
    return [names[id(group)] for group in groups]


def _in_place_of_groups(groups: Sequence[Group]) -> list[Block]:
    """What several groups of a sweep have in common is said once."""
    return [
        *finding_items(gravest_first(dict.fromkeys(each for group in groups for each in group.findings))),
        *withheld_blocks(list(dict.fromkeys(each for group in groups for each in group.withheld))),
        Para("--verbose shows the runs of each group.", "dim"),
    ]


def _group_blocks(group: Group, sweep: Sequence[Group], outcome: Runs) -> list[Block]:
    name = set_names(sweep)[sweep.index(group)] if group.benchmark else group_label(group)
    facts = list(_facts(group, outcome))
    return [
        Heading(name + (f", ruleset {group.ruleset}" if group.ruleset else "")),
        *([Facts(facts)] if facts else []),
        *finding_items(group.findings),
        *lead_blocks(group.leads),
        _table(group.runs, outcome.now_ms),
        *withheld_blocks(group.withheld),
    ]


def _facts(group: Group, outcome: Runs) -> Iterator[tuple[str, str]]:
    result = group.result
    unselected = len(result.runs) > (group.required_runs or 0) and not any(run.live for run in result.runs)
    if group.status != "incomplete" or result.curve is None or unselected:
        yield "Status", f"{group.status}. {group.reason}"
    if planned := outcome.options.planned or group.required_runs:
        launches = len(group.runs) - len(result.runs)
        rest = f"; {launches} more died before run_start or cannot be read" if launches else ""
        yield "Runs", f"{len(result.runs)} of {planned}{rest}"
    if group.min_mean is not None:
        yield "Limit", f"a mean of {figure(group.min_mean)} {group.unit} or more"
    if group.status == "incomplete" and group.chance_to_pass is not None:
        yield "Chance to pass", _chance(group)
    if group.expected_score_minutes is not None:
        low, high = map(fixed, group.score_interval or (None, None))
        spread = f" (95% interval {low} to {high})" if low != high else ""
        yield "Expected score", f"{fixed(group.expected_score_minutes)} min{spread}"
    if group.peer_runs and group.status == "incomplete":
        yield "Peers", f"{counted(group.peer_runs, 'run')} from {outcome.peers_source}"


def _chance(group: Group) -> str:
    if group.chance_basis != "runs":
        return chance_phrase(group.chance_to_pass, "reference")
    behind = any(run.pace == "behind" and run.predicted for run in group.runs)
    return (
        f"{chance_phrase(group.chance_to_pass, 'runs')} for this set"
        + ", if the runs that are behind converge" * behind
    )


def _table(runs: Sequence[RunStatus], now_ms: float) -> Table:
    """A column of forecasts is left out if no run has a figure in it."""
    rows = [_row(run, now_ms) for run in runs]
    shown = [place for place in range(len(HEADER)) if place < 6 or any(row.cells[place] != "-" for row in rows)]
    return Table(
        [HEADER[place] for place in shown],
        "".join("<<>>>><>>>"[place] for place in shown),
        [replace(row, cells=[row.cells[place] for place in shown]) for row in rows],
    )


def _row(run: RunStatus, now_ms: float) -> Row:
    """A long name stands above its row."""
    predicted, long = run.predicted, len(run.file) > LONGEST_NAME
    cells = (
        "" if long else run.file,
        run.state,
        compact(run.position),
        "NaN" if run.quality != run.quality else compact(run.quality),
        _minutes(run.minutes),
        _age(now_ms - run.last_event_ms) if run.last_event_ms else "-",
        run.pace or "-",
        compact(predicted.value if predicted else run.value),
        f"{compact(predicted.low)}-{compact(predicted.high)}" if predicted else "-",
        _minutes(run.minutes_left),
    )
    return Row(cells, _tone(run), run.file if long else "")


def _minutes(minutes: float | None) -> str:
    return fixed(minutes, 1 if (minutes or 0) < 99.95 else 0)


def _age(ms: float) -> str:
    """An event may seem to lie ahead, as the clocks of a cluster differ."""
    minutes = max(ms, 0) / 60_000
    for size, limit, suffix in ((1, 100, "m"), (60, 48, "h"), (1440, 100, "d"), (43_830, 12, "mo")):
        if minutes < size * limit:
            return f"{minutes // size:.0f}{suffix}"
    return f"{minutes // 525_960:.0f}y"


def _tone(run: RunStatus) -> Tone | None:
    troubled = run.pace == "behind" or run.state in ("died", "not-converged")
    return "bad" if run.pace == "ahead" else "warn" if troubled else None if run.live else "dim"


def ignored_blocks(outcome: Runs) -> list[Block]:
    by_reason = grouped(outcome.ignored, lambda each: each.reason)
    lines = [f"{listed(each.file for each in files)}: {reason}" for reason, files in by_reason.items()]
    return [Heading("Passed over", 3), *note_items(lines)] if lines else []
