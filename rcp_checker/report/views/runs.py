"""`rcp-tool runs`. The headline answers, the findings give the cause, and the tables are the evidence."""

from collections.abc import Iterator, Sequence

from rcp_checker.analysis.forecast.live_status import Group, RunStatus
from rcp_checker.analysis.forecast.sweep import sweeps
from rcp_checker.base.findings import gravest_first
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.base.words import compact, counted, figure, fixed, listed
from rcp_checker.commands.runs import Runs
from rcp_checker.report.document import Block, Facts, Heading, Para, Row, Table, Tone, finding_items, note_items
from rcp_checker.report.fitting import NAME_WIDTH
from rcp_checker.report.views.evidence import chance_phrase, withheld_blocks
from rcp_checker.report.views.leads import lead_blocks
from rcp_checker.report.views.runs_answer import (
    MOST_GROUPS_IN_FULL,
    answer_blocks,
    group_label,
    machine_names,
    set_names,
    trouble,
)
from rcp_checker.report.views.sweep import sweep_blocks

_RUN_COLUMNS = ("run", "state", "at", "quality", "min", "age", "pace", "ends at", "90% within", "left")
MOST_SETS = 8
"""No more sets than this get a picture, on the page and in a notebook."""


def runs_blocks(outcome: Runs, verbose: bool = False) -> list[Block]:
    blocks, machines = answer_blocks(outcome), machine_names(outcome.groups)
    names = dict(zip(map(id, outcome.groups), set_names(outcome.groups), strict=True))
    for groups in sweeps(outcome.groups):
        if len(groups) > 1:
            blocks += sweep_blocks(groups, [trouble(each, outcome) for each in groups], machines[id(groups[0])])
        if verbose or len(groups) <= MOST_GROUPS_IN_FULL:
            blocks += [block for group in groups for block in _group_blocks(group, names[id(group)], outcome)]
        else:
            blocks += _in_place_of_groups(groups)
    return [*blocks, *ignored_blocks(outcome)]


def page_blocks(outcome: Runs, verbose: bool = False) -> list[Block]:
    """A page has room for the runs of every set, so a set that joins a sweep takes no table away."""
    return runs_blocks(outcome, verbose=True)


def _in_place_of_groups(groups: Sequence[Group]) -> list[Block]:
    """What several groups of a sweep have in common is said once."""
    findings = (each for group in groups for each in group.findings)
    alike = grouped(findings, lambda each: (each.code, each.subject) if each.code == "written-rule" else each)
    return [
        *finding_items(gravest_first(first for first, *_ in alike.values())),
        *withheld_blocks(list(dict.fromkeys(each for group in groups for each in group.withheld))),
        Para("--verbose shows the runs of each group.", "dim"),
    ]


def _group_blocks(group: Group, name: str, outcome: Runs) -> list[Block]:
    name = name if group.benchmark else group_label(group)
    facts = list(_facts(group, outcome))
    return [
        Heading(name + (f", ruleset {group.ruleset}" if group.ruleset else "")),
        *([Facts(facts)] if facts else []),
        *finding_items(group.findings),
        *lead_blocks(group.leads),
        _runs_table(group, outcome.now_ms),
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
    if group.benchmark and not any(run.compliance for run in group.experiment.runs):
        yield "Compliance", "This is not checked, as there are no rules for the benchmark here. Give them with --rules."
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


def ignored_blocks(outcome: Runs) -> list[Block]:
    by_reason = grouped(outcome.ignored, lambda each: each.reason)
    lines = [f"{listed(each.file for each in files)}: {reason}" for reason, files in by_reason.items()]
    return [Heading("Passed over", 3), *note_items(lines)] if lines else []


def _runs_table(group: Group, now_ms: float) -> Table:
    """A column of forecasts is left out if no run has a figure in it."""
    rows = [_row(run, now_ms, _tone(run, group)) for run in group.runs]
    shown = [place for place in range(len(_RUN_COLUMNS)) if place < 6 or any(row.cells[place] != "-" for row in rows)]
    return Table(
        [_RUN_COLUMNS[place] for place in shown],
        "".join("<<>>>><>>>"[place] for place in shown),
        [replace(row, cells=[row.cells[place] for place in shown]) for row in rows],
    )


def _row(run: RunStatus, now_ms: float, tone: Tone | None) -> Row:
    """A long name stands above its row."""
    predicted, long = run.predicted, len(run.file) > NAME_WIDTH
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
    return Row(cells, tone, run.file if long else "")


def _minutes(minutes: float | None) -> str:
    return fixed(minutes, 1 if (minutes or 0) < 99.95 else 0)


def _age(ms: float) -> str:
    """An event may seem to lie ahead, as the clocks of a cluster differ."""
    minutes = max(ms, 0) / 60_000
    for size, limit, suffix in ((1, 100, "m"), (60, 48, "h"), (1440, 100, "d"), (43_830, 12, "mo")):
        if minutes < size * limit:
            return f"{minutes // size:.0f}{suffix}"
    return f"{minutes // 525_960:.0f}y"


def _tone(run: RunStatus, group: Group) -> Tone | None:
    """A run that is ahead is no trouble in a set that is likely to pass."""
    if run.pace == "ahead" and group.too_fast:
        return "bad"
    troubled = run.pace == "behind" or run.state in ("died", "not-converged")
    return "warn" if troubled else None if run.live else "dim"


def drawn_sets(outcome: Runs) -> list[tuple[str, Group]]:
    """Each set with its name. The one that the headline names comes first, and the others follow by rank."""
    named = _with_runs(outcome)
    troubled = next((group for _, group in named if trouble(group, outcome)), None)
    return sorted(named, key=lambda each: (each[1] is not troubled, each[1].rank))[:MOST_SETS]


def sets_left_out(outcome: Runs) -> str | None:
    if (count := len(_with_runs(outcome))) <= MOST_SETS:
        return None
    return f"Only {MOST_SETS} of the {count} sets are drawn. To see another, give `rcp-tool runs` its logs alone."


def is_sweep(outcome: Runs) -> bool:
    """The answer to a sweep is its table, so the pictures follow that."""
    return any(len(groups) > MOST_GROUPS_IN_FULL for groups in sweeps(outcome.groups))


def _with_runs(outcome: Runs) -> list[tuple[str, Group]]:
    named = zip(set_names(outcome.groups), outcome.groups, strict=True)
    return [(name, group) for name, group in named if group.result.runs and group.unit]
