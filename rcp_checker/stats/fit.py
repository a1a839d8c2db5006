"""Fit where runs truly reach the target. A run is seen only at an eval, so it got there within its last interval."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import scipy  # Its parts take a second, and load on first use. A command's help needs none.

from rcp_checker.base.outcome import json_keys
from rcp_checker.base.structs import replace
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.official import interpolate
from rcp_checker.stats.sampling import CONFIDENCE, DRAWS, Floats, generator, onto_grid

Family = Literal["normal", "lognormal"]

LEAST_RUNS = 5
# Runs at two neighbouring evals fit any small stdev equally well. This one puts 95% of runs within one interval.
ASSUMED_STDEV = 0.25


class Unfittable(ValueError):
    """The runs do not determine a distribution."""


@json_keys("family log_likelihood max_cdf_gap")
@dataclass(frozen=True)
class Goodness:
    """How well one family fits."""

    family: Family
    log_likelihood: float
    max_cdf_gap: float
    """The largest difference, at any eval, between the fitted and the observed share of runs that have converged."""


@json_keys("family mean stdev runs step stdev_assumed goodness mean_interval")
@dataclass(frozen=True)
class Fit:
    """The distribution of the point at which a run reaches the target, before an eval sees it."""

    family: Family
    mean: float
    stdev: float
    runs: int
    step: float
    """The distance between the evals at which the fitted runs were seen."""
    stdev_assumed: bool = False
    goodness: tuple[Goodness, ...] = ()
    """For both families, the better first. Empty for an interpolated fit."""
    mean_interval: tuple[float, float] = field(init=False)

    def __post_init__(self) -> None:
        quantile = float(scipy.stats.t.ppf((1 + CONFIDENCE) / 2, self.runs - 1))
        half = quantile * self.seen_stdev / math.sqrt(self.runs - 1)
        object.__setattr__(self, "mean_interval", (self.mean - half, self.mean + half))

    @property
    def seen_stdev(self) -> float:
        """With the spread that rounding onto evals adds (Sheppard's correction)."""
        return math.sqrt(self.stdev**2 + self.step**2 / 12)

    def plausible(self, rng: np.random.Generator, count: int) -> tuple[Floats, Floats]:
        """Means and stdevs that could as well have produced the runs."""
        seen = self.seen_stdev * np.sqrt(self.runs / rng.chisquare(self.runs - 1, count))
        means = self.mean + seen * rng.standard_normal(count) / math.sqrt(self.runs)
        stdevs = np.sqrt(np.maximum(seen**2 - self.step**2 / 12, (self.stdev / 4) ** 2))
        return np.maximum(means, self.mean / 100), stdevs


def draw(
    family: Family, mean: Floats | float, stdev: Floats | float, shape: tuple[int, ...], rng: np.random.Generator
) -> Floats:
    if family == "normal":
        return rng.normal(mean, stdev, shape)
    variance = np.log1p((stdev / mean) ** 2)
    return rng.lognormal(np.log(mean) - variance / 2, np.sqrt(variance), shape)


@functools.lru_cache(maxsize=256)
def fit_runs(values: tuple[float, ...], step: float | None) -> Fit:
    """The better of a normal and a log-normal, by maximum likelihood. Raises Unfittable."""
    if len(values) < LEAST_RUNS:
        raise Unfittable(f"it has {len(values)} runs, and a fit needs {LEAST_RUNS}")
    if step is None or min(values) == max(values):
        raise Unfittable(f"all {len(values)} runs converged at the same eval, so they show no spread")
    assumed = max(values) - min(values) < 1.5 * step
    high = np.array(values, dtype=float)
    families: tuple[Family, ...] = ("normal", "lognormal")
    candidates = [_fit_family(family, high - step, high, assumed) for family in families]
    # With an assumed stdev both fit alike, and rounding would choose between them.
    candidates.sort(key=lambda each: 0 if assumed else -each[0].log_likelihood)
    best, mean, stdev = candidates[0]
    if not math.isfinite(mean + stdev + best.log_likelihood) or mean <= 0:
        raise Unfittable("its runs are too far apart for either family")
    return Fit(best.family, mean, stdev, len(values), step, assumed, tuple(each[0] for each in candidates))


def _fit_family(family: Family, low: Floats, high: Floats, assumed: bool) -> tuple[Goodness, float, float]:
    """A log-normal is fitted as a normal of logarithms. Both are standardised first, for the optimiser's sake."""
    with np.errstate(all="ignore"):
        if family == "lognormal":
            low, high = np.log(np.maximum(low, 0)), np.log(high)
        centre, unit = high.mean(), high.std()
        low, high = (low - centre) / unit, (high - centre) / unit
        width = float(np.min(high - low))
        spread = {"fscale": ASSUMED_STDEV * width} if assumed else {"scale": 1.0}
        censored = scipy.stats.CensoredData.interval_censored(low, high)
        location, scale = scipy.stats.norm.fit(censored, loc=-width / 2, **spread)
        fitted = scipy.stats.norm(location, scale)
        shares = np.where(low > location, fitted.sf(low) - fitted.sf(high), fitted.cdf(high) - fitted.cdf(low))
        edges = np.concatenate([high, [low.min()]])
        gap = np.abs(fitted.cdf(edges) - scipy.stats.ecdf(high).cdf.evaluate(edges)).max()
        goodness = Goodness(family, float(np.log(np.maximum(shares, 1e-300)).sum()), float(gap))
        mean, stdev = centre + unit * location, unit * scale
        if family == "lognormal":
            mean = np.exp(mean + stdev**2 / 2)
            stdev = mean * np.sqrt(np.expm1(stdev**2))
    return goodness, float(mean), float(stdev)


def between(x: float, ends: Sequence[tuple[float, Fit]]) -> Fit:
    """Linear in batch size, like the RCPs themselves. The family is that of the nearer end."""
    (low_x, low), (high_x, high) = ends

    def linear(name: str) -> float:
        return interpolate(x, (low_x, getattr(low, name)), (high_x, getattr(high, name)))

    return replace(
        low if x - low_x <= high_x - x else high,
        mean=linear("mean"),
        stdev=linear("stdev"),
        step=linear("step"),
        runs=min(low.runs, high.runs),
        stdev_assumed=low.stdev_assumed or high.stdev_assumed,
        goodness=(),
    )


@functools.lru_cache(maxsize=256)
def eval_shares(fit: Fit, grid: Grid, most: int = 60) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """The evals at which nearly all runs converge, and the share of each. A fine grid is thinned to `most` evals."""
    step = grid.step * max(1, math.ceil(6 * fit.stdev / grid.step / most))
    drawn = draw(fit.family, fit.mean, fit.stdev, (DRAWS,), generator())
    evals, counts = np.unique(onto_grid(drawn, replace(grid, step=step)), return_counts=True)
    seen = counts >= counts.max() / 100
    return tuple(evals[seen].tolist()), tuple((counts[seen] / DRAWS).tolist())
