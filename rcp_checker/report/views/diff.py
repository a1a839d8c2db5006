"""`rcp-tool diff`."""

import json
from collections.abc import Iterator, Sequence

from rcp_checker.authoring.diff import Diff, FieldChange, PointChange
from rcp_checker.authoring.impact import Affected
from rcp_checker.base.words import counted, figure, fixed, listed, signed_percent
from rcp_checker.report.document import Block, Facts, Heading, Para, Row, Table, finding_items, note_items
from rcp_checker.report.views.phrases import below, source_label

CELL = 16


def diff_blocks(diff: Diff) -> list[Block]:
    """The conclusion and its cause, then what needs a look, then whom it affects, and last each change in the file."""
    cause = " ".join([_about_points(diff), *_about_the_limit(diff)])
    opening = [cause] if diff.results_checked is None else [" ".join(_about_results(diff)), cause]
    facts = [
        ("Ruleset", diff.ruleset),
        ("Method", diff.method),
        ("Old", source_label(diff.old) if diff.old else "no RCPs"),
        ("New", source_label(diff.new)),
    ]
    return [
        Para(opening[0], "strong"),
        *map(Para, opening[1:]),
        *finding_items(diff.findings),
        *_result_blocks(diff),
        *_point_blocks(diff),
        *_limit_blocks(diff),
        Heading("What was compared", 3),
        Facts(facts),
    ]


def _about_results(diff: Diff) -> Iterator[str]:
    if not diff.results_checked:
        yield f"No result of {diff.benchmark} was found in {diff.tree}, so the effect on results is unknown."
        return
    among = f"Of the {counted(diff.results_checked, f'{diff.benchmark} result')} in {diff.tree}"
    everyone = (*diff.affected, *diff.displaced)
    scores = [change for each in everyone if (change := each.score_change_percent) is not None]
    counts = {
        "verdict": sum(each.verdict_changes for each in everyone),
        "score": len(scores),
        "rank": sum(each.place_changes for each in everyone),
    }
    if not any(counts.values()):
        yield f"{among}, none would change its verdict, score or rank."
        return
    verdict, score, rank = (
        f"{count or 'none'} {'their' if count > 1 else 'its'} {name}" for name, count in counts.items()
    )
    yield f"{among}, {verdict.replace(' ', ' would change ', 1)}, {score}, and {rank}."
    if lost := sum(each.old_status == "pass" != each.new_status for each in everyone):
        yield f"{counted(lost, 'result')} that passed would no longer pass."
    if scores:
        yield f"Scores would change by {_range(scores)}, where lower is better."


def _range(percentages: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(map(signed_percent, (min(percentages), max(percentages)))))


def _about_points(diff: Diff) -> str:
    kinds = {"adds": diff.added, "removes": diff.removed, "changes": diff.changed}
    parts = [f"{verb} {counted(len(points), 'point')}" for verb, points in kinds.items() if points]
    if not parts:
        return f"The new file changes no RCP of {diff.benchmark}."
    pruning = f", and {len(diff.newly_pruned)} would be newly pruned" * bool(diff.newly_pruned)
    return f"For {diff.benchmark}, the new file {' and '.join(parts)}{pruning}."


def _about_the_limit(diff: Diff) -> Iterator[str]:
    if not diff.limits:
        yield "The limit does not move."
    if moves := [each.change_percent for each in diff.limits if each.change_percent is not None]:
        yield f"The limit moves by {_range(moves)}, where higher is stricter."
    if gained := [each.batch_size for each in diff.limits if each.old_min_mean is None]:
        yield f"Batch sizes up to {figure(max(gained))} now have a limit."
    if any(each.new_min_mean is None for each in diff.limits):
        yield f"Batch sizes above {figure(diff.new_curve.kept[-1].batch_size)} no longer have a limit."


def _point_blocks(diff: Diff) -> list[Block]:
    lines = note_items(_point_lines(diff))
    blocks: list[Block] = [Heading("Points", 3), *lines] if lines else []
    for point in diff.changed:
        blocks += [Heading(f"Changes in {point.name}", 3), *_change_blocks(point.changes)]
    return blocks


def _limit_blocks(diff: Diff) -> list[Block]:
    rows = [
        Row(
            (*map(figure, (each.batch_size, each.old_min_mean, each.new_min_mean)), signed_percent(each.change_percent))
        )
        for each in diff.limits
    ]
    table = Table(("batch size", "old", "new", "change"), ">>>>", rows)
    return [Heading(f"The limit, in {diff.unit}", 3), table] if rows else []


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


def _result_blocks(diff: Diff) -> list[Block]:
    """Changed verdicts come first, and then changed ranks."""
    everyone = sorted((*diff.affected, *diff.displaced), key=lambda e: (not e.verdict_changes, not e.place_changes))
    if not everyone:
        return []
    root = "" if below(everyone[0].path, diff.tree) == "." else diff.tree
    header = ("batch size", "verdict", "scaling factor", "score (minutes)", "rank")
    legend = (
        "A rank is the place among the results with the same benchmark, division, and number and model of "
        "accelerators. A result that does not pass has no score, and one without a system description has no rank."
    )
    table = Table(header, "><>>>", [_result_row(each, root) for each in everyone], "result")
    return [Heading("The results that change", 3), table, Para(legend, "dim")]


def _result_row(each: Affected, root: str) -> Row:
    cells = (
        figure(each.batch_size),
        _from_to(each.old_status, each.new_status),
        _from_to(fixed(each.old_scaling_factor, 4), fixed(each.new_scaling_factor, 4)),
        _from_to(_minutes(each.old_score_minutes), _minutes(each.new_score_minutes)),
        _rank_cell(each),
    )
    return Row(cells, "warn" if each.verdict_changes or each.place_changes else None, below(each.path, root))


def _minutes(score: float | None) -> str:
    return "none" if score is None else fixed(score)


def _rank_cell(each: Affected) -> str:
    old, new = each.old_rank, each.new_rank
    if old and new and old.of == new.of:
        return f"{_from_to(str(old.place), str(new.place))} of {new.of}"
    return _from_to(str(old or "none"), str(new or "none"))


def _from_to(old: str, new: str) -> str:
    return new if old == new else f"{old} to {new}"
