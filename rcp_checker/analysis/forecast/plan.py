"""What a submission at one batch size and speed would score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from rcp_checker.analysis.forecast.pace import Model, grid_at, rcp_test_at, reference_population
from rcp_checker.analysis.forecast.reference_risk import expected_grid, forecast
from rcp_checker.analysis.forecast.simulation import LEAST_SPEED_SPREAD, Draws, simulate
from rcp_checker.analysis.peers.traces import peer_curves
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import most_common
from rcp_checker.mllog.timing import Timing
from rcp_checker.reference.curve import Curve, Match, times_apart
from rcp_checker.reference.peers import ALIKE, ENOUGH_RESULTS, Peer, Peers
from rcp_checker.reference.schedule import EvalSchedule
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.sampling import Floats, speed_noise
from rcp_checker.submission.settings import configuration


@json_keys("batch_size settings")
@dataclass(frozen=True)
class Usual:
    """The settings that others used at or near a batch size."""

    batch_size: float
    settings: dict[str, Any] = field(hash=False)


@json_keys(
    "batch_size throughput eval_seconds match rcp_batch_sizes min_mean schedule basis peer_results",
    "expected_value expected_scaling_factor expected_score_minutes score_interval fail_probability",
    "cluster_minutes reference_settings peer_settings gain_percent notes",
)
@dataclass(frozen=True, kw_only=True)
class Option:
    """docs/json.md describes each field."""

    batch_size: float
    throughput: float | None
    eval_seconds: float | None
    match: Match
    rcp_batch_sizes: tuple[int, ...]
    min_mean: float | None
    schedule: EvalSchedule | None
    basis: Literal["peers", "reference"]
    peer_results: int
    expected_value: float
    expected_scaling_factor: float
    expected_score_minutes: float
    score_interval: tuple[float, float]
    fail_probability: float | None
    cluster_minutes: float
    reference_settings: Usual
    peer_settings: Usual | None
    gain_percent: float | None = None
    notes: tuple[str, ...] = ()


def option_at(curve: Curve, batch_size: float, timing: Timing, peers: Peers, interval: float | None = None) -> Option:
    """Peers at another batch size tell less than the reference's own curve, so only those at this one count."""
    grid, test = grid_at(curve, batch_size, interval), rcp_test_at(curve, batch_size)
    known = forecast(curve, batch_size, expected_grid(curve, batch_size, interval))
    near = peers.near(curve.benchmark, batch_size)
    alike = tuple(peer for peer in near if peer.curves and times_apart(peer.batch_size, batch_size) <= ALIKE)
    curves = peer_curves(curve, batch_size, alike) if len(alike) >= ENOUGH_RESULTS else None
    population = curves.population if curves else reference_population(curve, batch_size, grid)
    values = simulate((), curve.benchmark, Model(population, None, fault_chance=0), grid, test).values
    minutes = _minutes(values, timing, grid) * speed_noise(LEAST_SPEED_SPREAD, values.shape)
    ending = Draws(values, minutes, test).forecast
    assert ending.score_minutes is not None and ending.score_interval is not None
    # Peers are results that passed, so the risk is the reference's wherever that can be fitted.
    risk = 1 - ending.chance_to_pass if known.fail_probability_averaged is None else known.fail_probability_averaged
    samples = curve.benchmark.samples_in_a_unit(batch_size)
    point = curve.nearest(batch_size)
    return Option(
        batch_size=batch_size,
        throughput=timing.rate * samples if samples else None,
        eval_seconds=timing.eval_seconds,
        match=known.match,
        rcp_batch_sizes=known.rcp_batch_sizes,
        min_mean=known.min_mean,
        schedule=EvalSchedule(interval, interval) if interval else known.schedule,
        basis="peers" if curves else "reference",
        peer_results=len(alike) if curves else 0,
        expected_value=ending.mean,
        expected_scaling_factor=ending.scaling_factor,
        expected_score_minutes=ending.score_minutes,
        score_interval=ending.score_interval,
        fail_probability=None if known.min_mean is None else risk,
        cluster_minutes=float(minutes.sum(axis=1).mean()),
        reference_settings=Usual(point.batch_size, point.record.hyperparameters),
        peer_settings=_commonest(near, curve),
        notes=known.notes,
    )


def _minutes(values: Floats, timing: Timing, grid: Grid) -> Floats:
    evals = np.round((values - grid.round_up(0)) / grid.step) + 1
    training = values / timing.rate
    return np.asarray(
        (np.maximum(training + timing.fixed_seconds, training / 2) + evals * (timing.eval_seconds or 0)) / 60
    )


def _commonest(near: Sequence[Peer], curve: Curve) -> Usual | None:
    """One real configuration of the nearest batch size: the commonest value of each key need not go with the others."""
    nearest = [
        curve.benchmark.hyperparameters_in(peer.settings) for peer in near if peer.batch_size == near[0].batch_size
    ]
    keys = list(map(configuration, nearest))
    return Usual(near[0].batch_size, nearest[keys.index(most_common(keys) or ())]) if near else None


def best_of(options: Sequence[Option]) -> Option | None:
    """One that no RCP covers cannot pass, however fast it is."""
    covered = [option for option in options if option.match != "above"]
    return min(covered, key=lambda option: option.expected_score_minutes, default=None)


def cannot_be_told_apart(first: Option, second: Option) -> bool:
    """Whether the interval of the difference between their scores holds 0."""
    reach = math.hypot(*((each.score_interval[1] - each.score_interval[0]) / 2 for each in (first, second)))
    return abs(first.expected_score_minutes - second.expected_score_minutes) <= reach


def with_gain(option: Option, best: Option | None) -> Option:
    if option.match != "above" or best is None:
        return option
    return replace(option, gain_percent=100 * (1 - option.expected_score_minutes / best.expected_score_minutes))
