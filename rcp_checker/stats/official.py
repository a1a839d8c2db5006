"""The RCP test: olympic means, pruning, and the t-test limit."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Literal

from rcp_checker.stats.t_table import QUANTILES

Method = Literal["official", "rules"]

ALPHA = 0.05
NOT_CONVERGED = 1e9
"""The value that the official tool gives a run that did not converge."""
ROUNDING = 1e-12


def trimmed(values: Sequence[float], trim: int) -> list[float]:
    return sorted(values)[trim : len(values) - trim]


def trimmed_indexes(values: Sequence[float], trim: int) -> set[int]:
    order = sorted(range(len(values)), key=values.__getitem__)
    return {*order[:trim], *order[len(values) - trim :]}


def olympic_mean(values: Sequence[float], trim: int) -> float:
    kept = trimmed(values, trim)
    return _sum_as_numpy(kept) / len(kept)


def mean_so_far(values: Sequence[float], trim: int) -> float | None:
    """The olympic mean. With too few values to trim, it is the plain mean of the finite ones."""
    if len(values) > 2 * trim:
        return olympic_mean(values, trim)
    finite = [value for value in values if math.isfinite(value)]
    return olympic_mean(finite, 0) if finite else None


def reference_stdev(values: Sequence[float], trim: int, method: Method) -> float:
    kept = trimmed(values, trim if method == "rules" else 0)
    mean = olympic_mean(kept, 0)
    squares = [(value - mean) * (value - mean) for value in kept]
    return 0.0 if kept[0] == kept[-1] else math.sqrt(_sum_as_numpy(squares) / len(kept))


def _sum_as_numpy(values: Sequence[float]) -> float:
    """In numpy's order of additions, so that ties between points break as they do in the official tool.

    Importing numpy would take a third of a small check's time.
    """
    if len(values) > 128:
        half = len(values) // 16 * 8
        return _sum_as_numpy(values[:half]) + _sum_as_numpy(values[half:])
    whole, total = len(values) // 8 * 8, 0.0
    if whole:
        a, b, c, d, e, f, g, h = (functools.reduce(operator.add, values[lane:whole:8], 0.0) for lane in range(8))
        total = ((a + b) + (c + d)) + ((e + f) + (g + h))
    return float(functools.reduce(operator.add, values[whole:], total))


def interpolate(x: float, low: tuple[float, float], high: tuple[float, float]) -> float:
    return (high[1] - low[1]) / (high[0] - low[0]) * (x - low[0]) + low[1]


def prune(points: Sequence[tuple[float, float]], method: Method) -> dict[int, tuple[int, ...]]:
    """For (batch size, mean) in rising batch size: each dropped index, and the indexes that caused it."""
    fastest = min(range(len(points)), key=lambda index: points[index][1])
    dropped: dict[int, tuple[int, ...]] = dict.fromkeys(range(fastest), (fastest,))
    kept = [fastest]
    for right in range(fastest + 1, len(points)):
        while len(kept) > 1:
            left, middle = kept[-2:]
            if points[middle][1] <= interpolate(points[middle][0], points[left], points[right]):
                break
            dropped[kept.pop()] = (left, right)
            if method == "official":
                break  # It does not step back, so it can stop short of the lower convex hull.
        kept.append(right)
    return dropped


def _standard_error(stdev: float, reference_runs: int, runs: int) -> tuple[float, int]:
    """With its degrees of freedom. The submission counts as N - 2 runs, however many are trimmed."""
    submitted = runs - 2
    return stdev * math.sqrt(1 / reference_runs + 1 / submitted), reference_runs + submitted - 2


def t_quantile(freedom: int) -> float:
    """At ALPHA. The usual ones are tabulated, as importing scipy takes longer than checking a result."""
    if 1 <= freedom <= len(QUANTILES):
        return QUANTILES[freedom - 1]
    from scipy.special import stdtrit

    return float(stdtrit(freedom, ALPHA))


def min_mean(mean: float, stdev: float, reference_runs: int, runs: int) -> float:
    """The lowest submission mean that a one-sided pooled t-test does not call faster than the reference."""
    error, freedom = _standard_error(stdev, reference_runs, runs)
    return max(0.0, mean + t_quantile(freedom) * error)


def p_value(submitted_mean: float, mean: float, stdev: float, reference_runs: int, runs: int) -> float | None:
    """The same test's p-value. None if the reference has no spread."""
    from scipy.special import stdtr

    error, freedom = _standard_error(stdev, reference_runs, runs)
    return float(stdtr(freedom, (submitted_mean - mean) / error)) if error else None


def passing_floor(limit: float) -> float:
    """The limit, less what floating point may have added to it."""
    return limit - ROUNDING * max(1.0, limit)
