"""All that is forecast for one set of runs, and what the forecast rests on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from rcp_checker.analysis.forecast.pace import Model, Pace, grid_at, is_stalled, model_at, pace_of, reference_model
from rcp_checker.analysis.forecast.reference_risk import forecast
from rcp_checker.analysis.forecast.simulation import Draws, known_value, simulate
from rcp_checker.base.outcome import json_keys
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.evidence import ChanceBasis, Withheld
from rcp_checker.judging.verdict import Basis
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.peers import Peers
from rcp_checker.stats.grid import Grid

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
    model = model_at(curve, batch_size, peers, grid)
    draws = simulate(runs, model, planned)
    live = {run.file: _of_run(column, draws, model) for column, run in enumerate(runs) if run.live}
    telling = any(each.pace for each in live.values()) or any(_is_near_its_end(run, model) for run in runs)
    chance = None
    if basis.limit:
        chance = draws.ending.chance_to_pass if telling else 1 - risk_of_reference(curve, batch_size, grid)
    return SetForecast(
        chance_to_pass=chance,
        chance_basis="runs" if telling else "reference",
        fails_by_speed=draws.ending.chance_too_fast >= (1 - draws.ending.chance_to_pass) / 2,
        score_minutes=draws.ending.score_minutes,
        score_interval=draws.ending.score_interval,
        peer_runs=len(model.curves.traces) if model.curves else 0,
        runs=live,
        withheld=(NO_PACE,) if model.curves and _lacks_a_pace(runs, live) else (),
    )


def _is_near_its_end(run: Run, model: Model) -> bool:
    """Whether it has ended, or is so far on that it tells something by not having converged yet."""
    if known_value(run, model.curve.benchmark.eval_spec) is not None:
        return True
    earliest = math.exp(model.population.centre - EARLY_END * model.population.within)
    return any(each.position >= earliest for each in run.evals)


def risk_of_reference(curve: Curve, size: float, grid: Grid) -> float:
    """The chance of failing that `show` gives. It is drawn from a rougher model where the reference has no fit."""
    if (risk := forecast(curve, size, grid).fail_probability_averaged) is not None:
        return risk
    return 1 - simulate((), reference_model(curve, size, grid)).ending.chance_to_pass


def _lacks_a_pace(runs: Sequence[Run], live: Mapping[str, RunForecast]) -> bool:
    evaluated = [live[run.file] for run in runs if run.live and run.evals]
    return any(each.predicted for each in evaluated) and not any(each.pace for each in evaluated)


def _of_run(column: int, draws: Draws, model: Model) -> RunForecast:
    value, low, high = draws.run_values[column]
    estimate = draws.estimates[column]
    if not math.isfinite(value):
        return RunForecast("behind", stalled=True) if is_stalled(estimate) else RunForecast()
    pace = pace_of(estimate, model) if estimate else None
    return RunForecast(pace, Prediction(value, low, high), draws.run_minutes[column] if draws.run_minutes else None)
