"""`rcp-tool runs`."""

import collections
from collections.abc import Iterator, Sequence

from rcp_checker.analysis.forecast.live_status import Group, RunStatus
from rcp_checker.base.words import compact, counted, figure, fixed, forecast_chance, listed
from rcp_checker.commands.runs import Runs
from rcp_checker.report.document import (
    Block,
    Facts,
    Heading,
    Para,
    Row,
    Table,
    Tone,
    finding_item,
    finding_items,
    note_items,
)
from rcp_checker.report.views.leads import lead_blocks

HEADER = ("run", "state", "at", "quality", "minutes", "pace", "ends at", "90% within", "left")
LONGEST_NAME = 14
AHEAD = (
    "A run that is ahead is on course to converge too fast. Every run counts under the rules: if you act, stop the "
    "whole experiment and find the cause. Never kill, drop or repeat a single run for its value."
)


def runs_blocks(outcome: Runs) -> list[Block]:
    blocks = [block for group in outcome.groups for block in _group_blocks(group, outcome)]
    return [Para(runs_totals(outcome), "strong"), *blocks, *ignored_blocks(outcome)]


def runs_totals(outcome: Runs) -> str:
    states = collections.Counter(run.state for group in outcome.groups for run in group.runs)
    if not states:
        return f"No run was found in {outcome.path}."
    parts = ", ".join(f"{count} {state}" for state, count in states.most_common())
    return f"{counted(states.total(), 'run')} in {counted(len(outcome.groups), 'group')}: {parts}."


def group_label(group: Group) -> str:
    size = f" at batch size {figure(group.batch_size)}" if group.batch_size else ""
    return (group.benchmark or "No benchmark logged yet") + size


def _group_blocks(group: Group, outcome: Runs) -> list[Block]:
    return [
        Heading(group_label(group) + (f", ruleset {group.ruleset}" if group.ruleset else "")),
        Facts([*_own_settings(group, outcome.groups), *_facts(group, outcome.peers_source)]),
        Table(HEADER, "<<>>><>>>", [_row(run) for run in group.runs]),
        *([Para(AHEAD, "bad")] if any(run.pace == "ahead" for run in group.runs) else []),
        *lead_blocks(group.leads),
        *finding_items(group.findings),
    ]


def _own_settings(group: Group, groups: Sequence[Group]) -> list[tuple[str, str]]:
    """What tells it from the other groups at its batch size."""
    others = [each.settings for each in groups if group_label(each) == group_label(group)]
    own = [f"{key}={value}" for key, value in group.settings.items() if any(s.get(key, value) != value for s in others)]
    return [("Settings", listed(own, 6))] if own else []


def _facts(group: Group, peers_source: str) -> Iterator[tuple[str, str]]:
    result = group.result
    unselected = len(result.runs) > (group.required_runs or 0) and not any(run.live for run in result.runs)
    if group.status != "incomplete" or result.curve is None or unselected:
        yield "Status", f"{group.status}. {group.reason}"
    if group.required_runs:
        launches = len(group.runs) - len(result.runs)
        rest = f"; {launches} more died before run_start or cannot be read" if launches else ""
        yield "Runs", f"{len(result.runs)} of {group.required_runs}{rest}"
    if group.min_mean is not None:
        yield "Limit", f"a mean of {figure(group.min_mean)} {group.unit} or more"
    if group.status == "incomplete" and group.chance_to_pass is not None:
        behind = any(run.pace == "behind" and run.predicted for run in group.runs)
        yield "Chance to pass", forecast_chance(group.chance_to_pass) + ", if those that are behind converge" * behind
    if group.score_interval:
        low, high = map(fixed, group.score_interval)
        spread = f" (95% interval {low} to {high})" if low != high else ""
        yield "Expected score", f"{fixed(group.expected_score_minutes)} min{spread}"
    if group.peer_runs and group.status == "incomplete":
        yield "Peers", f"{counted(group.peer_runs, 'run')} from {peers_source}"


def _row(run: RunStatus) -> Row:
    """A long name stands above its row."""
    predicted, long = run.predicted, len(run.file) > LONGEST_NAME
    cells = (
        "" if long else run.file,
        run.state,
        compact(run.position),
        "-" if run.position is None else "NaN" if run.quality != run.quality else compact(run.quality),
        fixed(run.minutes, 1),
        run.pace or "-",
        compact(predicted.value if predicted else run.value),
        f"{compact(predicted.low)}-{compact(predicted.high)}" if predicted else "-",
        fixed(run.minutes_left, 1),
    )
    return Row(cells, _tone(run), run.file if long else "")


def _tone(run: RunStatus) -> Tone | None:
    troubled = run.pace == "behind" or run.state in ("died", "not-converged")
    return "bad" if run.pace == "ahead" else "warn" if troubled else None


def ignored_blocks(outcome: Runs) -> list[Block]:
    files = collections.defaultdict(list)
    for each in outcome.ignored:
        files[each.reason].append(each.file)
    lines = [f"{listed(names)}: {reason}" for reason, names in files.items()]
    return [Heading("Passed over", 3), *note_items(lines)] if lines else []


def state_lines(outcome: Runs) -> dict[str, str]:
    """All that is worth a line when it changes, by its subject. The minutes, which always change, are left out."""
    lines = {each.file: f"passed over. {each.reason}" for each in outcome.ignored}
    for group in outcome.groups:
        lines |= {run.file: _run_line(run, group.unit) for run in group.runs}
        subject = " with ".join([group_label(group), *(own for _, own in _own_settings(group, outcome.groups))])
        going = group.status == "incomplete" and group.chance_to_pass is not None
        lines[subject] = f"chance to pass {forecast_chance(group.chance_to_pass)}" if going else group.status
        lines |= {finding_item(finding).text: "" for finding in group.findings}
        if any(run.pace == "ahead" for run in group.runs):
            lines[AHEAD + "".join(f" Lead: {lead.key} is {lead.value}." for lead in group.leads)] = ""
    return lines


def _run_line(run: RunStatus, unit: str | None) -> str:
    parts = [
        run.state + (f" at {figure(run.position)} {unit}" if run.position is not None else ""),
        f"quality {run.quality:.5g}" if run.quality is not None else "",
        run.pace or "",
    ]
    return ", ".join(filter(None, parts))
