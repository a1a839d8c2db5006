"""The change of one metric between two sets of runs, and signs that a set's runs are not independent."""

import math
import statistics
import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import scipy  # Its parts take a second, and load on first use. A command's help needs none.

from rcp_checker.base.outcome import json_keys
from rcp_checker.stats.sampling import CONFIDENCE

LEAST_RUNS = 3
LEAST_ORDERED_RUNS = 5
DRIFT_ALPHA = 0.02  # Five runs in perfect order have p = 0.017.
FIRST_RUN_ALPHA = 0.01
FIRST_RUN_SHARE = 0.01


@json_keys("runs mean median stdev values")
@dataclass(frozen=True)
class Summary:
    runs: int
    mean: float
    median: float
    stdev: float | None
    values: tuple[float, ...]


def summarise(values: Sequence[float]) -> Summary:
    stdev = statistics.stdev(values) if len(values) > 1 else None
    return Summary(len(values), statistics.mean(values), statistics.median(values), stdev, tuple(values))


def difference_interval(base: Summary, candidate: Summary) -> tuple[float, float] | None:
    """Welch's interval for the candidate's mean less the base's. None with too few runs."""
    if min(base.runs, candidate.runs) < LEAST_RUNS:
        return None
    if not (base.stdev or candidate.stdev):
        return candidate.mean - base.mean, candidate.mean - base.mean
    with warnings.catch_warnings(action="ignore"):  # About a side whose runs are all equal.
        welch = scipy.stats.ttest_ind(*(list(map(float, side.values)) for side in (candidate, base)), equal_var=False)
    low, high = welch.confidence_interval(CONFIDENCE)
    return float(low), float(high)


def drift(values: Sequence[float]) -> float | None:
    """Kendall's tau of values in run order, if chance is an unlikely cause."""
    if len(values) < LEAST_ORDERED_RUNS or min(values) == max(values):
        return None
    outcome = scipy.stats.kendalltau(range(len(values)), values)
    return float(outcome.statistic) if outcome.pvalue < DRIFT_ALPHA else None


def first_run_offset(values: Sequence[float]) -> float | None:
    """How far the first value is from the others' mean, as a share, if it is outside their prediction interval."""
    if len(values) <= LEAST_RUNS:
        return None
    rest = summarise(values[1:])
    reach = scipy.stats.t.ppf(1 - FIRST_RUN_ALPHA / 2, rest.runs - 1) * (rest.stdev or 0) * math.sqrt(1 + 1 / rest.runs)
    offset = values[0] - rest.mean
    return offset / abs(rest.mean) if rest.mean and abs(offset) > max(reach, FIRST_RUN_SHARE * abs(rest.mean)) else None
