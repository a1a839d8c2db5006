"""What a fitted distribution implies for a submission that has not been run, or not finished."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy  # Its parts take a second, and load on first use. A command's help needs none.

from rcp_checker.stats.fit import Fit, draw
from rcp_checker.stats.grid import LEAST_POSITION, Grid
from rcp_checker.stats.official import olympic_mean, passing_floor
from rcp_checker.stats.sampling import Floats, draws_for, failing, generator, interval, submitted_means

FIT_DRAWS = 30_000
PLAUSIBLE_FITS = 300


@dataclass(frozen=True)
class RcpTest:
    """The RCP test at one batch size."""

    runs: int
    trim: int
    rcp_mean: float
    limit: float

    def factors(self, means: Floats) -> Floats:
        return np.maximum(1.0, self.rcp_mean / np.maximum(means, LEAST_POSITION))


@dataclass(frozen=True)
class Risk:
    fail_probability: float
    fail_interval: tuple[float, float]
    """From the uncertainty of the fit, which rests on few runs."""
    fail_averaged: float
    """Over that uncertainty. It is higher, as the fit takes the reference's own luck for the truth."""
    expected_mean: float
    expected_scaling_factor: float | None
    """Among the submissions that pass."""


@functools.lru_cache(maxsize=256)
def risk_of(fit: Fit, grid: Grid, test: RcpTest) -> Risk:
    rng, draws = generator(), draws_for(test.runs, FIT_DRAWS)

    def simulate(mean: Floats | float, stdev: Floats | float, *shape: int) -> Floats:
        return submitted_means(draw(fit.family, mean, stdev, (*shape, test.runs), rng), grid, test.trim)

    means = simulate(fit.mean, fit.stdev, draws)
    fails = failing(means, test.limit)
    centres, spreads = (each[:, None, None] for each in fit.plausible(rng, PLAUSIBLE_FITS))
    others = simulate(centres, spreads, PLAUSIBLE_FITS, draws // PLAUSIBLE_FITS)
    chances = failing(others, test.limit).mean(axis=1)
    low, high = interval(chances)
    chance = float(fails.mean())
    factor = None if fails.all() else float(test.factors(means[~fails]).mean())
    averaged = float(chances.mean())
    widest = min(low, chance, averaged), max(high, chance, averaged)
    return Risk(chance, widest, averaged, float(means.mean()), factor)


def needed_value(done: Sequence[float], test: RcpTest) -> float:
    """The lowest value that passes if every remaining run has it: 0 if any does, and infinite if none does."""

    def margin(value: float) -> float:
        return olympic_mean([*done, *[value] * (test.runs - len(done))], test.trim) - passing_floor(test.limit)

    ample = test.runs * max([test.limit, *filter(math.isfinite, done)]) + 1
    if margin(0) >= 0:
        return 0.0
    return float(scipy.optimize.brentq(margin, 0, ample, rtol=1e-14)) if margin(ample) >= 0 else math.inf


def runs_needed_at(position: float, done: Sequence[float], grid: Grid, test: RcpTest) -> int:
    """How many of the remaining runs must reach this eval, if the others converge one eval earlier."""
    remaining = test.runs - len(done)
    for count in range(1, remaining):
        values = [*done, *[position] * count, *[position - grid.step] * (remaining - count)]
        if olympic_mean(values, test.trim) >= passing_floor(test.limit):
            return count
    return remaining
