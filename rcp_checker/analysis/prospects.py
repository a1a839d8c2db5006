"""The prospects of runs that have not ended, and of their set. `runs`, `plan` and an outlook share this model."""

import functools
import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from rcp_checker.analysis.forecast import expected_grid, fit_at, rcp_test
from rcp_checker.mllog.rules import Target
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.peers import Peer, Peers
from rcp_checker.stats import ending
from rcp_checker.stats.fit import ASSUMED_STDEV, Unfittable
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.progress import LEAST_RUNS, Curves, Population, Sign, Trace
from rcp_checker.stats.risk import TAILS, Test
from rcp_checker.stats.sampling import Floats, failing, olympic_means, onto_grid, speed_noise

Pace = Literal["ahead", "usual", "behind"]

EARLIEST = 0.2
"""Before this share of the peers' way, warm-up decides a curve."""
WIDEST = 0.25
"""Where the peers' own leads spread more than this, a lead tells nothing."""
STDEVS = 1.7
LEAST_LEAD = 0.08
LEAST_SPEED_SPREAD = 0.01


class Model(NamedTuple):
    population: Population
    curves: Curves | None
    """None where the population is the reference's, for want of peers."""
    fault_chance: float = ending.FAULT_CHANCE


def grid_at(curve: Curve, batch_size: float, interval: float | None = None, logged: Grid | None = None) -> Grid:
    """Where nothing tells when the evals are, they are taken to be frequent."""
    return expected_grid(curve, batch_size, interval, logged) or Grid(curve.typical_at(batch_size) / 100)


def rcp_test_at(curve: Curve, batch_size: float) -> Test:
    """Above the largest RCP nothing passes, and no time is scaled."""
    limit = curve.limit_at(batch_size)
    return rcp_test(curve, limit) if limit else Test(curve.benchmark.runs, curve.benchmark.trim, 0, math.inf)


def model_at(curve: Curve, batch_size: float, peers: Peers, grid: Grid) -> Model:
    curves = peer_curves(curve, batch_size, peers.near(curve.benchmark, batch_size))
    return Model(curves.population if curves else reference_population(curve, batch_size, grid), curves)


@functools.lru_cache(maxsize=64)
def peer_curves(curve: Curve, batch_size: float, peers: tuple[Peer, ...]) -> Curves | None:
    """A peer at another batch size is stretched as the reference is between the two."""
    target, results = curve.benchmark.reading.targets[0], []
    for peer in peers:
        stretch = curve.typical_at(batch_size) / curve.typical_at(peer.batch_size)
        traces = (_trace(zip((x * stretch for x in peer.positions), own, strict=False), target) for own in peer.curves)
        results += [kept] if (kept := [trace for trace in traces if len(trace.positions) > 1]) else []
    return Curves(results) if sum(map(len, results)) >= LEAST_RUNS else None


def reference_population(curve: Curve, batch_size: float, grid: Grid) -> Population:
    last = curve.points[-1]
    measured = min(batch_size, last.batch_size)
    try:
        fit = fit_at(curve, measured)
        mean, stdev, runs = fit.mean, fit.stdev, fit.runs
    except Unfittable:
        typical = curve.typical_at(measured)
        mean, stdev, runs = max(typical - grid.step / 2, typical / 2), ASSUMED_STDEV * grid.step, len(last.record.runs)
    within = math.sqrt(math.log1p((stdev / mean) ** 2))
    beyond = math.log(curve.typical_at(batch_size) / curve.typical_at(measured))
    unknown = math.hypot(max(within / math.sqrt(runs), 0.003), beyond / 2)
    return Population(math.log(mean) + beyond - within**2 / 2, within, unknown)


def _trace(evals: Iterable[tuple[float, float | None]], target: Target) -> Trace:
    known = {
        x: target.distance(quality) for x, quality in evals if x > 0 and quality is not None and quality == quality
    }
    return Trace(tuple(sorted(known)), tuple(known[x] for x in sorted(known)))


def trace_of(run: Run, target: Target) -> Trace:
    return _trace(((each.position, each.qualities[0]) for each in run.evals if each.position <= run.value), target)


def pace_of(sign: Sign | None, position: float, model: Model, grid: Grid, limit: float | None) -> Pace | None:
    """`ahead` is clearly ahead of the peers, and on course for a value below the limit."""
    if (
        sign is None
        or sign.spread > WIDEST
        or position < EARLIEST * math.exp(min(model.population.centre, sign.estimate))
    ):
        return None
    margin = max(STDEVS * sign.spread, LEAST_LEAD)
    if sign.lead < -margin and math.exp(model.population.centre + sign.lead) + grid.step / 2 < (limit or math.inf):
        return "ahead"
    return "behind" if sign.lead > margin else "usual"


