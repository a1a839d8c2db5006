"""From a reference's first runs: the point to expect, and what it would do to the others."""

import collections
import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING

import numpy as np

from rcp_checker.authoring.first_met import eval_before, went_past
from rcp_checker.authoring.reference_runs import Group, ReferenceLogs, require_sound
from rcp_checker.authoring.study import Study, grid_of, heading_of
from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import dataframe
from rcp_checker.base.words import counted, listed
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.targets import reading_of
from rcp_checker.stats.official import prune
from rcp_checker.stats.projection import LEAST_RUNS, project, spread_of
from rcp_checker.stats.risk import TAILS
from rcp_checker.stats.sampling import Floats

if TYPE_CHECKING:
    import pandas as pd

COARSE = 2
"""Evals more than this many stdevs apart put nearly all runs on two or three of them."""


@dataclass(frozen=True)
class Pruning:
    batch_size: int
    probability: float


@dataclass(frozen=True)
class Prospect:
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


@dataclass(frozen=True, kw_only=True)
class Pilot(Study):
    points: tuple[Prospect, ...]

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each batch size and target."""
        return dataframe(map(vars, self.points), [each.name for each in fields(Prospect)])


def pilot_of(logs: ReferenceLogs, readings: Sequence[Reading], catalog: Catalog) -> Pilot:
    curve = catalog.curve_if_any(logs.benchmark.name, str(logs.experiment.ruleset))
    points, findings = [], []
    for reading in readings:
        groups = logs.groups(reading)
        require_sound(groups)
        points += _prospects([group for group in groups if group.batch_size], reading, logs.benchmark, curve)
        findings += [each for group in groups for each in (*_left_out(group, reading), *group.notes)]
    return Pilot(**heading_of(logs, findings), points=tuple(sorted(points, key=lambda each: each.batch_size)))


def _left_out(group: Group, reading: Reading) -> Iterator[Finding]:
    if files := [run.file for run in group.missed]:
        message = (
            f"Left out, with no eval that has {reading.goal}: {counted(len(files), 'run')}, {listed(files, 3)}. "
            "If they are slower than the others, the figures are too low."
        )
        yield Finding.of("not-converged", message, severity="warning")


def _prospects(groups: Sequence[Group], reading: Reading, benchmark: Benchmark, curve: Curve | None) -> list[Prospect]:
    """Each is set among the file's points for the same target, and the other new ones at their likely means."""
    alone = [_projected(group, reading, benchmark) for group in groups]
    present = [each for each in (curve.points if curve else ()) if reading_of(each.record, benchmark) == reading]
    means = {point.batch_size: point.mean for point in present}
    means |= {each.batch_size: each.mean for each, _ in alone if each.mean is not None}
    found = []
    for prospect, drawn in alone:
        others = {size: mean for size, mean in means.items() if size != prospect.batch_size}
        limit = curve.limit_at(prospect.batch_size) if curve and len(present) == len(curve.points) else None
        prospect = replace(prospect, old_min_mean=limit.min_mean if limit else None)
        found.append(_among(prospect, drawn, others) if others and drawn is not None else prospect)
    return found


def _projected(group: Group, reading: Reading, benchmark: Benchmark) -> tuple[Prospect, Floats | None]:
    """With the means that the point may come to have."""
    seen, past = len(group.runs), sum(map(went_past, group.runs))
    remaining = max(0, 2 * benchmark.runs - seen)
    counts = Prospect(group.batch_size, reading.goal, seen + len(group.missed), group.values, past, remaining)
    if seen < LEAST_RUNS:
        return counts, None
    grid = grid_of(group, benchmark)
    crossings = [crossing for run in group.runs if (crossing := _crossing(run, reading)) is not None]
    spread = spread_of(group.values, crossings if len(crossings) == seen else None, grid.step)
    drawn = project(group.values, spread, grid, benchmark.runs, benchmark.trim, benchmark.allowance)
    prospect = replace(
        counts,
        mean=float(np.median(drawn.means)),
        mean_interval=_interval(drawn.means),
        min_mean=float(np.median(drawn.limits)),
        min_mean_interval=_interval(drawn.limits),
        fail_probability=drawn.fail_probability,
        stdev=spread.stdev,
        eval_interval=grid.step,
        too_coarse=grid.step > COARSE * spread.stdev,
    )
    return prospect, drawn.means


def _interval(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, TAILS)
    return float(low), float(high)


def _crossing(run: Run, reading: Reading) -> float | None:
    """Where a straight line between two evals reaches the target. A few runs show their spread far better so."""
    met = run.final_eval
    if met is None or (before := eval_before(run, met)) is None:
        return None
    shares = []
    for target, old, new in zip(reading.targets, before.qualities, met.qualities, strict=True):
        if old is None or new is None or not math.isfinite(old):
            return None
        shares.append(0 if target.met_by(old) else (target.value - old) / (new - old))
    # Just after the eval that missed, where that one lies exactly on a strict target.
    return run.value - (1 - max(*shares, 0.001)) * (met.position - before.position)


def _among(prospect: Prospect, means: Floats, others: dict[int, float]) -> Prospect:
    size, without = prospect.batch_size, _pruned(others)
    outcomes = [_pruned(others | {size: mean}) for mean in means.tolist()]
    counts = collections.Counter(each for outcome in outcomes for each in outcome if each not in without)
    causes = [outcome[size] for outcome in outcomes if size in outcome]
    return replace(
        prospect,
        pruned_probability=len(causes) / len(outcomes),
        pruned_by=statistics.mode(causes) if causes else (),
        prunes=tuple(Pruning(each, count / len(outcomes)) for each, count in sorted(counts.items()) if each != size),
    )


def _pruned(means: dict[int, float]) -> dict[int, tuple[int, ...]]:
    """The batch sizes that are pruned, each with those that prune it."""
    points = sorted(means.items())
    dropped = prune(points, "official").items()
    return {points[index][0]: tuple(points[cause][0] for cause in causes) for index, causes in dropped}
