"""What a reference's first runs imply for the point that all its runs will make."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rcp_checker.stats.fit import ASSUMED_STDEV
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.official import ROUNDING, min_mean
from rcp_checker.stats.sampling import Floats, generator, olympic_means, onto_grid, submitted_means

DRAWS = 4000
LEAST_RUNS = 2


@dataclass(frozen=True)
class Spread:
    """Where runs reach the target, before an eval sees it."""

    mean: float
    stdev: float


@dataclass(frozen=True)
class Projection:
    """One entry for each way in which the remaining runs may go."""

    means: Floats
    limits: Floats
    submitted: Floats
    """The mean of a submission that converges as the reference does."""

    @property
    def fail_probability(self) -> float:
        return float(np.mean(self.submitted < self.limits * (1 - ROUNDING)))


def spread_of(values: Sequence[float], crossings: Sequence[float] | None, step: float) -> Spread:
    """Without `crossings`, from the values less what rounding onto evals adds to them.

    Evals are noisy, so a few runs that agree closely do not show a stdev far below their distance.
    """
    if crossings:
        mean, variance = statistics.fmean(crossings), statistics.variance(crossings)
    else:
        mean, variance = statistics.fmean(values) - step / 2, statistics.variance(values) - step**2 / 12
    return Spread(mean, math.sqrt(max(variance, (ASSUMED_STDEV * step) ** 2)))


def project(values: Sequence[float], spread: Spread, grid: Grid, runs: int, trim: int, allowance: float) -> Projection:
    """Fill the point up to 2N runs, each time from another normal that could have given those so far."""
    rng, seen = generator(), len(values)
    stdevs = spread.stdev * np.sqrt((seen - 1) / rng.chisquare(seen - 1, (DRAWS, 1)))
    centres = rng.normal(spread.mean, stdevs / math.sqrt(seen))

    def further(count: int) -> Floats:
        return rng.normal(centres, stdevs, (DRAWS, count))

    remaining = onto_grid(further(max(0, 2 * runs - seen)), grid)
    points = np.hstack([np.tile(np.array(values, dtype=float), (DRAWS, 1)), remaining])
    means, count = olympic_means(points, trim), points.shape[1] - 2 * trim
    limits = [min_mean(mean, stdev, count, runs) for mean, stdev in zip(means, points.std(axis=1), strict=True)]
    return Projection(means, np.maximum(0, np.array(limits) - allowance), submitted_means(further(runs), grid, trim))
