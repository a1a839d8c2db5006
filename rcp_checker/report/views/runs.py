"""`rcp-tool runs`. The headline answers, the findings give the cause, and the tables are the evidence."""

from collections.abc import Iterator, Sequence

from rcp_checker.analysis.forecast.live_status import Group
from rcp_checker.analysis.forecast.sweep import sweeps
from rcp_checker.base.findings import gravest_first
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, figure, fixed, listed
from rcp_checker.commands.runs import Runs
from rcp_checker.report.document import Block, Facts, Heading, Para, finding_items, note_items
from rcp_checker.report.views.evidence import chance_phrase, withheld_blocks
from rcp_checker.report.views.leads import lead_blocks
from rcp_checker.report.views.runs_answer import MOST_GROUPS_IN_FULL, answer_blocks, group_label, set_names, trouble
from rcp_checker.report.views.runs_table import runs_table
from rcp_checker.report.views.sweep import sweep_blocks


def runs_blocks(outcome: Runs, verbose: bool = False) -> list[Block]:
    blocks = answer_blocks(outcome)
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
        runs_table(group.runs, outcome.now_ms),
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
