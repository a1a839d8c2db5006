"""The linter's warnings and notes: what is often a mistake, but can be right."""

import itertools
import math
import re
import statistics
from collections.abc import Collection, Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import most_common
from rcp_checker.base.words import chance, figure, listed
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.curve import Curve, Point
from rcp_checker.reference.faults import UNIT_RATIO, far_runs
from rcp_checker.reference.records import Record
from rcp_checker.stats.coincidence import chance_of_repeat, scale_between
from rcp_checker.stats.grid import MOST_RUNS, grid_of_values
from rcp_checker.stats.official import ALPHA
from rcp_checker.stats.sampling import resampled_failure

FALSE_ALARMS = 0.01
"""The share of files with independent points that may be warned of copied runs."""
CREDITS = ("Creator", "Platform", "Precision")
SCREENING_DRAWS = 4000
STEPS_SLOPE = -0.5
"""Counted in steps, means fall almost in proportion to the batch size. Counted in samples, they stay or rise."""

# A number that stands alone: those in fp32 or s128 are no batch sizes.
_SIZE_IN_NAME = re.compile(r"(?<![a-z\d.])(?:bs|gbs|ref)?(\d{1,12}(?:\.\d{1,3})?)(k?)(?![a-z\d.])")


def of_record(record: Record, benchmark: Benchmark, known: Collection[str]) -> Iterator[Finding]:
    if len(record.runs) < benchmark.reference_runs:
        message = f"it has {len(record.runs)} runs, and the rules ask for {benchmark.reference_runs}. Add the rest."
        yield record.finding("too-few-runs", message)
    if min(record.runs) == max(record.runs):
        message = (
            f"all {len(record.runs)} runs are {figure(record.runs[0])}, so the t-test leaves no room below the "
            "mean. Evaluate more often, so that the spread shows."
        )
        yield record.finding("no-spread", message)
    yield from _name_mismatch(record, benchmark, known)
    yield from _off_grid(record)
    if missing := [key for key in CREDITS if not str(record.fields.get(key) or "").strip()]:
        message = f"it has no {' and no '.join(missing)}. Say who ran the reference, on what, and in which precision."
        yield record.finding("missing-provenance", message)


def _name_mismatch(record: Record, benchmark: Benchmark, known: Collection[str]) -> Iterator[Finding]:
    name = record.name.lower()
    own = [each.lower() for each in (benchmark.name, *benchmark.aliases) if name.startswith(each.lower())]
    prefix = max(own, key=len, default="")
    if not prefix or any(name.startswith(other) and len(other) > len(prefix) for other in known):
        message = f"the name does not begin with its benchmark, {benchmark.name}. Correct one of the two."
        yield record.finding("name-mismatch", message)
    sizes = _SIZE_IN_NAME.findall(name.removeprefix(prefix))
    # 1.5k may stand for 1,500 or 1,536, and 54k for 55,296.
    named = [(float(number) * 1024, 0.05) if kilo else (float(number), 0) for number, kilo in sizes]
    if sizes and not any(math.isclose(size, record.batch_size, rel_tol=slack) for size, slack in named):
        message = (
            f'the name says batch size {"".join(sizes[0])}, but "BS" is {record.batch_size}. Correct one of the two.'
        )
        yield record.finding("name-mismatch", message)


def _off_grid(record: Record) -> Iterator[Finding]:
    far = set(far_runs(record, 3))
    grid = grid_of_values([run for run in record.runs if run not in far])
    odd = [run for run in record.runs if grid and run not in far and not grid.holds(run)]
    # Where many are off it, the runs share no grid, and none of them stands out.
    if grid and 0 < len(odd) <= (1 - MOST_RUNS) * len(record.runs):
        values = listed((f"{run:.15g}" for run in sorted(set(odd))), 3)
        message = f"the runs lie on evals {figure(grid.step)} apart, but for {values}. Compare each with its log."
        yield record.finding("off-grid", message)


def of_curve(curve: Curve, sizes: Collection[int]) -> Iterator[Finding]:
    """About the points at these batch sizes. Any point may be pruned by one of them, so each pruned one is named."""
    yield from _odd_hyperparameters(curve, sizes)
    for point in curve.points:
        if point.pruned_by:
            message = (
                f"it is pruned by {listed(point.pruned_by)}, so no check uses it: its mean of {figure(point.mean)} is "
                "above what those points imply. Tune its hyperparameters, or accept that it has no effect."
            )
            yield point.record.finding("pruned-point", message)
        if point.batch_size in sizes:
            yield from _self_failure(point, curve)


