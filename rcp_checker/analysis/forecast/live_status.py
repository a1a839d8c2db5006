"""Where a group of runs stands while its jobs are going. docs/json.md describes each field."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from rcp_checker.analysis.forecast.groups import JudgedGroup
from rcp_checker.analysis.forecast.pace import Model, Pace, grid_at, is_stalled, model_at, pace_of, rcp_test_at
from rcp_checker.analysis.forecast.simulation import Draws, simulate
from rcp_checker.analysis.peers.leads import top_leads
from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.words import figure, listed
from rcp_checker.judging.evidence import Lead
from rcp_checker.judging.judgement import Judgement
from rcp_checker.judging.result import Result, result_of
from rcp_checker.judging.verdict import NEWER, Basis, Status
from rcp_checker.mllog.run import Run, State
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.peers import Peers
from rcp_checker.stats.grid import Grid


@json_keys("value low high")
@dataclass(frozen=True)
class Prediction:
    value: float
    low: float
    high: float


@json_keys("file state position quality value minutes pace predicted minutes_left")
@dataclass(frozen=True, kw_only=True)
class RunStatus:
    file: str
    state: State
    position: float | None
    quality: float | None
    value: float | None
    minutes: float | None
    pace: Pace | None = None
    predicted: Prediction | None = None
    minutes_left: float | None = None


@json_keys(
    "benchmark ruleset batch_size unit required_runs settings status min_mean chance_to_pass",
    "expected_score_minutes score_interval peer_runs leads findings runs",
)
@dataclass(frozen=True, kw_only=True)
class Group:
    benchmark: str | None
    ruleset: str | None
    batch_size: float | None
    unit: str | None
    required_runs: int | None
    settings: dict[str, Any]
    status: Status
    min_mean: float | None = None
    chance_to_pass: float | None = None
    expected_score_minutes: float | None = None
    score_interval: tuple[float, float] | None = None
    peer_runs: int = 0
    leads: tuple[Lead, ...] = ()
    findings: tuple[Finding, ...]
    runs: tuple[RunStatus, ...]
    reason: str = field(repr=False)
    result: Result = field(repr=False, compare=False)
    """This is the check of the runs that count, which dead launches do not."""


def live_status(judged: JudgedGroup, peers: Peers) -> Group:
    judgement, result = judged.judgement, result_of(judged.judgement)
    group = Group(
        benchmark=result.benchmark,
        ruleset=result.ruleset,
        batch_size=judged.experiment.usual_batch_size,
        unit=result.unit,
        required_runs=result.required_runs,
        settings=result.settings,
        status=judged.status,
        findings=judged.findings,
        runs=tuple(map(_so_far, judged.experiment.runs)),
        reason=judged.reason,
        result=result,
    )
    return _with_forecast(group, judgement, judgement.basis, peers) if judgement.basis else group


def _so_far(run: Run) -> RunStatus:
    last = run.final_eval or max(run.evals, key=lambda each: each.position, default=None)
    elapsed = (
        (run.timeline.last_ms - run.timeline.start_ms) / 60_000
        if run.timeline.last_ms and run.timeline.start_ms
        else None
    )
    return RunStatus(
        file=run.file,
        state=run.state,
        position=last.position if last else None,
        quality=last.qualities[0] if last else None,
        value=run.value if run.converged else None,
        minutes=run.minutes if run.timeline.stop_ms else elapsed,
    )


def _with_forecast(group: Group, judgement: Judgement, basis: Basis, peers: Peers) -> Group:
    curve, batch_size = basis.curve, basis.batch_size
    limit, runs = basis.limit, sorted(judgement.runs, key=lambda run: run.start_order)
    min_mean, grid = limit.min_mean if limit else None, grid_at(curve, batch_size, logged=basis.grid)
    model = model_at(curve, batch_size, peers, grid)
    draws = simulate(runs, curve.benchmark, model, grid, rcp_test_at(curve, batch_size))
    live = {run.file: column for column, run in enumerate(runs) if run.live}
    statuses = tuple(
        _predicted(each, live[each.file], draws, model, grid, min_mean) if each.file in live else each
        for each in group.runs
    )
    too_fast = group.status == "fail" or any(each.pace == "ahead" for each in statuses)
    return replace(
        group,
        min_mean=min_mean,
        chance_to_pass=draws.forecast.chance_to_pass if limit else None,
        expected_score_minutes=draws.forecast.score_minutes,
        score_interval=draws.forecast.score_interval,
        peer_runs=len(model.curves.traces) if model.curves else 0,
        leads=top_leads(judgement, peers) if too_fast else (),
        runs=statuses,
        findings=(*group.findings, *_stalled(statuses), *_lacks(curve, batch_size, model, peers.source, bool(live))),
    )


def _predicted(run: RunStatus, column: int, draws: Draws, model: Model, grid: Grid, limit: float | None) -> RunStatus:
    value, low, high = draws.run_values[column]
    if not math.isfinite(value):
        return replace(run, pace="behind" if is_stalled(draws.estimates[column]) else None)
    left = None if draws.run_minutes is None else max(0.0, draws.run_minutes[column] - (run.minutes or 0))
    pace = pace_of(draws.estimates[column], run.position or 0, model, grid, limit)
    return replace(run, pace=pace, predicted=Prediction(value, low, high), minutes_left=left)


def _stalled(runs: tuple[RunStatus, ...]) -> Iterator[Finding]:
    if files := [run.file for run in runs if run.pace == "behind" and not run.predicted]:
        message = (
            f"Peers reach the same quality in less than half the training: {listed(files)}. The forecast counts such a "
            "run as one that will not converge. If it stays so, stop the experiment and find the cause."
        )
        yield Finding.of("stalled", message, files[0])


def _lacks(curve: Curve, batch_size: float, model: Model, source: str, live: bool) -> Iterator[Finding]:
    size, limit = figure(batch_size), curve.limit_at(batch_size)
    if limit is None:
        largest = curve.points[-1].batch_size
        message = (
            f"There is no RCP at batch size {size}: the largest is at {largest:,}, so no result here can pass. {NEWER}"
        )
        yield Finding.of("missing-rcp", message)
    elif limit.match == "below":
        message = f"There is no RCP at or below batch size {size}, so the limit of the smallest in use applies."
        yield Finding.of("missing-rcp", message, severity="note")
    if model.curves is None and live:
        message = (
            f"No peers in {source} have curves near batch size {size}, so no run has a pace, and predictions rest on "
            "the reference's values. --peers takes earlier runs of your own."
        )
        yield Finding.of("no-peers", message)
