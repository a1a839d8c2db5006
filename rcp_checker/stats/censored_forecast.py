"""How a set of runs will end, from all that each has shown. A run that is still going is censored, not missing.

The runs share one unknown shift against the population. Finished runs, and the curves of the others, weigh its
possible values. Each draw takes a shift, and then a crossing for each open run beyond where that run is now.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # Its parts take a second, and load on first use. A command's help needs none.

from rcp_checker.stats.progress import PaceEstimate, Population
from rcp_checker.stats.sampling import Floats, generator

DRAWS, LEAST_DRAWS = 4000, 300
MOST_VALUES = 60_000
FAULT_CHANCE, FAULT_SPREAD = 0.05, 0.25
"""Before any evidence, this share of experiments differs from the population, by about this much."""
SHARED_CURVE = 0.15
"""The share of a lead's variance that the runs of one experiment have in common, without ending differently."""
SHARED_NOISE = 0.1
_SHIFTS = np.linspace(-1.5, 1.5, 1201)


class Open(NamedTuple):
    """A run that has not converged at `position`, which is 0 for one that has not begun."""

    position: float = 0
    pace: PaceEstimate | None = None


def crossings(
    population: Population, done: Sequence[float], runs: Sequence[Open], fault_chance: float, other_shape: float = 0
) -> Floats:
    """Where each open run reaches the target, a row for each draw. `done` are the finished runs' crossings.

    `other_shape` is the stdev of an error that all paces share, because these curves bend unlike the peers'.
    """
    rng, draws = generator(), max(LEAST_DRAWS, min(DRAWS, MOST_VALUES // max(1, len(done) + len(runs))))
    shifts = rng.choice(_SHIFTS, draws, p=_weights(population, done, runs, fault_chance, other_shape))
    shared = rng.standard_normal(draws)
    drawn = np.empty((draws, len(runs)))
    for column, run in enumerate(runs):
        centre, noise = _expected(population, run, shifts)
        in_common = math.hypot(noise * math.sqrt(SHARED_NOISE), other_shape * run.pace.slope if run.pace else 0)
        centre, noise = centre + in_common * shared, noise * math.sqrt(1 - SHARED_NOISE)
        beyond = _log_still_going(run, centre, noise) + np.log1p(-rng.random(draws))
        drawn[:, column] = centre - noise * scipy.special.ndtri_exp(beyond)
    return np.asarray(np.exp(drawn))


def _expected(population: Population, run: Open, shifts: Floats) -> tuple[Floats, float]:
    if run.pace is None:
        return population.centre + shifts, population.within
    return population.centre + shifts + run.pace.slope * (run.pace.lead - shifts), run.pace.noise


def _log_still_going(run: Open, centre: Floats, noise: float) -> Floats:
    return np.asarray(scipy.special.log_ndtr((centre - math.log(max(run.position, 1e-300))) / noise))


def _weights(
    population: Population, done: Sequence[float], runs: Sequence[Open], fault_chance: float, other_shape: float
) -> Floats:
    sound, faulty = (scipy.stats.norm.logpdf(_SHIFTS, scale=scale) for scale in (population.between, FAULT_SPREAD))
    weights = (
        np.logaddexp(sound + math.log1p(-fault_chance), faulty + math.log(fault_chance)) if fault_chance else sound
    )
    for crossing in done:
        weights += _log_t(math.log(max(crossing, 1e-300)) - population.centre - _SHIFTS, population.within, 12)
    paces = [run.pace for run in runs if run.pace]
    weight = 1 / (1 + SHARED_CURVE * (len(paces) - 1))
    for pace in paces:
        own = math.sqrt(max(pace.spread**2 - population.between**2, pace.spread**2 / 3))
        # An error that all paces share does not average out, so each of them carries it in full.
        weights += weight * _log_t(
            pace.lead - _SHIFTS, math.hypot(own, other_shape * math.sqrt(weight * len(paces))), 5
        )
    for run in runs:
        weights += _log_still_going(run, *_expected(population, run, _SHIFTS))
    return np.asarray(scipy.special.softmax(weights))


def _log_t(offsets: Floats, scale: float, freedom: int) -> Floats:
    """Up to a constant. Its heavy tails keep one odd run from deciding for all."""
    return np.asarray(-(freedom + 1) / 2 * np.log1p((offsets / scale) ** 2 / freedom))
