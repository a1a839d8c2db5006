"""Where a run will reach its target, read from its curve against the curves of runs that did.

Positions are taken as logarithms, so a run that is faster or slower throughout is the same curve, shifted.
"""

import bisect
import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # Its stats, which take a second, load on first use. A band needs none.
from numpy.typing import NDArray

from rcp_checker.stats.grid import crossing
from rcp_checker.stats.sampling import Floats

LEAST_RUNS = 3
LEAST_SPREAD = 0.01
RECENT = 0.7
"""Evals from this share of the position on count for an estimate."""
OTHER_SHAPE = 0.025
"""Another implementation's curve bends a little differently, which moves its end by about this share."""
TRIM = 0.15
"""A result may pass and be far slower than all others, and must not move their centre."""
MISLEADING, MOST_MISLEADING = 0.2, 0.05
BAND = (0.05, 0.5, 0.95)
_PROGRESS = np.geomspace(0.02, 1, 60)


class Trace(NamedTuple):
    """A run's evals in rising position, with how far each is from the target. That is 0 or less once it is met."""

    positions: tuple[float, ...]
    distances: tuple[float, ...]

    def crossing(self) -> float:
        """Where a run that converged at its last eval reached the target."""
        if len(self.positions) < 2:
            return self.positions[-1]
        (before, last), (above, below) = self.positions[-2:], self.distances[-2:]
        return crossing(before, last, [(above, below)] if above > 0 >= below else [])


class PaceEstimate(NamedTuple):
    """What a run's evals or its training loss say so far. All but the slope are logarithms."""

    lead: float
    """Where it is on course to reach the target, less the same for the peers. Below 0 it is ahead of them."""
    spread: float
    """The stdev of the leads of honest runs at this point."""
    slope: float = 0
    """The share of a chance lead that lasts to the end."""
    noise: float | None = None
    """The stdev of the crossing, given the lead. With None, it is that of any run of its set."""


def _spread(values: Floats) -> float:
    """A stdev that one odd result sways by half."""
    return float(scipy.stats.median_abs_deviation(values, scale="normal") + np.std(values)) / 2


class Curves:
    """The curves of runs that converged, result by result."""

    def __init__(self, results: Sequence[Sequence[Trace]]) -> None:
        self.traces = [trace for result in results for trace in result]
        self._result = np.repeat(np.arange(len(results)), list(map(len, results)))
        self._crossings = np.log([trace.crossing() for trace in self.traces])
        self._distances, self._progress = self._template()
        self.band = functools.lru_cache(maxsize=64)(self._band)
        self._peers_at = functools.lru_cache(maxsize=512)(self._regression)

    @functools.cached_property
    def centre(self) -> float:
        """The logarithm of the position at which they typically reach the target."""
        return float(scipy.stats.trim_mean(self._crossings, TRIM))

    @staticmethod
    def _centred(values: Floats, result: NDArray[np.intp]) -> Floats:
        return np.asarray(values - (np.bincount(result, values) / np.maximum(1, np.bincount(result)))[result])

    def _template(self) -> tuple[Floats, Floats]:
        """The typical distance at each share of the way, as a function that can be inverted."""
        rows = np.array(
            [np.interp(_PROGRESS * t.crossing(), t.positions, t.distances, left=np.nan) for t in self.traces]
        )
        seen = np.mean(~np.isnan(rows), axis=0) >= 0.5
        typical = np.minimum.accumulate(np.nanmedian(rows[:, seen], axis=0))
        distances, first = np.unique(typical, return_index=True)
        return distances, np.log(_PROGRESS[seen][first])

    def _estimates(self, trace: Trace) -> tuple[Floats, Floats]:
        """The positions of the evals that are short of the target, and the log of the crossing that each points to."""
        positions, distances = np.array(trace)[:, np.array(trace.distances) > 0]
        beyond = np.log(np.maximum(1, distances / max(self._distances[-1], 1e-12)))
        progress = np.interp(distances, self._distances, self._progress) - beyond
        weights = np.exp(2 * progress) / (1.02 - np.exp(progress)) + 1e-9
        sums = np.cumsum(np.pad([weights * (np.log(positions) - progress), weights], ((0, 0), (1, 0))), axis=1)
        recent = sums[:, 1:] - sums[:, np.searchsorted(positions, RECENT * positions)]
        return positions, recent[0] / recent[1]

    @functools.cached_property
    def _peers_estimates(self) -> list[tuple[Floats, Floats]]:
        return [self._estimates(trace) for trace in self.traces]

    def _regression(self, position: float) -> tuple[float, float, float, float] | None:
        reached = ((ends, bisect.bisect(positions, position * 1.02)) for positions, ends in self._peers_estimates)
        estimates = np.array([ends[count - 1] if count else math.nan for ends, count in reached])
        known = ~np.isnan(estimates)
        if known.sum() < max(LEAST_RUNS, len(known) / 2):
            return None
        estimates, crossings, count = estimates[known], self._crossings[known], int(known.sum())
        if self._misleads(estimates - crossings, self._result[known]):
            return None
        leads, own = (self._centred(each, self._result[known]) for each in (estimates, crossings))
        slope = float(np.clip(leads @ own / (leads @ leads + 1e-12), 0, 1))
        few = math.sqrt((count + 1) / (count - 1)) * (count / (count - 1))
        noise = math.hypot(float(np.std(own - slope * leads)) * few, OTHER_SHAPE)
        spread = max(LEAST_SPREAD, _spread(estimates) * few)
        return float(np.median(estimates)), spread, slope, noise

    def _misleads(self, errors: Floats, result: NDArray[np.intp]) -> bool:
        """Whether whole results look far off here and then end as usual, as when a loss is high for a while."""
        of_result = errors - self._centred(errors, result)
        return bool(np.mean(np.abs(of_result - np.median(of_result)) > MISLEADING) > MOST_MISLEADING)

    def estimate_pace(self, trace: Trace) -> PaceEstimate | None:
        """None where the peers have no evals to compare with, or their curves mislead."""
        if len(self._distances) < 2 or max(trace.distances, default=0) <= 0:
            return None
        peers, estimate = self._peers_at(trace.positions[-1]), float(self._estimates(trace)[1][-1])
        return PaceEstimate(estimate - peers[0], *peers[1:]) if peers and math.isfinite(estimate) else None

    def _band(self, positions: tuple[float, ...]) -> Floats:
        """The BAND quantiles of the distance, a row for each position. NaN where most runs have no evals around it."""
        rows = np.array([np.interp(positions, *trace, left=np.nan) for trace in self.traces])
        going = np.array([[trace.positions[-1]] for trace in self.traces]) >= np.array(positions)
        known = np.mean(going & ~np.isnan(rows), axis=0) >= 0.5
        band = np.full((len(positions), len(BAND)), np.nan)
        if known.any():
            band[known] = np.nanquantile(rows[:, known], BAND, axis=0).T
        return band
