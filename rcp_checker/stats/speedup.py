"""How much faster a submission converges than the reference's runs, and whether chance explains it."""

import functools
import itertools
import math
import statistics
from collections.abc import Sequence

import numpy as np
import scipy  # Its parts take a second, and load on first use. A command's help needs none.
from numpy.typing import NDArray

from rcp_checker.stats.official import olympic_mean
from rcp_checker.stats.sampling import CONFIDENCE, draws_for, generator, olympic_means

PERMUTATIONS = 9999
# An olympic mean of normal values is as precise as a plain mean of this many fewer, for each run trimmed at an end.
TRIM_COST = 0.6


def speedup_interval(
    speedup: float, submitted: Sequence[float], reference: Sequence[float], trim: int, confidence: float = CONFIDENCE
) -> tuple[float, float]:
    """For a ratio of olympic means: a pooled t interval on its logarithm. Infinite values count in the means alone."""
    sides = [[value for value in side if math.isfinite(value)] for side in (submitted, reference)]
    means = [olympic_mean(side, trim) for side in (submitted, reference)]
    freedom = sum(len(side) - 1 for side in sides)
    variance = sum(statistics.pvariance(side) * len(side) for side in sides) / freedom
    weights = sum(1 / (mean**2 * (len(side) - TRIM_COST * trim)) for side, mean in zip(sides, means, strict=True))
    half = float(scipy.stats.t.ppf((1 + confidence) / 2, freedom)) * math.sqrt(variance * weights)
    spread = math.exp(min(half, 100))
    return speedup / spread, speedup * spread


def permutation_p(submitted: Sequence[float], reference: Sequence[float], trim: int) -> float:
    """The chance of an olympic mean at least this much lower if both were one population. Ties count against it.

    It is scipy's permutation_test, as a test holds, with the splits drawn once for all results of the same size.
    """
    return _permutation_p(tuple(sorted(submitted)), tuple(sorted(reference)), trim)


@functools.lru_cache(maxsize=256)
def _permutation_p(submitted: tuple[float, ...], reference: tuple[float, ...], trim: int) -> float:
    # At most `trim` runs did not converge, so whatever stands in for them is trimmed on either side.
    slowest = 2 * max(value for value in (*submitted, *reference) if math.isfinite(value))
    pooled, size = np.minimum(submitted + reference, slowest).astype(float), len(submitted)
    drawn = pooled[_splits(size, len(pooled))]
    differences = olympic_means(drawn[:, :size], trim) - olympic_means(drawn[:, size:], trim)
    return float(np.mean(differences <= differences[0] + 100 * np.finfo(float).eps * abs(differences[0])))


@functools.lru_cache(maxsize=8)
def _splits(size: int, total: int) -> NDArray[np.intp]:
    """Orders of all runs, whose first `size` are the submission's. The first is as observed. If they are few, all."""
    count, rng, everyone = draws_for(total, PERMUTATIONS), generator(), range(total)
    if math.comb(total, size) <= count:
        return np.array(
            [(*own, *(i for i in everyone if i not in own)) for own in itertools.combinations(everyone, size)]
        )
    return np.array([np.arange(total), *(rng.permutation(total) for _ in range(count))])
