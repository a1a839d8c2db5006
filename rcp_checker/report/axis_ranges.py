"""What a picture shows of a curve or a run. Plot files and the HTML report frame theirs alike."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

from rcp_checker.base.words import figure, listed
from rcp_checker.judging.positions import without_positions
from rcp_checker.judging.result import Result, RunRecord
from rcp_checker.mllog.eval_spec import Target
from rcp_checker.reference.curve import Curve, Point
from rcp_checker.reference.faults import far_runs

FARTHEST = 3
"""A value that is more times away from the rest would flatten them, so it is off the scale."""
SAMPLES = 24

Span = tuple[float, float]


class CurveLines(NamedTuple):
    sizes: list[float]
    means: list[float]
    limits: list[float]


def size_span(curves: Sequence[Curve], sizes: Sequence[float]) -> Span:
    known = [*(point.batch_size for curve in curves for point in curve.points), *sizes]
    return min(known) / 1.3, max(known) * 1.3


def value_span(curves: Sequence[Curve], means: Sequence[float]) -> Span:
    values = [run for curve in curves for point in curve.points for run in near_runs(point)]
    values += [curve.limit_of(point).min_mean for curve in curves for point in curve.kept]
    low, high = min(values), max(values)
    values += [mean for mean in means if low / FARTHEST <= mean <= high * FARTHEST]
    margin = 0.08 * (max(values) - min(values) or high)
    return max(0, min(values) - 1.5 * margin), max(values) + margin


def size_ticks(curves: Sequence[Curve], span: Span, most: int = 12) -> list[float]:
    """The points' batch sizes as far as there is room, and powers of two in the gaps."""
    left, right = span
    ticks: list[float] = []
    for size in sorted({point.batch_size for curve in curves for point in curve.points}):
        if not ticks or math.log(size / ticks[-1]) > math.log(right / left) / most:
            ticks.append(size)
    for power in range(max(0, math.ceil(math.log2(left))), math.floor(math.log2(right)) + 1):
        if all(abs(math.log(2**power / tick)) > 1.5 * math.log(right / left) / most for tick in ticks):
            ticks.append(2**power)
    return ticks


def lines_of(curve: Curve, left: float) -> CurveLines:
    """What the check itself gives at many batch sizes. Below the lowest point, that point applies."""
    knots = [left, *(point.batch_size for point in curve.kept)]
    sizes = [size for low, high in itertools.pairwise(knots) for size in _between(low * 1.001, high / 1.001)]
    limits = {size: limit for size in sorted({*sizes, *knots}) if (limit := curve.limit_at(size))}
    return CurveLines(
        list(limits), [each.mean for each in limits.values()], [each.min_mean for each in limits.values()]
    )


def _between(low: float, high: float) -> list[float]:
    return [low * (high / low) ** (step / (SAMPLES - 1)) for step in range(SAMPLES)]


def near_runs(point: Point) -> list[float]:
    far = set(far_runs(point.record, FARTHEST))
    return [run for run in point.record.runs if run not in far]


def reference_points(result: Result) -> tuple[Point, ...]:
    """Those that set its limit, or else the nearest."""
    if result.limit:
        return result.limit.points
    if not (result.curve and (size := result.batch_size)):
        return ()
    return (result.curve.nearest(size),)


def targets_of(result: Result) -> Sequence[Target]:
    """A result that was not measured against a curve has them too, if its benchmark is known."""
    benchmark = (result.curve or result.experiment).benchmark
    return benchmark.eval_spec.targets if benchmark else ()


def training_curves(result: Result, index: int) -> list[list[tuple[float, float]]]:
    """Each run's positions and qualities, for the target of this index. Evals without a position are left out."""
    unplaced = without_positions(result)
    return [[] if run in unplaced else _qualities(run, index) for run in result.runs]


def missing_positions(result: Result) -> str | None:
    """What stands in the place of the training curves that cannot be drawn."""
    if not (runs := without_positions(result)):
        return None
    benchmark = result.experiment.benchmark
    key = benchmark.eval_spec.position if benchmark else "the position"
    whose = "any run" if len(runs) == len(result.runs) else listed((run.file for run in runs), 3)
    return (
        f"No training curve is drawn for {whose}, because the evals have no position: every one of them logs "
        f"{key} {figure(runs[0].evals[0].position)}, however far the run had trained."
    )


def _qualities(run: RunRecord, index: int) -> list[tuple[float, float]]:
    evals = ((each.position, each.qualities[index]) for each in run.evals)
    return sorted((x, quality) for x, quality in evals if quality is not None and math.isfinite(quality))


def near_target(runs: Sequence[Sequence[tuple[float, float]]], target: float) -> tuple[float, Span] | None:
    """The first position and the qualities to show. Early evals are far off, and would flatten those that matter."""
    late = [each for evals in runs for each in evals[len(evals) // 3 :]]
    qualities = [target, *(quality for _, quality in late)]
    low, high = min(qualities), max(qualities)
    if low == high:
        return None
    return 0.85 * min(position for position, _ in late), (low - 0.15 * (high - low), high + 0.15 * (high - low))
