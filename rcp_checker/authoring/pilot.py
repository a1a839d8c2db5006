"""From a reference's first runs: the point to expect, and what it would do to the others."""

import collections
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rcp_checker.authoring.reference_runs import PointRuns, ReferenceLogs, require_sound
from rcp_checker.authoring.reference_values import eval_before, went_past
from rcp_checker.authoring.study import Study, grid_of, heading_of
from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import DataFrame, dataframe_of, json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.words import counted
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.targets import spec_of
from rcp_checker.stats.grid import crossing
from rcp_checker.stats.official import prune
from rcp_checker.stats.projection import LEAST_RUNS, project, spread_of
from rcp_checker.stats.sampling import Floats, interval
from rcp_checker.submission.pooled_logs import every_path

COARSE = 2
"""Evals more than this many stdevs apart put nearly all runs on two or three of them."""


@json_keys("batch_size probability")
@dataclass(frozen=True)
class Pruning:
    batch_size: int
    probability: float


@json_keys(
    "batch_size target runs values past_target remaining_runs mean mean_interval min_mean min_mean_interval",
    "fail_probability stdev eval_interval too_coarse old_min_mean pruned_probability pruned_by prunes",
)
@dataclass(frozen=True)
class ProjectedPoint:
    """The point as it is likely to be with all its runs. It has no figures with fewer than two."""

    batch_size: int
    target: str
    runs: int
    values: tuple[float, ...]
    past_target: int
    remaining_runs: int
    mean: float | None = None
    mean_interval: tuple[float, float] | None = None
    min_mean: float | None = None
    min_mean_interval: tuple[float, float] | None = None
    fail_probability: float | None = None
    stdev: float | None = None
    """Of where the runs reach the target, between evals."""
    eval_interval: float | None = None
    too_coarse: bool | None = None
    old_min_mean: float | None = None
    pruned_probability: float | None = None
    """None without other points for the same target."""
    pruned_by: tuple[int, ...] = ()
    prunes: tuple[Pruning, ...] = ()


@json_keys("benchmark ruleset unit table_target reference_runs findings points")
@dataclass(frozen=True, kw_only=True)
class Pilot(Study):
    points: tuple[ProjectedPoint, ...]

    def to_dataframe(self) -> DataFrame:
        """One row for each batch size and target."""
        return dataframe_of(self.points, ProjectedPoint)


def pilot_of(logs: ReferenceLogs, specs: Sequence[EvalSpec], catalog: Catalog) -> Pilot:
    curve = catalog.curve_if_any(logs.benchmark.name, str(logs.experiment.ruleset))
    points, findings = [], []
    for spec in specs:
        groups = logs.groups(spec)
        require_sound(groups)
        points += _projected_points([group for group in groups if group.batch_size], spec, logs.benchmark, curve)
        findings += [each for group in groups for each in (*_left_out(group, spec), *group.notes)]
    return Pilot(**heading_of(logs, findings), points=tuple(sorted(points, key=lambda each: each.batch_size)))


def _left_out(group: PointRuns, spec: EvalSpec) -> Iterator[Finding]:
    if files := [run.file for run in group.missed]:
        message = (
            f"The figures leave out {counted(len(files), 'run')} in which no eval has {spec.goal}, and are too low "
            f"if such runs are the slower ones. The logs are {every_path(files)}."
        )
        yield Finding.of("not-converged", message, severity="warning")


def _projected_points(
    groups: Sequence[PointRuns], spec: EvalSpec, benchmark: Benchmark, curve: Curve | None
) -> list[ProjectedPoint]:
    """Each is set among the file's points for the same target, and the other new ones at their likely means."""
    alone = [_projected(group, spec, benchmark) for group in groups]
    present = [each for each in (curve.points if curve else ()) if spec_of(each.record, benchmark) == spec]
    means = {point.batch_size: point.mean for point in present}
    means |= {each.batch_size: each.mean for each, _ in alone if each.mean is not None}
    found = []
    for projected, drawn in alone:
        others = {size: mean for size, mean in means.items() if size != projected.batch_size}
        limit = curve.limit_at(projected.batch_size) if curve and len(present) == len(curve.points) else None
        projected = replace(projected, old_min_mean=limit.min_mean if limit else None)
        found.append(_among(projected, drawn, others) if others and drawn is not None else projected)
    return found


def _projected(group: PointRuns, spec: EvalSpec, benchmark: Benchmark) -> tuple[ProjectedPoint, Floats | None]:
    """With the means that the point may come to have."""
    seen, past = len(group.runs), sum(map(went_past, group.runs))
    remaining = max(0, benchmark.reference_runs - seen)
    counts = ProjectedPoint(group.batch_size, spec.goal, seen + len(group.missed), group.values, past, remaining)
    if seen < LEAST_RUNS:
        return counts, None
    grid = grid_of(group, benchmark)
    crossings = [found for run in group.runs if (found := _crossing(run, spec)) is not None]
    spread = spread_of(group.values, crossings if len(crossings) == seen else None, grid.step)
    drawn = project(group.values, spread, grid, benchmark.runs, benchmark.trim, benchmark.allowance)
    projected = replace(
        counts,
        mean=float(np.median(drawn.means)),
        mean_interval=interval(drawn.means),
        min_mean=float(np.median(drawn.limits)),
        min_mean_interval=interval(drawn.limits),
        fail_probability=drawn.fail_probability,
        stdev=spread.stdev,
        eval_interval=grid.step,
        too_coarse=grid.step > COARSE * spread.stdev,
    )
    return projected, drawn.means


def _crossing(run: Run, spec: EvalSpec) -> float | None:
    """Where a straight line between two evals reaches the target. A few runs show their spread far better so."""
    met = run.final_eval
    if met is None or (before := eval_before(run, met)) is None:
        return None
    distances = []
    for target, old, new in zip(spec.targets, before.qualities, met.qualities, strict=True):
        if old is None or new is None or not math.isfinite(old):
            return None
        distances.append((target.distance(old), target.distance(new)))
    # An eval that lies exactly on a strict target missed it, so the crossing is a little later.
    soonest = before.position + (met.position - before.position) / 1000
    return run.value - met.position + max(soonest, crossing(before.position, met.position, distances))


def _among(projected: ProjectedPoint, means: Floats, others: dict[int, float]) -> ProjectedPoint:
    size, without = projected.batch_size, _pruned(others)
    outcomes = [_pruned(others | {size: mean}) for mean in means.tolist()]
    counts = collections.Counter(each for outcome in outcomes for each in outcome if each not in without)
    causes = [outcome[size] for outcome in outcomes if size in outcome]
    return replace(
        projected,
        pruned_probability=len(causes) / len(outcomes),
        pruned_by=statistics.mode(causes) if causes else (),
        prunes=tuple(Pruning(each, count / len(outcomes)) for each, count in sorted(counts.items()) if each != size),
    )


def _pruned(means: dict[int, float]) -> dict[int, tuple[int, ...]]:
    """The batch sizes that are pruned, each with those that prune it."""
    points = sorted(means.items())
    dropped = prune(points, "official").items()
    return {points[index][0]: tuple(points[cause][0] for cause in causes) for index, causes in dropped}
