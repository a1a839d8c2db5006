"""A benchmark's RCPs, and the limit that they set at any batch size."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from rcp_checker.base.outcome import json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.words import figure
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.records import Record
from rcp_checker.stats import official
from rcp_checker.stats.official import Method

Match = Literal["exact", "interpolated", "below", "above"]


@json_keys("name sha256 shipped")
@dataclass(frozen=True)
class RcpSource:
    """Which RCP data a verdict rests on."""

    name: str
    sha256: str
    shipped: bool
    """Whether the points are those that ship with rcp-check."""
    release: str | None = None
    """The release or the checkout of mlperf-logging that they were read from, unless they are the user's own."""


class Point(Struct, frozen=True):
    """One RCP with its statistics."""

    record: Record
    mean: float
    stdev: float
    count: int
    """The number of runs that are left after trimming, which is the t-test's n."""
    pruned_by: tuple[int, ...] = ()
    """The batch sizes of the points that pruned it."""

    @property
    def batch_size(self) -> int:
        return self.record.batch_size


class Limit(Struct, frozen=True):
    """The limit that a submission at one batch size must meet."""

    match: Match
    points: tuple[Point, ...]
    mean: float
    stdev: float
    count: int
    min_mean: float
    """Any allowance is already subtracted from this."""
    without_allowance: float

    def passes(self, mean: float) -> bool:
        return mean >= official.passing_floor(self.min_mean)

    def scaling_factor(self, mean: float) -> float:
        return max(1.0, self.mean / mean) if mean else float("inf")


class Curve(Struct, frozen=True, eq=False, dict=True):
    """A benchmark's points in order of batch size, including the pruned ones."""

    benchmark: Benchmark
    ruleset: str
    method: Method
    prune: bool
    source: RcpSource
    points: tuple[Point, ...]

    @property
    def kept(self) -> list[Point]:
        return [point for point in self.points if not point.pruned_by]

    def point_at(self, batch_size: float) -> Point | None:
        """The reference's own runs at this batch size, pruned or not."""
        return next((point for point in self.points if point.batch_size == batch_size), None)

    def by_nearness(self, batch_size: float) -> list[Point]:
        """All points, the nearest first. Nearness is the ratio of batch sizes, since convergence changes with that."""
        return sorted(self.points, key=lambda point: times_apart(point.batch_size, batch_size))

    def nearest(self, batch_size: float) -> Point:
        return self.by_nearness(batch_size)[0]

    def typical_at(self, batch_size: float) -> float:
        """The reference's mean at a batch size, from all points, including the pruned ones.

        Above the largest point it goes on rising as it does between the last two.
        """
        low, high = neighbours(self.points, batch_size)
        if high is None and len(self.points) > 1 and self.points[-2].mean < self.points[-1].mean:
            low, high = self.points[-2:]
        if low and high and low is not high:
            return official.interpolate(batch_size, (low.batch_size, low.mean), (high.batch_size, high.mean))
        return (low or self.points[0]).mean

    def limit_at(self, batch_size: float) -> Limit | None:
        """The limit at a batch size. This is None above the largest RCP."""
        low, high = neighbours(self.kept, batch_size)
        if high is None:
            return None
        if low is None or low is high:
            return self.limit_of(high, "exact" if low else "below")
        mean = official.interpolate(batch_size, (low.batch_size, low.mean), (high.batch_size, high.mean))
        stdev = official.interpolate(batch_size, (low.batch_size, low.stdev), (high.batch_size, high.stdev))
        return self._limit("interpolated", (low, high), mean, stdev, 2 * self.benchmark.runs)

    def first_eval_fails(self, batch_size: float) -> str | None:
        """Warn if the first eval that the rules allow is close to convergence and lies below the limit."""
        schedule, evals, limit = self.benchmark.schedule, self.benchmark.evals_at(batch_size), self.limit_at(batch_size)
        if not (schedule and schedule.first_step and evals and evals.first and limit) or limit.passes(evals.first):
            return None
        return (
            f"At batch size {figure(batch_size)} the first checkpoint that the rules allow, at {figure(evals.first)}, "
            f"lies below the limit of {figure(limit.min_mean)}: a result whose runs converge there fails."
        )

    def limit_of(self, point: Point, match: Match = "exact") -> Limit:
        return self._limit(match, (point,), point.mean, point.stdev, point.count)

    def _limit(self, match: Match, points: tuple[Point, ...], mean: float, stdev: float, count: int) -> Limit:
        plain = official.min_mean(mean, stdev, count, self.benchmark.runs)
        allowed = max(0.0, plain - self.benchmark.allowance_under(self.method))
        return Limit(match, points, mean, stdev, count, allowed, plain)

    @functools.cached_property
    def by_other_method(self) -> "Curve":
        method: Method = "rules" if self.method == "official" else "official"
        records = [point.record for point in self.points]
        return build_curve(self.benchmark, self.ruleset, records, self.source, method, self.prune)


def times_apart(first: float, second: float) -> float:
    return max(first / second, second / first)


def neighbours(points: Sequence[Point], batch_size: float) -> tuple[Point | None, Point | None]:
    """The nearest point at or below the batch size, and the nearest one at or above it."""
    low = next((point for point in reversed(points) if point.batch_size <= batch_size), None)
    high = next((point for point in points if point.batch_size >= batch_size), None)
    return low, high


def build_curve(
    benchmark: Benchmark,
    ruleset: str,
    records: Sequence[Record],
    source: RcpSource,
    method: Method = "official",
    prune: bool = True,
) -> Curve:
    trim = benchmark.trim
    points = [
        Point(
            record,
            official.olympic_mean(record.runs, trim),
            official.reference_stdev(record.runs, trim, method),
            len(record.runs) - 2 * trim,
        )
        for record in sorted(records, key=lambda record: record.batch_size)
    ]
    dropped = official.prune([(point.batch_size, point.mean) for point in points], method) if prune else {}
    for index, causes in dropped.items():
        points[index] = replace(points[index], pruned_by=tuple(points[c].batch_size for c in causes))
    return Curve(benchmark, ruleset, method, prune, source, tuple(points))
