"""All that is forecast for one set of runs, with the figures that no replay supports left out."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from rcp_checker.analysis.forecast.pace import Model, Pace, grid_at, is_stalled, model_at, pace_of, rcp_test_at
from rcp_checker.analysis.forecast.simulation import Draws, simulate
from rcp_checker.base.outcome import json_keys
from rcp_checker.judging.evidence import ChanceBasis, Withheld
from rcp_checker.judging.judgement import Case
from rcp_checker.judging.verdict import Basis
from rcp_checker.mllog.run import Run
from rcp_checker.reference.peers import Peers
from rcp_checker.stats.grid import Grid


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
    chance_for_gate: float | None
    """The chance to pass, even where it is not shown. It is None where no RCP covers the batch size."""
    chance_to_pass: float | None
    chance_basis: ChanceBasis
    score_minutes: float | None
    score_interval: tuple[float, float] | None
    peer_runs: int
    runs: Mapping[str, RunForecast] = field(hash=False)
    """The live runs, by their files."""
    withheld: tuple[Withheld, ...] = ()


def forecast_set(case: Case, basis: Basis, peers: Peers, planned: int | None = None) -> SetForecast:
    """`planned` is the number of runs that the set will have in the end, if that is more than a result needs."""
    curve, batch_size = basis.curve, basis.batch_size
    runs = sorted(case.runs, key=lambda run: run.start_order)
    grid = grid_at(curve, batch_size, logged=basis.grid)
    model = model_at(curve, batch_size, peers, grid)
    draws = simulate(runs, curve.benchmark, model, grid, rcp_test_at(curve, batch_size), planned)
    chance = draws.forecast.chance_to_pass if basis.limit else None
    has_evidence = any(draws.estimates) or not all(run.live for run in runs)
    return SetForecast(
        chance_for_gate=chance,
        chance_to_pass=chance,
        chance_basis="runs" if has_evidence else "reference",
        score_minutes=draws.forecast.score_minutes,
        score_interval=draws.forecast.score_interval,
        peer_runs=len(model.curves.traces) if model.curves else 0,
        runs={run.file: _of_run(run, column, draws, model, grid) for column, run in enumerate(runs) if run.live},
    )


def _of_run(run: Run, column: int, draws: Draws, model: Model, grid: Grid) -> RunForecast:
    value, low, high = draws.run_values[column]
    estimate = draws.estimates[column]
    if not math.isfinite(value):
        return RunForecast("behind", stalled=True) if is_stalled(estimate) else RunForecast()
    position = max((each.position for each in run.evals), default=0)
    pace = pace_of(estimate, position, model, grid, draws.test.limit if math.isfinite(draws.test.limit) else None)
    return RunForecast(pace, Prediction(value, low, high), draws.run_minutes[column] if draws.run_minutes else None)
