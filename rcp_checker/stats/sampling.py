"""Seeded simulation of whole submissions. Needs numpy alone."""

import functools

import numpy as np
from numpy.typing import NDArray

from rcp_checker.stats.grid import ON_GRID, SLACK, Grid
from rcp_checker.stats.official import passing_floor

Floats = NDArray[np.float64]

SEED = 20_240_612
DRAWS = 200_000
MOST_VALUES = 4_000_000
CONFIDENCE = 0.95


def generator() -> np.random.Generator:
    """A fresh one for each question, so that an answer never depends on what was asked before."""
    return np.random.default_rng(SEED)


def draws_for(runs: int, draws: int = DRAWS) -> int:
    return min(draws, MOST_VALUES // runs)


def onto_grid(positions: Floats, grid: Grid) -> Floats:
    """`Grid.round_up` for arrays."""
    steps = np.ceil((np.maximum(positions, max(grid.first, grid.step * ON_GRID)) - grid.anchor) / grid.step - SLACK)
    return np.asarray(np.round(grid.anchor + steps * grid.step, 9))


def speed_noise(spread: float, shape: tuple[int, ...]) -> Floats:
    """Factors on the time of runs, a row for each submission. Half of their variance is shared within a row."""
    rng = np.random.default_rng(SEED + 1)
    return np.asarray(np.exp(spread * (rng.standard_normal(shape) + rng.standard_normal((shape[0], 1))) / np.sqrt(2)))


def olympic_means(values: Floats, trim: int) -> Floats:
    """Along the last axis."""
    return np.asarray(np.sort(values, axis=-1)[..., trim : values.shape[-1] - trim].mean(axis=-1))


def submitted_means(crossings: Floats, grid: Grid, trim: int) -> Floats:
    """The mean of each submission whose runs reach the target at these crossings, and stop at the next eval."""
    return olympic_means(onto_grid(crossings, grid), trim)


def failing(means: Floats, limit: float) -> NDArray[np.bool_]:
    return means < passing_floor(limit)


def interval(draws: Floats) -> tuple[float, float]:
    """The central interval that holds the share CONFIDENCE of the draws."""
    low, high = np.quantile(draws, ((1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2))
    return float(low), float(high)


def interval_of_evals(draws: Floats, confidence: float) -> tuple[float, float]:
    """The central interval of draws that fall on a few evals, whose share of them is nearest to `confidence`.

    Plain quantiles take in each eval that they touch, and so hold far more than they say where the evals are coarse.
    """
    evals, counts = np.unique(draws, return_counts=True)
    shares = counts / len(draws)
    low, high = np.searchsorted(np.cumsum(shares), ((1 - confidence) / 2, (1 + confidence) / 2))
    excess = shares[low : high + 1].sum() - confidence
    if low < high and min(shares[low], shares[high]) < 2 * excess:
        low, high = (low + 1, high) if shares[low] < shares[high] else (low, high - 1)
    return float(evals[low]), float(evals[high])


@functools.lru_cache(maxsize=256)
def resampled_failure(values: tuple[float, ...], runs: int, trim: int, limit: float, draws: int = DRAWS) -> float:
    """The share of submissions that fail, if each is `runs` draws from these values."""
    if min(values) >= limit:
        return 0.0
    drawn = generator().choice(np.array(values, dtype=float), (draws_for(runs, draws), runs))
    return float(failing(olympic_means(drawn, trim), limit).mean())
