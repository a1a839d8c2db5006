"""What a submission at one batch size and speed would score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from rcp_checker.analysis.forecast import suggested_settings
from rcp_checker.analysis.forecast.pace import grid_at, model_at, rcp_test_at, reference_model
from rcp_checker.analysis.forecast.reference_risk import expected_grid, forecast
from rcp_checker.analysis.forecast.set_forecast import risk_of_reference
from rcp_checker.analysis.forecast.simulation import LEAST_SPEED_SPREAD, Draws, simulate
from rcp_checker.analysis.forecast.suggested_settings import Usual
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.structs import replace
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.mllog.run import Live, Run
from rcp_checker.mllog.timing import Timing
from rcp_checker.reference.curve import Curve, Match
from rcp_checker.reference.peers import Peers
from rcp_checker.reference.schedule import EvalSchedule
from rcp_checker.stats import sampling
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.risk import RcpTest
from rcp_checker.stats.sampling import Floats, olympic_means, speed_noise

LIKELY_TO_FAIL = 0.5
OTHER_IMPLEMENTATION = 0.05
"""The stdev of a submitter's convergence about the reference's, as a share. It is fitted to the results of v5.1."""
OFTEN_SCALED = 0.25


class Candidate(NamedTuple):
    """A batch size that the user considers, with the speed there and any pilot runs."""

    batch_size: float
    timing: Timing
    pilots: tuple[Run, ...] = ()


@json_keys(
    "batch_size throughput eval_seconds match rcp_batch_sizes min_mean schedule basis peer_results pilot_runs",
    "expected_value expected_scaling_factor expected_score_minutes score_interval fail_probability cluster_minutes",
    "extra_minutes extra_percent gain_percent broken_rule reference_settings peer_settings required_settings notes",
    "scaling_factor_interval",
)
@dataclass(frozen=True, kw_only=True)
class BatchSizeOption:
    """docs/reference/json.md describes each field."""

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
    scaling_factor_interval: tuple[float, float]
    expected_score_minutes: float
    score_interval: tuple[float, float]
    fail_probability: float | None
    cluster_minutes: float
    reference_settings: Usual
    peer_settings: Usual | None
    gain_percent: float | None = None
    notes: tuple[str, ...] = ()
    pilot_runs: int = 0
    extra_minutes: float | None = None
    extra_percent: float | None = None
    broken_rule: str | None = None
    required_settings: dict[str, Any] = field(default_factory=dict, hash=False)

    @property
    def can_be_submitted(self) -> bool:
        return self.match != "above" and self.broken_rule is None

    @property
    def likely_to_fail(self) -> bool:
        return (self.fail_probability or 0) > LIKELY_TO_FAIL


class _Simulated(NamedTuple):
    """Simulated submissions, and how many peers and pilots they rest on."""

    values: Floats
    peer_results: int = 0
    pilot_runs: int = 0


def option_for(
    candidate: Candidate, curve: Curve, rules: SettingRules, peers: Peers, interval: float | None = None
) -> BatchSizeOption:
    batch_size, timing = candidate.batch_size, candidate.timing
    grid, test = grid_at(curve, batch_size, interval), rcp_test_at(curve, batch_size)
    known = forecast(curve, batch_size, expected_grid(curve, batch_size, interval))
    drawn = _like_pilots(candidate, curve, peers, grid) or _like_reference(batch_size, curve, grid)
    means, minutes = olympic_means(drawn.values, test.trim), _minutes(drawn.values, timing, grid)
    ending = Draws(drawn.values, minutes * speed_noise(LEAST_SPEED_SPREAD, minutes.shape), test).ending
    assert ending.score_interval is not None
    risk = 1 - ending.chance_to_pass if drawn.pilot_runs else risk_of_reference(curve, batch_size, grid)
    samples = curve.benchmark.samples_in_a_unit(batch_size)
    of_peers = suggested_settings.of_peers(rules, batch_size, peers.within_reach(curve.benchmark, batch_size))
    of_reference = suggested_settings.of_reference(rules, batch_size, curve.nearest(batch_size))
    required = rules.required(batch_size, (of_peers or of_reference).settings)
    return BatchSizeOption(
        batch_size=batch_size,
        throughput=timing.rate * samples if samples else None,
        eval_seconds=timing.eval_seconds,
        match=known.match,
        rcp_batch_sizes=known.rcp_batch_sizes,
        min_mean=known.min_mean,
        schedule=EvalSchedule(interval, interval) if interval else known.schedule,
        basis="peers" if drawn.peer_results else "reference",
        peer_results=drawn.peer_results,
        pilot_runs=drawn.pilot_runs,
        expected_value=ending.mean,
        expected_scaling_factor=ending.scaling_factor,
        scaling_factor_interval=_factor_interval(means, test),
        expected_score_minutes=_likeliest_score(means, minutes, test),
        score_interval=ending.score_interval,
        fail_probability=None if known.min_mean is None else risk,
        cluster_minutes=float(minutes.sum(axis=1).mean()),
        broken_rule=rules.batch_size_problem(batch_size),
        reference_settings=of_reference,
        peer_settings=of_peers,
        required_settings={key: value for key, value in required.items() if value is not None},
        notes=known.notes,
    )


def _like_reference(batch_size: float, curve: Curve, grid: Grid) -> _Simulated:
    """Peers would add nothing here: in the replay they miss a result's score by more than the RCP's mean does."""
    between = max(OTHER_IMPLEMENTATION, curve.benchmark.spread_between_results)
    return _Simulated(simulate((), reference_model(curve, batch_size, grid, between)).values)


def _like_pilots(candidate: Candidate, curve: Curve, peers: Peers, grid: Grid) -> _Simulated | None:
    """New runs of the pilots' kind. None if the pilots show nothing of where they converge.

    A pilot is often stopped early on purpose, so one that has not converged counts as a run that is still going.
    """
    batch_size = candidate.batch_size
    pilots = [run if run.converged else replace(run, outcome=Live("running")) for run in candidate.pilots if run.evals]
    if not pilots:
        return None
    model = model_at(curve, batch_size, peers, grid)
    draws = simulate(pilots, model, planned=len(pilots) + model.test.runs)
    telling = int(np.isfinite(draws.values[0, : len(pilots)]).sum())
    if not (telling and (any(draws.estimates) or any(run.converged for run in pilots))):
        return None
    peer_results = sum(bool(peer.curves) for peer in peers.near(curve.benchmark, batch_size)) if model.curves else 0
    return _Simulated(draws.values[:, len(pilots) :], peer_results, telling)


def _minutes(values: Floats, timing: Timing, grid: Grid) -> Floats:
    evals = np.round((values - grid.round_up(0)) / grid.step) + 1
    training = values / timing.rate
    return np.asarray(
        (np.maximum(training + timing.fixed_seconds, training / 2) + evals * (timing.eval_seconds or 0)) / 60
    )


def _likeliest_score(means: Floats, minutes: Floats, test: RcpTest) -> float:
    """All submissions that need no more than the RCP's mean are scaled up to it, so they share one score."""
    scores, scaled = olympic_means(minutes, test.trim) * test.factors(means), means <= test.rcp_mean
    return float(np.median(scores[scaled] if scaled.mean() >= OFTEN_SCALED else scores))


