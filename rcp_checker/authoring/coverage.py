"""How a benchmark's RCPs served the results of a round, and which point is most worth measuring next."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rcp_checker.authoring.impact import published_score
from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import grouped
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.result import result_of
from rcp_checker.judging.verdict import NoRcp, Skipped, Status, Tested
from rcp_checker.reference.curve import Curve, Match, times_apart


@json_keys("path batch_size status mean scaling_cost_percent scaling_cost_minutes")
@dataclass(frozen=True)
class CoveredResult:
    """One result that was held against the curve."""

    path: str
    batch_size: float
    status: Status
    mean: float
    scaling_cost_percent: float | None
    """What the scaling factor added to its time. It is None for a result that was not accepted, or has no time."""
    scaling_cost_minutes: float | None


@json_keys(
    "batch_size results match nearest_batch_size nearest_pruned times_apart rcp_mean min_mean median_mean",
    "gap_percent failed missing_rcp scaled largest_cost_percent",
)
@dataclass(frozen=True, kw_only=True)
class SubmittedSize:
    """The results at one batch size. Above the largest RCP the reference's figures are None."""

    batch_size: float
    results: int
    match: Match
    nearest_batch_size: int
    """That of the nearest point that was measured, whether or not it is pruned."""
    nearest_pruned: bool
    times_apart: float
    """The ratio of the two batch sizes, the larger over the smaller."""
    rcp_mean: float | None
    min_mean: float | None
    median_mean: float
    """The median of the results' means."""
    gap_percent: float | None
    """How far that lies above the reference's mean. It is negative where the results converge faster."""
    failed: int
    missing_rcp: int
    scaled: int
    """How many results had their score raised by a scaling factor."""
    largest_cost_percent: float

    @property
    def measured(self) -> bool:
        return self.batch_size == self.nearest_batch_size


@json_keys("tree results skipped batch_sizes next_batch_size median_cost_percent")
@dataclass(frozen=True)
class Coverage:
    tree: str
    results: tuple[CoveredResult, ...]
    skipped: int
    """How many further results have no RCP test, as those of the open division do not."""
    batch_sizes: tuple[SubmittedSize, ...]
    scales_scores: bool
    """The first rounds did not."""

    @property
    def next_point(self) -> SubmittedSize | None:
        """Among the batch sizes at which no point is in use, the one whose point would serve most.

        First come the most results that could not pass for lack of an RCP. Then a batch size that was never measured
        comes before one whose point is pruned, then the most results, and then the greatest distance from a point.
        """
        wanting = (each for each in self.batch_sizes if each.match != "exact")
        return max(wanting, key=lambda s: (s.missing_rcp, not s.measured, s.results, s.times_apart), default=None)

    @property
    def next_batch_size(self) -> float | None:
        return self.next_point.batch_size if self.next_point else None

    @property
    def scaled(self) -> list[CoveredResult]:
        """The results whose score the scaling factor raised, the largest share first."""
        costly = (each for each in self.results if each.scaling_cost_percent)
        return sorted(costly, key=lambda each: -(each.scaling_cost_percent or 0))

    @property
    def median_cost_percent(self) -> float | None:
        """Among the results that were scaled at all."""
        costs = [each.scaling_cost_percent or 0 for each in self.scaled]
        return statistics.median(costs) if costs else None


def coverage_of(curve: Curve, tree: str, assessments: Sequence[Assessment], scales_scores: bool) -> Coverage:
    results = tuple(_covered(each, verdict) for each in assessments if (verdict := _finished(each)))
    by_size = grouped(results, lambda each: each.batch_size)
    sizes = tuple(_submitted_size(curve, size, by_size[size]) for size in sorted(by_size))
    return Coverage(tree, results, sum(isinstance(each.verdict, Skipped) for each in assessments), sizes, scales_scores)


def left_out(assessments: Sequence[Assessment]) -> Iterator[Finding]:
    """Name each result that should have had an RCP test, and has no mean to set against the curve."""
    for each in assessments:
        if not (_finished(each) or isinstance(each.verdict, Skipped)):
            other_unit = "Its mean is so far from the reference's that its logs seem to count in another unit."
            reason = other_unit if each.in_other_unit else each.verdict.reason
            yield Finding.of("not-checked", f"This result is left out. {reason}", each.experiment.path)


def _finished(assessment: Assessment) -> Tested | NoRcp | None:
    verdict = assessment.verdict
    return verdict if isinstance(verdict, Tested | NoRcp) and not verdict.in_other_unit else None


def _covered(assessment: Assessment, verdict: Tested | NoRcp) -> CoveredResult:
    result = result_of(assessment)
    score, minutes = published_score(result), result.minutes
    cost = (round(100 * (score / minutes - 1), 9), score - minutes) if score and minutes else (None, None)
    return CoveredResult(result.path, verdict.basis.batch_size, verdict.status, verdict.mean, *cost)


def _submitted_size(curve: Curve, size: float, results: Sequence[CoveredResult]) -> SubmittedSize:
    limit, nearest = curve.limit_at(size), curve.nearest(size)
    median = statistics.median(each.mean for each in results)
    costs = [each.scaling_cost_percent for each in results if each.scaling_cost_percent]
    return SubmittedSize(
        batch_size=size,
        results=len(results),
        match=limit.match if limit else "above",
        nearest_batch_size=nearest.batch_size,
        nearest_pruned=bool(nearest.pruned_by),
        times_apart=times_apart(size, nearest.batch_size),
        rcp_mean=limit.mean if limit else None,
        min_mean=limit.min_mean if limit else None,
        median_mean=median,
        gap_percent=100 * (median / limit.mean - 1) if limit else None,
        failed=sum(each.status == "fail" for each in results),
        missing_rcp=sum(each.status == "missing-rcp" for each in results),
        scaled=len(costs),
        largest_cost_percent=max(costs, default=0.0),
    )
