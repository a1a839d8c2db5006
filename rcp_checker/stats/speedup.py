"""How much faster a submission converges than the reference's runs, and whether chance explains it."""

import math
import statistics
from collections.abc import Sequence

import numpy as np
from scipy import stats

from rcp_checker.stats.fit import CONFIDENCE
from rcp_checker.stats.official import olympic_mean
from rcp_checker.stats.sampling import Floats, draws_for, generator, olympic_means

PERMUTATIONS = 9999
# An olympic mean of normal values is as precise as a plain mean of this many fewer, for each run trimmed at an end.
TRIM_COST = 0.6


def speedup_interval(
    speedup: float, submitted: Sequence[float], reference: Sequence[float], trim: int
) -> tuple[float, float]:
    """For a ratio of olympic means: a pooled t interval on its logarithm. Infinite values count in the means alone."""
    sides = [[value for value in side if math.isfinite(value)] for side in (submitted, reference)]
    means = [olympic_mean(side, trim) for side in (submitted, reference)]
    freedom = sum(len(side) - 1 for side in sides)
    variance = sum(statistics.pvariance(side) * len(side) for side in sides) / freedom
    weights = sum(1 / (mean**2 * (len(side) - TRIM_COST * trim)) for side, mean in zip(sides, means, strict=True))
    half = float(stats.t.ppf((1 + CONFIDENCE) / 2, freedom)) * math.sqrt(variance * weights)
    spread = math.exp(min(half, 100))
    return speedup / spread, speedup * spread


def permutation_p(submitted: Sequence[float], reference: Sequence[float], trim: int) -> float:
    """The chance of an olympic mean at least this much lower if both were one population. Ties count against it."""

    def difference(first: Floats, second: Floats, axis: int) -> Floats:
        return olympic_means(np.moveaxis(first, axis, -1), trim) - olympic_means(np.moveaxis(second, axis, -1), trim)

    # At most `trim` runs did not converge, so whatever stands in for them is trimmed on either side.
    slowest = 2 * max(value for value in (*submitted, *reference) if math.isfinite(value))
    sides = [np.minimum(np.sort(side), slowest) for side in (submitted, reference)]
    resamples = draws_for(len(submitted) + len(reference), PERMUTATIONS)
    outcome = stats.permutation_test(
        sides, difference, vectorized=True, n_resamples=resamples, alternative="less", rng=generator()
    )
    return float(outcome.pvalue)
