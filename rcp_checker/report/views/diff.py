"""`rcp-tool diff`."""

import json
from collections.abc import Sequence

from rcp_checker.authoring.diff import Affected, Diff, FieldChange, PointChange
from rcp_checker.base.words import figure, fixed, listed, signed_percent
from rcp_checker.report.document import Block, Facts, Heading, Para, Row, Table, finding_items, note_items
from rcp_checker.report.views.phrases import below, source_label

CELL = 16


def diff_blocks(diff: Diff) -> list[Block]:
    facts = [
        ("Old", source_label(diff.old) if diff.old else "no RCPs"),
        ("New", source_label(diff.new)),
        ("Method", diff.method),
    ]
    blocks: list[Block] = [Heading(f"RCP changes for {diff.benchmark}, {diff.ruleset}", 1), Facts(facts)]
    blocks += [Heading("Points", 3), *(note_items(_point_lines(diff)) or [Para("No point differs.")])]
    for point in diff.changed:
        blocks += [Heading(f"Changes in {point.name}", 3), *_change_blocks(point.changes)]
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


def _change_blocks(changes: Sequence[FieldChange]) -> list[Block]:
    """What is too long for a table's cell, such as a list of runs, stands below it."""
    rows, long = [], list[Block]()
    for each in changes:
        old, new = _shown(each.old), _shown(each.new)
        if max(len(old), len(new)) <= CELL:
            rows.append(Row((each.field, old, new)))
        else:
            long.append(Facts([("Field", each.field), ("Old", old), ("New", new)]))
    return [Table(("field", "old", "new"), "<<<", rows), *long] if rows else long


def _shown(value: object) -> str:
    if isinstance(value, list) and value and all(isinstance(item, dict) and "sha256" in item for item in value):
        return listed((f"{item.get('log')} ({str(item['sha256'])[:8]})" for item in value), 40)
    return "absent" if value is None else json.dumps(value, ensure_ascii=False)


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
