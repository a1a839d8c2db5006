"""`rcp-tool show --results`: how the RCPs served a round."""

from collections.abc import Iterator

from rcp_checker.authoring.coverage import Coverage, SubmittedSize
from rcp_checker.base.words import compact, counted, figure, fixed, signed_percent
from rcp_checker.report.document import Block, Heading, Para, Row, Table
from rcp_checker.report.views.phrases import below

MOST_COSTLY = 5


def coverage_answer(coverage: Coverage, benchmark: str) -> list[Block]:
    """Which point to measure next and why, and then how the results fared."""
    if not coverage.results:
        cause = f" {_skipped(coverage)}" if coverage.skipped else ""
        return [Para(f"No result of {benchmark} in {coverage.tree} was held against these RCPs.{cause}", "warn")]
    if (point := coverage.next_point) is None:
        answer, cause = "No further point is needed.", "Every batch size that was submitted has a point of its own."
    else:
        verb = "Tune the point at" if point.measured else "Measure"
        answer, cause = f"{verb} batch size {figure(point.batch_size)} next.", _why_next(point, coverage)
        cause += _farthest(coverage, point)
    return [Para(answer, "strong"), Para(cause), Para(" ".join(_how_they_fared(coverage)))]


def coverage_tables(coverage: Coverage, unit: str) -> list[Block]:
    if not coverage.results:
        return []
    header = ("batch size", "results", "nearest point", "reference", "submitted", "gap", "")
    rows = [_size_row(each, each.batch_size == coverage.next_batch_size) for each in coverage.batch_sizes]
    legend = (
        f'"Reference" is the mean in {unit} that a check expects at that batch size, and "submitted" is the median of '
        "the results' means there. A negative gap says that they converged faster than the reference."
    )
    heading = Heading("The batch sizes that were submitted", 3)
    return [heading, Table(header, ">><>>><", rows), Para(legend, "dim"), *_cost_blocks(coverage)]


def _why_next(point: SubmittedSize, coverage: Coverage) -> str:
    used = f"It was used by {point.results} of the {counted(len(coverage.results), 'result')}"
    if point.missing_rcp:
        return f"{used}, and {point.missing_rcp} of them got the verdict missing-rcp, as no RCP covers that batch size."
    others = (each.results for each in coverage.batch_sizes if each.batch_size != point.batch_size)
    used += ", more than any other batch size," if point.results > max(others, default=point.results) else ","
    if point.measured:
        return f"{used} but its point is pruned, so the limit there comes from other points."
    side = "above" if point.batch_size > point.nearest_batch_size else "below"
    return (
        f"{used} but it has no point, so the limit there was never measured. It lies "
        f"{abs(_offset(point)):.3g}% {side} the nearest point, at {figure(point.nearest_batch_size)}."
    )


def _farthest(coverage: Coverage, chosen: SubmittedSize) -> str:
    """The number of results decides the advice, but an owner may care more for the widest gap."""
    size = max(coverage.batch_sizes, key=lambda each: each.times_apart)
    if size.times_apart <= chosen.times_apart:
        return ""
    return (
        f" The batch size farthest from any point is {figure(size.batch_size)}, with {counted(size.results, 'result')}."
    )


def _offset(size: SubmittedSize) -> float:
    return 100 * (size.batch_size / size.nearest_batch_size - 1)


def _how_they_fared(coverage: Coverage) -> Iterator[str]:
    sizes = coverage.batch_sizes
    exact = sum(each.results for each in sizes if each.match == "exact")
    yield (
        f"Of the {counted(len(coverage.results), 'result')}, {exact or 'none'} ran at the batch size of a point in "
        f"use, and {sum(each.failed for each in sizes) or 'none'} failed the RCP test."
    )
    if scaled := coverage.scaled:
        largest, median = map(_percent, (scaled[0].scaling_cost_percent, coverage.median_cost_percent))
        amount = f"{median} at the median and {largest} at most" if len(scaled) > 1 else largest
        yield f"Scaling made the score of {counted(len(scaled), 'result')} worse, by {amount}."
    else:
        yield "No score was scaled." if coverage.scales_scores else "This round did not scale scores."
    if coverage.skipped:
        yield _skipped(coverage)


def _skipped(coverage: Coverage) -> str:
    return f"This leaves out {counted(coverage.skipped, 'result')} outside the closed division, where no RCP applies."


def _percent(value: float | None) -> str:
    return signed_percent(value).removeprefix("+")


def _size_row(size: SubmittedSize, is_next: bool) -> Row:
    nearest = f"{figure(size.nearest_batch_size)} ({signed_percent(_offset(size))})"
    if size.measured:
        nearest = "its own, pruned" if size.nearest_pruned else "its own"
    remarks = [f"{count} {name}" for name, count in (("fail", size.failed), ("no RCP", size.missing_rcp)) if count]
    figures = (compact(size.rcp_mean), compact(size.median_mean), signed_percent(size.gap_percent))
    cells = (figure(size.batch_size), str(size.results), nearest, *figures, ", ".join(remarks))
    return Row(cells, "bad" if remarks else "strong" if is_next else None)


def _cost_blocks(coverage: Coverage) -> list[Block]:
    if not (scaled := coverage.scaled):
        return []
    root = "" if below(scaled[0].path, coverage.tree) == "." else coverage.tree
    rows = [
        Row(
            (figure(each.batch_size), signed_percent(each.scaling_cost_percent), fixed(each.scaling_cost_minutes)),
            group=below(each.path, root),
        )
        for each in scaled[:MOST_COSTLY]
    ]
    title = "What scaling cost" + f" the {MOST_COSTLY} results that lost most" * (len(scaled) > MOST_COSTLY)
    return [Heading(title, 3), Table(("batch size", "score", "minutes added"), ">>>", rows, "result")]