@dataclass(frozen=True)
class Draws:
    """Simulated ends, a row for each draw and a column for each run: those given, then those still to start."""

    values: Floats
    minutes: Floats | None
    signs: tuple[Sign | None, ...]

    def submitted(self, test: Test) -> tuple[Floats, Floats | None]:
        """Each draw's mean and time. With more than N runs they are those of the window that `select` would take."""
        windows = functools.partial(np.lib.stride_tricks.sliding_window_view, window_shape=test.runs, axis=1)
        means = olympic_means(windows(self.values), test.trim)
        times = means if self.minutes is None else olympic_means(windows(self.minutes), test.trim)
        chosen = np.arange(len(means)), np.argsort(times, axis=1, kind="stable")[:, times.shape[1] // 2]
        return means[chosen], None if self.minutes is None else times[chosen]

    def ending(self, test: Test) -> tuple[float, Floats | None]:
        """The chance to pass, and the score of each draw that is valid."""
        means, times = self.submitted(test)
        valid = np.isfinite(means)
        scores = None if times is None or not valid.any() else times[valid] * test.factors(means[valid])
        return float(np.mean(valid & ~failing(means, test.limit))), scores


def score_of(scores: Floats | None) -> tuple[float | None, tuple[float, float] | None]:
    """The score to expect, and its interval."""
    if scores is None:
        return None, None
    low, high = np.quantile(scores, TAILS)
    return float(scores.mean()), (float(low), float(high))


def simulate(runs: Sequence[Run], curve: Curve, model: Model, grid: Grid) -> Draws:
    """Runs that have not ended are taken to converge in the end, unless their last eval is NaN."""
    reading = curve.benchmark.reading
    traces = [trace_of(run, reading.targets[0]) for run in runs]
    known = [_known_value(run, curve) for run in runs]
    signs = tuple(
        model.curves.sign(t) if model.curves and value is None else None for t, value in zip(traces, known, strict=True)
    )
    done = tuple(
        t.crossing() if t.positions[-1:] == (v,) and len(t.positions) > 1 else v - grid.step / 2
        for t, v in zip(traces, known, strict=True)
        if v and math.isfinite(v)
    )
    opened = [
        ending.Open(max(t.positions, default=0), s) for t, s, v in zip(traces, signs, known, strict=True) if v is None
    ]
    known += [None] * (curve.benchmark.runs - len(runs))
    opened += [ending.Open()] * (curve.benchmark.runs - len(runs))
    drawn = _open_values(model.population, model.fault_chance, done, tuple(opened), grid)
    values = np.tile(np.array([math.nan if value is None else value for value in known], dtype=float), (len(drawn), 1))
    values[:, [value is None for value in known]] = drawn
    return Draws(values, _minutes(runs, values), signs)


@functools.lru_cache(maxsize=32)
def _open_values(
    population: Population, fault_chance: float, done: tuple[float, ...], runs: tuple[ending.Open, ...], grid: Grid
) -> Floats:
    crossings = ending.crossings(population, done, runs, fault_chance)
    return onto_grid(np.maximum(crossings, np.array([run.position + grid.step / 2 for run in runs])), grid)


def _known_value(run: Run, curve: Curve) -> float | None:
    if not run.live:
        return run.value
    if met := curve.benchmark.reading.first_met(run.evals):
        return met.position
    return math.inf if run.evals and any(quality != quality for quality in run.evals[-1].qualities) else None


def _minutes(runs: Sequence[Run], values: Floats) -> Floats | None:
    """A run goes on at its own speed, and one that has shown none at that of the others."""
    lines = [_time_line(run) for run in runs]
    speeds = [minutes / position for position, minutes, _ in filter(None, lines)]
    if not speeds or any(run.converged and run.minutes is None for run in runs):
        return None
    unknown = (0.0, 0.0, statistics.median(speeds))
    position, minutes, slope = np.array(
        [line or unknown for line in lines] + [unknown] * (values.shape[1] - len(runs))
    ).T
    spread = max(LEAST_SPEED_SPREAD, float(np.std(np.log(speeds))))
    return np.asarray(minutes + slope * speed_noise(spread, values.shape) * (values - position))


def _time_line(run: Run) -> tuple[float, float, float] | None:
    """A position, the minutes that it took, and the minutes for each unit from there on."""
    if run.converged and run.minutes and run.value:
        return run.value, run.minutes, run.minutes / run.value
    timed = [
        (each.position, each.minutes) for each in run.evals if each.position > 0 and each.minutes and each.minutes > 0
    ]
    if not timed or run.resumed:
        return None
    (first, early), (last, late) = min(timed), max(timed)
    return last, late, (late - early) / (last - first) if late > early and last > first else late / last
