"""How a set of runs will end, from all that each has shown. A run that is still going is censored, not missing.

The runs share one unknown shift against the reference, and one unknown stdev. What each run has shown weighs the
possible pairs. Each draw takes a pair, and then a crossing for each open run beyond where that run is now.
"""

import functools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy  # Its parts take a second, and load on first use. A command's help needs none.

from rcp_checker.stats.progress import PaceEstimate
from rcp_checker.stats.sampling import Floats, generator

DRAWS, LEAST_DRAWS = 4000, 300
MOST_VALUES = 60_000
FAULT_CHANCE = 0.25
"""Before any evidence, this share of experiments is taken to differ from the reference."""
FAULTS = ((0.85, -0.06, 0.06), (0.15, 0.0, 0.25))
"""Each kind's share, and the mean and stdev of its shift. Most are narrow, and on the fast side."""
STDEVS = {0.5: 0.25, 0.8: 0.45, 1.2: 0.25, 2.0: 0.05}
"""A set's stdev as a multiple of the reference's, and the chance of each."""
ODD_RUN = 1e-4
"""No finished run is less likely than this, so that one odd run cannot decide for all."""
SHARED_PACE = 0.3
"""The share of a lead's variance that the runs of one experiment have in common, without ending differently."""
FREEDOM = 12
"""That common error follows Student's t with these degrees of freedom, because a whole set's curves can mislead."""
_SHIFTS = np.linspace(-1.5, 1.5, 601)


@dataclass(frozen=True)
class Population:
    """Where runs reach the target, as a normal of logarithms."""

    centre: float
    within: float
    """The stdev between the runs of one result."""
    between: float
    """The stdev between results, with what is unknown about the centre."""


class Done(NamedTuple):
    """A run that reached the target between two evals."""

    after: float
    value: float


class Open(NamedTuple):
    """A run that has not converged at `position`, which is 0 for one that has not begun."""

    position: float = 0
    pace: PaceEstimate | None = None
    """Its lead is against the population's centre."""


def crossings(population: Population, done: Sequence[Done], runs: Sequence[Open], fault_chance: float) -> Floats:
    """Where each open run reaches the target, a row for each draw. Without faults, the stdev is the population's."""
    rng, draws = generator(), max(LEAST_DRAWS, min(DRAWS, MOST_VALUES // max(1, len(done) + len(runs))))
    multiples = STDEVS if fault_chance else {1.0: 1.0}
    shifts, stdevs = np.meshgrid(_SHIFTS, population.within * np.array(list(multiples)))
    prior = np.outer(list(multiples.values()), _prior(population.between, fault_chance))
    weights = scipy.special.softmax(np.log(prior + 1e-300) + _evidence(population.centre, shifts, stdevs, done, runs))
    chosen = rng.choice(weights.size, draws, p=weights.ravel())
    shared, drawn = math.sqrt(SHARED_PACE) * rng.standard_t(FREEDOM, draws), np.empty((draws, len(runs)))
    for column, run in enumerate(runs):
        mean, noise = _expected(run, shifts.flat[chosen], stdevs.flat[chosen])
        mean = mean + shared * noise * (run.pace.slope if run.pace else 0)
        beyond = _log_still_going(run, population.centre + mean, noise) + np.log1p(-rng.random(draws))
        drawn[:, column] = mean - noise * scipy.special.ndtri_exp(beyond)
    return np.asarray(np.exp(population.centre + drawn))


@functools.lru_cache(maxsize=32)
def _prior(between: float, fault_chance: float) -> Floats:
    kinds = [(1 - fault_chance, 0.0, between), *((fault_chance * share, *shift) for share, *shift in FAULTS)]
    shares, means, stdevs = np.array(kinds).T
    densities = scipy.stats.norm.pdf(_SHIFTS[:, None], means, stdevs)
    return np.asarray(densities / densities.sum(axis=0) @ shares)


def _evidence(centre: float, shifts: Floats, stdevs: Floats, done: Sequence[Done], runs: Sequence[Open]) -> Floats:
    """The log-likelihood of each pair of a shift and a stdev."""
    total = np.zeros_like(shifts)
    for ends, count in Counter(done).items():
        before, by = (scipy.special.ndtr((_log(end) - centre - shifts) / stdevs) for end in ends)
        total += count * np.log(by - before + ODD_RUN)
    for run, count in Counter(run for run in runs if run.position).items():
        mean, noise = _expected(run, shifts, stdevs)
        total += count * _log_still_going(run, centre + mean, noise)
    if paces := [run.pace for run in runs if run.pace]:
        lead, spread = np.median([(pace.lead, pace.spread) for pace in paces], axis=0)
        error = spread * math.sqrt(SHARED_PACE + (1 - SHARED_PACE) / len(paces))
        total -= (FREEDOM + 1) / 2 * np.log1p(((lead - shifts) / error) ** 2 / FREEDOM)
    return total


def _expected(run: Open, shifts: Floats, stdevs: Floats) -> tuple[Floats, Floats | float]:
    """The mean and stdev of a run's crossing against the centre."""
    if run.pace is None:
        return shifts, stdevs
    return shifts + run.pace.slope * (run.pace.lead - shifts), run.pace.noise or stdevs


def _log_still_going(run: Open, mean: Floats, noise: Floats | float) -> Floats:
    return np.asarray(scipy.special.log_ndtr((mean - _log(run.position)) / noise))


def _log(position: float) -> float:
    return math.log(max(position, 1e-300))
