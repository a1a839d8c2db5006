"""Simulated ends of a set of runs. `runs`, `plan` and an outlook share them."""

import functools
import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rcp_checker.analysis.forecast.pace import Model, estimate_pace, is_stalled
from rcp_checker.analysis.peers.traces import trace_of
from rcp_checker.base.structs import replace
from rcp_checker.judging.audits.compliance import refused_runs
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.loss_of import loss_of
from rcp_checker.mllog.run import Run
from rcp_checker.mllog.value_policy import ValuePolicy
from rcp_checker.stats.censored_forecast import Done, Open, crossings
from rcp_checker.stats.grid import LEAST_POSITION, Grid
from rcp_checker.stats.progress import PaceEstimate
from rcp_checker.stats.risk import RcpTest
from rcp_checker.stats.sampling import (
    Floats,
    failing,
    interval,
    interval_of_evals,
    olympic_means,
    onto_grid,
    speed_noise,
)

LEAST_SPEED_SPREAD = 0.01
ONE_EVAL_SPEED_SPREAD = 0.35
"""The time to a first eval includes the warm-up, so it tells the speed only roughly."""
LEAST_MINUTES = 0.5 / 60_000
"""Logs count milliseconds, so a shorter time is no measurement."""
RUN_CONFIDENCE = 0.9
LEAST_STEP = 0.01
"""Evals are noisy, so however close they are, they place a crossing only to this share of its position."""


@dataclass(frozen=True)
class Ending:
    """How the set ends. The score is that of the draws that are valid."""

    chance_to_pass: float
    mean: float
    scaling_factor: float
    score_minutes: float | None = None
    score_interval: tuple[float, float] | None = None
    chance_too_fast: float = 0
    """The chance that it fails the RCP test, and not for want of runs that count."""


