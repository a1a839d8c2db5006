"""`rcp-tool author`, `lint` and `diff`."""

import collections
import itertools
from collections.abc import Iterator

from rcp_checker.authoring.build import Draft
from rcp_checker.authoring.diff import Affected, Diff, PointChange
from rcp_checker.authoring.lint import Lint
from rcp_checker.base.findings import SEVERITIES, Finding, any_blocking
from rcp_checker.base.words import counted, figure, fixed, listed, signed_percent
from rcp_checker.report.blocks import Block, Facts, Heading, Para, Row, Table, finding_items, note_items
from rcp_checker.report.review import below, source_label

FOLD_FROM = 3


def draft_blocks(draft: Draft, output: str | None) -> list[Block]:
    points = [
        f"{record.name}: {counted(len(record.runs), 'run')} at batch size {record.batch_size}, from "
        f"{figure(min(record.runs))} to {figure(max(record.runs))}"
        for record in draft.written
    ]
    kept = [f"{counted(draft.kept, 'point')} kept from {draft.merged_from}"] if draft.merged_from else []
    title = f"Wrote {output}" if output else "Nothing is written without --output FILE. The file would hold:"
    return [Heading(title, 3), *note_items([*points, *kept]), *finding_items(draft.findings)]


def lint_blocks(lint: Lint) -> list[Block]:
    """Files with errors come last, where a terminal leaves them in view."""
    files = [list(findings) for _, findings in itertools.groupby(lint.findings, key=lambda finding: finding.file)]
    blocks: list[Block] = []
    for findings in sorted(files, key=lambda findings: any_blocking(findings, strict=False)):
        blocks += [Heading(str(findings[0].file), 3), *finding_items(_folded(findings))]
    counts = collections.Counter(finding.severity for finding in lint.findings)
    found = ", ".join(counted(counts[severity], severity) for severity in SEVERITIES)
    scope = f"{counted(lint.points, 'point')} in {counted(len(lint.files), 'file')}"
    return [*blocks, Para(f"{scope}{f' of {lint.source}' if lint.source else ''}: {found}.", "strong")]


def _folded(findings: list[Finding]) -> Iterator[Finding]:
    """One file's findings, each led by its line. A note that holds for many points is spelled out once."""
    notes = collections.defaultdict(list)
    for finding in findings:
        if finding.severity == "note":
            notes[finding.code].append(finding)
    for finding in findings:
        message = f"line {finding.line}: " * bool(finding.line) + finding.message
        first, *others = notes.get(finding.code, [finding])
        if len(others) >= FOLD_FROM:
            if finding is not first:
                continue
            message += f" The same note is on lines {listed((each.line for each in others), 40)}."
        yield Finding(finding.code, finding.severity, message)


def diff_blocks(diff: Diff) -> list[Block]:
    facts = [
        ("Old", source_label(diff.old) if diff.old else "no RCPs"),
        ("New", source_label(diff.new)),
        ("Method", diff.method),
    ]
    blocks: list[Block] = [Heading(f"RCP changes for {diff.benchmark}, {diff.ruleset}", 1), Facts(facts)]
    blocks += [Heading("Points", 3), *(note_items(_point_lines(diff)) or [Para("No point differs.")])]
    rows = [
        Row(
            (*map(figure, (each.batch_size, each.old_min_mean, each.new_min_mean)), signed_percent(each.change_percent))
        )
        for each in diff.limits
    ]
    table = Table(("batch size", "old", "new", "change"), ">>>>", rows)
    blocks += [
        Heading(f"Limit in {diff.unit} (a higher one is stricter)", 3),
        table if rows else Para("It does not move."),
    ]
    if diff.results_checked is not None:
        title = f"Results: {len(diff.affected)} of {diff.results_checked} change their verdict or factor"
        blocks += [Heading(title, 3), _affected_table(diff)] if diff.affected else [Heading(title)]
    return [*blocks, *finding_items(diff.findings)]


def _point_lines(diff: Diff) -> list[str]:
    def named(point: PointChange) -> str:
        return f"batch size {point.batch_size} ({point.name})"

    def moved(point: PointChange) -> str:
        return (
            "" if point.old_mean == point.new_mean else f"; mean {figure(point.old_mean)} to {figure(point.new_mean)}"
        )

    return [
        *(f"Added: {named(point)}, mean {figure(point.new_mean)}" for point in diff.added),
        *(f"Removed: {named(point)}, mean {figure(point.old_mean)}" for point in diff.removed),
        *(f"Changed: {named(point)}, in {listed(point.fields)}{moved(point)}" for point in diff.changed),
        *(f"Newly pruned: {named(point)}, by {listed(point.pruned_by)}" for point in diff.newly_pruned),
        *(f"No longer pruned: {named(point)}" for point in diff.no_longer_pruned),
    ]


def _affected_table(diff: Diff) -> Table:
    root = "" if below(diff.affected[0].path, diff.tree) == "." else diff.tree

    def row(each: Affected) -> Row:
        same = each.old_status == each.new_status
        status = each.new_status if same else f"{each.old_status} to {each.new_status}"
        factor = f"{fixed(each.old_scaling_factor, 4)} to {fixed(each.new_scaling_factor, 4)}"
        return Row(
            (figure(each.batch_size), figure(each.mean), status, factor),
            None if same else "warn",
            below(each.path, root),
        )

    return Table(("batch size", "mean", "status", "factor"), ">><>", [row(each) for each in diff.affected], "result")