def wrong_unit(curve: Curve, shipped: Curve | None, sizes: Collection[int]) -> Iterator[Finding]:
    """About the points at these batch sizes."""
    if _falls_like_steps(curve.points):
        first, last = curve.points[0], curve.points[-1]
        message = (
            f"the mean falls from {figure(first.mean)} at batch size {first.batch_size} to {figure(last.mean)} at "
            f"{last.batch_size}, as it does when runs are counted in steps. Pruning then drops the smaller batch "
            "sizes. `rcp-tool author --steps-to-samples` converts the file."
        )
        yield from [first.record.finding("wrong-unit", message)] if first.batch_size in sizes else []
        return
    peers = shipped.points if shipped else curve.points
    usual = statistics.median_high(point.mean for point in peers)
    for point in (each for each in curve.points if each.batch_size in sizes):
        ratio = max(usual, point.mean) / min(usual, point.mean)
        like_steps = point.batch_size > 4 and 0.5 <= ratio / point.batch_size <= 2
        if ratio > UNIT_RATIO or (like_steps and ratio > UNIT_RATIO / 2):
            cause = "That is about its batch size, so steps and samples may be confused. " if like_steps else ""
            message = (
                f"its mean of {figure(point.mean)} is {figure(round(ratio, 1))} times away from the "
                f"{'shipped' if shipped else 'other'} points' {figure(usual)}. {cause}It must count "
                f"{curve.benchmark.unit}."
            )
            yield point.record.finding("wrong-unit", message)


def _falls_like_steps(points: tuple[Point, ...]) -> bool:
    means = [point.mean for point in points]
    if len(points) < 2 or means != sorted(means, reverse=True) or points[-1].batch_size < 2 * points[0].batch_size:
        return False
    slope = math.log(means[-1] / means[0]) / math.log(points[-1].batch_size / points[0].batch_size)
    return 3 * STEPS_SLOPE < slope < STEPS_SLOPE


def _odd_hyperparameters(curve: Curve, sizes: Collection[int]) -> Iterator[Finding]:
    keys = {point.batch_size: tuple(sorted(point.record.hyperparameters)) for point in curve.points}
    usual = set(most_common(list(keys.values())) or ())
    for point in curve.points:
        own = set(keys[point.batch_size])
        parts = [
            f"{verb} {listed(sorted(odd), 4)}" for verb, odd in (("lacks", usual - own), ("adds", own - usual)) if odd
        ]
        if parts and point.batch_size in sizes:
            message = (
                f"unlike the usual point of the file, its Hyperparams {' and '.join(parts)}. List the same keys in all."
            )
            yield point.record.finding("hyperparameter-keys", message)


def _self_failure(point: Point, curve: Curve) -> Iterator[Finding]:
    limit = curve.limit_at(point.batch_size)
    if limit is None:
        return
    test = (point.record.runs, curve.benchmark.runs, curve.benchmark.trim, limit.min_mean)
    if resampled_failure(*test, SCREENING_DRAWS) > ALPHA / 2 and (risk := resampled_failure(*test)) > ALPHA:
        message = (
            f"the reference itself would fail here {chance(risk)} of the time, and the test is meant for "
            f"{ALPHA:.0%}. More runs or more frequent evals would help. The figure comes from drawing results from "
            f"its own runs, and holding them against the limit of {figure(limit.min_mean)}."
        )
        yield point.record.finding("reference-fails", message)


def copied_runs(records: Sequence[Record]) -> Iterator[Finding]:
    """Each point is named once, with the first that it repeats."""
    pairs, named = math.comb(len(records), 2), set()
    for first, second in itertools.combinations(records, 2):
        repeat = None if second.name in named else _repeat(first.runs, second.runs)
        if repeat and repeat[1] * pairs < FALSE_ALARMS:
            named.add(second.name)
            how, chance = repeat
            odds = f"1 time in {1 / chance:,.0f}" if chance > 1e-6 else "less than once in a million times"
            message = (
                f"its {len(second.runs)} runs are those of {first.name} {how}. Independent runs would agree so "
                f"{odds}. Compare both points with their logs."
            )
            yield second.finding("copied-runs", message)


def _repeat(one: Sequence[float], other: Sequence[float]) -> tuple[str, float] | None:
    """How the second list repeats the first, and the chance of that."""
    in_order = scale_between(one, other)
    if (factor := in_order or scale_between(sorted(one), sorted(other))) is None:
        return None
    how = "again" if math.isclose(factor, 1) else f"times {factor:.6g}"
    # A list that was sorted says nothing by its order.
    telling = bool(in_order) and list(one) not in (sorted(one), sorted(one, reverse=True))
    return f"{how}, in {'the same' if in_order else 'another'} order", chance_of_repeat(one, telling)