def _factor_interval(means: Floats, test: RcpTest) -> tuple[float, float]:
    """A submission that fails gets no factor, so the limit bounds it."""
    return sampling.interval(test.factors(np.maximum(means, test.limit)))


def best_of(options: Sequence[BatchSizeOption]) -> BatchSizeOption | None:
    """The lowest score among the options that can be submitted. One that is likely to fail comes after all others."""
    allowed = [option for option in options if option.can_be_submitted]
    return min(allowed, key=lambda option: (option.likely_to_fail, option.expected_score_minutes), default=None)


def is_tied(option: BatchSizeOption, best: BatchSizeOption) -> bool:
    """Whether this option would do as well, because the interval of the difference between the scores holds 0."""
    if option is best or not option.can_be_submitted or option.likely_to_fail != best.likely_to_fail:
        return False
    reach = math.hypot(*((each.score_interval[1] - each.score_interval[0]) / 2 for each in (option, best)))
    return abs(option.expected_score_minutes - best.expected_score_minutes) <= reach


def against_best(option: BatchSizeOption, best: BatchSizeOption) -> BatchSizeOption:
    extra = option.expected_score_minutes - best.expected_score_minutes
    percent = 100 * extra / best.expected_score_minutes
    gain = -percent if option.match == "above" else None
    return replace(option, extra_minutes=extra, extra_percent=percent, gain_percent=gain)
