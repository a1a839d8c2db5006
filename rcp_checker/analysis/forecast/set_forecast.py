"""All that is forecast for one set of runs, and what the forecast rests on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rcp_checker.analysis.forecast.pace import (
    Model,
    Pace,
    grid_at,
    is_stalled,
    model_at,
    pace_by_evals,
    pace_of,
    rcp_test_at,
    reference_population,
)
from rcp_checker.analysis.forecast.reference_risk import forecast
from rcp_checker.analysis.forecast.simulation import Draws, known_value, simulate
from rcp_checker.analysis.peers.loss import pace_by_loss
from rcp_checker.base.outcome import json_keys
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.evidence import ChanceBasis, Withheld
from rcp_checker.judging.verdict import Basis
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.peers import Peers
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.progress import PaceEstimate

EARLY_END = 1.645
"""One run in twenty converges this many stdevs before the usual value."""
NO_PACE = Withheld(
    "pace", "No run has a pace, because at this point the peers' own curves do not tell where they will end."
)


@json_keys("value low high")
@dataclass(frozen=True)
class Prediction:
    """The value at which a run is expected to converge, and its 90% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class RunForecast:
    """How one live run will end."""

    pace: Pace | None = None
    predicted: Prediction | None = None
    minutes: float | None = None
    """Its whole time to train, counted from its run_start."""
    stalled: bool = False
    """Whether it is so far behind that the forecast counts it as a run that will not converge."""


@dataclass(frozen=True, kw_only=True)
class SetForecast:
    chance_to_pass: float | None
    """It is None where no RCP covers the batch size."""
    chance_basis: ChanceBasis
    fails_by_speed: bool
    """Whether the set, if it fails, is likelier to converge too fast than to make no result."""
    score_minutes: float | None
    score_interval: tuple[float, float] | None
    peer_runs: int
    runs: Mapping[str, RunForecast] = field(hash=False)
    """The live runs, by their files."""
    withheld: tuple[Withheld, ...] = ()


def forecast_set(
    case: Case, basis: Basis, peers: Peers, planned: int | None = None, interval: float | None = None
) -> SetForecast:
    """`planned` is the number of runs that the set will have in the end, if that is more than a result needs."""
    curve, batch_size = basis.curve, basis.batch_size
    runs = sorted(case.runs, key=lambda run: run.start_order)
    grid = grid_at(curve, batch_size, interval, basis.grid)
    model = model_at(curve, batch_size, peers.near(curve.benchmark, batch_size), grid)
    paces = [_pace(run, basis, model, peers) if run.live else None for run in runs]
    draws = simulate(runs, curve.benchmark, model, grid, rcp_test_at(curve, batch_size), planned, paces)
    live = {run.file: _of_run(column, draws, model, grid) for column, run in enumerate(runs) if run.live}
    telling = any(each.pace for each in live.values()) or any(_is_near_its_end(run, basis, model) for run in runs)
    chance = None
    if basis.limit:
        chance = draws.forecast.chance_to_pass if telling else 1 - risk_of_reference(curve, batch_size, grid)
    return SetForecast(
        chance_to_pass=chance,
        chance_basis="runs" if telling else "reference",
        fails_by_speed=draws.forecast.chance_too_fast >= (1 - draws.forecast.chance_to_pass) / 2,
        score_minutes=draws.forecast.score_minutes,
        score_interval=draws.forecast.score_interval,
        peer_runs=len(model.curves.traces) if model.curves else 0,
        runs=live,
        withheld=(NO_PACE,) if model.curves and _lacks_a_pace(runs, live) else (),
    )


def _pace(run: Run, basis: Basis, model: Model, peers: Peers) -> PaceEstimate | None:
    """The evals decide where a run ends, so the training loss counts only until they give a pace."""
    by_evals = pace_by_evals(run, basis.curve.benchmark.eval_spec.targets[0], model)
    return by_evals or pace_by_loss(run, basis.curve, basis.batch_size, peers)


def _is_near_its_end(run: Run, basis: Basis, model: Model) -> bool:
    """Whether it has ended, or is so far on that it tells something by not having converged yet."""
    if known_value(run, basis.curve.benchmark.eval_spec) is not None:
        return True
    return _position(run) >= math.exp(model.population.centre - EARLY_END * model.population.within)


def risk_of_reference(curve: Curve, size: float, grid: Grid) -> float:
    """The chance of failing that `show` gives. It is drawn from a rougher model where the reference has no fit."""
    if (risk := forecast(curve, size, grid).fail_probability_averaged) is not None:
        return risk
    model = Model(reference_population(curve, size, grid), None, fault_chance=0)
    return 1 - simulate((), curve.benchmark, model, grid, rcp_test_at(curve, size)).forecast.chance_to_pass


def _lacks_a_pace(runs: Sequence[Run], live: Mapping[str, RunForecast]) -> bool:
    evaluated = [live[run.file] for run in runs if run.live and run.evals]
    return any(each.predicted for each in evaluated) and not any(each.pace for each in evaluated)


def _position(run: Run) -> float:
    return max((each.position for each in run.evals), default=0)


def _of_run(column: int, draws: Draws, model: Model, grid: Grid) -> RunForecast:
    value, low, high = draws.run_values[column]
    estimate = draws.estimates[column]
    if not math.isfinite(value):
        return RunForecast("behind", stalled=True) if is_stalled(estimate) else RunForecast()
    pace = pace_of(estimate, model, grid, draws.test.rcp_mean or math.inf) if estimate else None
    return RunForecast(pace, Prediction(value, low, high), draws.run_minutes[column] if draws.run_minutes else None)