@dataclass(frozen=True, eq=False)
class Draws:
    """A row for each draw and a column for each run: those given, then those still to start."""

    values: Floats
    minutes: Floats | None
    test: RcpTest
    estimates: tuple[PaceEstimate | None, ...] = ()
    refused: tuple[int, ...] = ()
    """The columns of the runs that do not comply. Their values count for the RCP test, but their times do not."""

    @functools.cached_property
    def ending(self) -> Ending:
        means, times = self._submitted()
        scored = True if times is None else np.isfinite(times)
        if not (valid := np.isfinite(means) & (means > 0) & scored).any():
            return Ending(0.0, math.inf, 1.0)
        fast, factors = valid & failing(means, self.test.limit), self.test.factors(means[valid])
        chance, mean = float(np.mean(valid & ~fast)), float(means[valid].mean())
        ending = Ending(chance, mean, float(factors.mean()), chance_too_fast=float(fast.mean()))
        if times is None:
            return ending
        scores = times[valid] * factors
        return replace(ending, score_minutes=float(scores.mean()), score_interval=interval(scores))

    @functools.cached_property
    def run_values(self) -> list[tuple[float, float, float]]:
        """For each run, its median value and the ends of its 90% interval."""
        medians = np.quantile(self.values, 0.5, axis=0, method="nearest").tolist()
        intervals = (interval_of_evals(column, RUN_CONFIDENCE) for column in self.values.T)
        return [(median, *ends) for median, ends in zip(medians, intervals, strict=True)]

    @functools.cached_property
    def run_minutes(self) -> list[float] | None:
        return None if self.minutes is None else np.quantile(self.minutes, 0.5, axis=0, method="nearest").tolist()

    def _submitted(self) -> tuple[Floats, Floats | None]:
        """Each draw's mean and time. With more than N runs they are those of the window that `select` would take."""
        windows = functools.partial(np.lib.stride_tricks.sliding_window_view, window_shape=self.test.runs, axis=1)
        durations = np.array(self.values if self.minutes is None else self.minutes)
        durations[:, list(self.refused)] = math.inf
        times = olympic_means(windows(durations), self.test.trim)
        chosen = np.arange(len(times)), np.argsort(times, axis=1, kind="stable")[:, times.shape[1] // 2]
        means = olympic_means(windows(self.values)[chosen], self.test.trim)
        return means, None if self.minutes is None else times[chosen]


class _Speed(NamedTuple):
    position: float
    minutes: float
    """That it took to get there."""
    slope: float
    """The minutes for each unit from there on."""
    rough: bool = False
    """Whether it rests on one eval."""

    def over_a_run_of(self, value: float) -> float:
        """The minutes for each unit of a whole run, with its warm-up."""
        end = max(value, self.position)
        return (self.minutes + self.slope * (end - self.position)) / end


class _Seen(NamedTuple):
    """All that the draws depend on. It stays the same from one eval to the next, so `--watch` seldom draws again."""

    position: float = 0
    """That of its last eval."""
    pace: PaceEstimate | None = None
    value: float | None = None
    """None while it is open."""
    speed: _Speed | None = None
    untimed: bool = False


def simulate(runs: Sequence[Run], model: Model, planned: int | None = None) -> Draws:
    """`runs` are in order of start. Open ones are taken to converge, unless they stall or have diverged."""
    to_come = max(model.test.runs, planned or 0) - len(runs)
    draws = _draws((*(_seen(run, model) for run in runs), *[_Seen()] * to_come), model)
    refused = refused_runs(runs, model.test.trim)
    return _refusing(draws, tuple(column for column, run in enumerate(runs) if run.file in refused))


@functools.lru_cache(maxsize=32)
def _refusing(draws: Draws, columns: tuple[int, ...]) -> Draws:
    """It is cached so that the figures of the draws are worked out only once."""
    return replace(draws, refused=columns)


def _seen(run: Run, model: Model) -> _Seen:
    spec = model.curve.benchmark.eval_spec
    speed, untimed = _speed(run, spec), run.converged and run.minutes is None
    if (value := known_value(run, spec)) is not None:
        return _Seen(value=value, speed=speed, untimed=untimed)
    position, pace = max(trace_of(run, spec.targets[0]).positions, default=0), estimate_pace(run, model)
    return _Seen(position, pace, math.inf if is_stalled(pace) else None, speed)


def known_value(run: Run, spec: EvalSpec) -> float | None:
    """A live run's value is known once it has met its target, and is infinite if it has diverged."""
    if not run.live:
        return run.value
    if met := ValuePolicy(spec).first_met(run):
        return met.value
    return math.inf if has_diverged(run) else None


def has_diverged(run: Run) -> bool:
    """Whether its last eval is NaN, or its loss is NaN or has risen far."""
    is_nan = run.evals and any(quality != quality for quality in run.evals[-1].qualities)
    return bool(is_nan or (loss := loss_of(run)).nan or loss.diverged)


def _speed(run: Run, spec: EvalSpec) -> _Speed | None:
    if run.converged and run.minutes and _measurable(run.value, run.minutes):
        return _Speed(run.value, run.minutes, run.minutes / run.value)
    timed = [
        (each.position, each.minutes) for each in run.evals if each.minutes and _measurable(each.position, each.minutes)
    ]
    if not timed or run.timeline.resumed or spec.evaluates_later:
        return None
    (first, early), (last, late) = min(timed), max(timed)
    if late > early and last > first:
        return _Speed(last, late, (late - early) / (last - first))
    return _Speed(last, late, late / last, rough=True)


def _measurable(position: float, minutes: float) -> bool:
    return position >= LEAST_POSITION and minutes >= LEAST_MINUTES


@functools.lru_cache(maxsize=32)
def _draws(seen: tuple[_Seen, ...], model: Model) -> Draws:
    grid = model.grid
    done = [_done(each.value, grid) for each in seen if each.value and math.isfinite(each.value)]
    opened = [_open(each, model) for each in seen if each.value is None]
    drawn = crossings(model.population, done, opened, model.fault_chance)
    drawn = onto_grid(np.maximum(drawn, np.array([run.position + grid.step / 2 for run in opened])), grid)
    values = np.tile(np.array([each.value or 0 for each in seen], dtype=float), (len(drawn), 1))
    values[:, [each.value is None for each in seen]] = drawn
    minutes = _minutes(seen, values, math.exp(model.population.centre))
    return Draws(values, minutes, model.test, tuple(each.pace for each in seen))


def _done(value: float, grid: Grid) -> Done:
    """A run that converges at its first eval may have reached the target at any time before."""
    return Done(value - max(grid.step, LEAST_STEP * value) if value > grid.first else 0, value)


def _open(run: _Seen, model: Model) -> Open:
    peers_lead = model.peers_centre - model.population.centre
    return Open(run.position, run.pace._replace(lead=run.pace.lead + peers_lead) if run.pace else None)


def _minutes(seen: Sequence[_Seen], values: Floats, usual_value: float) -> Floats | None:
    """A run goes on at its own speed. One that has shown none, or only a rough one, goes on at that of the others."""
    shown = [each.speed for each in seen if each.speed]
    if not shown or any(each.untimed for each in seen):
        return None
    firm = [speed for speed in shown if not speed.rough]
    slopes = [speed.over_a_run_of(usual_value) for speed in firm or shown]
    usual = statistics.median(slopes)
    speeds = (each.speed or _Speed(0, 0, usual) for each in seen)
    position, minutes, slope = np.array([(s.position, s.minutes, usual if s.rough else s.slope) for s in speeds]).T
    spread = float(np.clip(np.std(np.log(slopes)), LEAST_SPEED_SPREAD if firm else ONE_EVAL_SPEED_SPREAD, 1))
    return np.asarray(minutes + slope * speed_noise(spread, values.shape) * (values - position))
