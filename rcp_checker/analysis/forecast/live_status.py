"""Where a group of runs stands while its jobs are going. docs/reference/json.md describes each field."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from rcp_checker.analysis.forecast.groups import JudgedGroup
from rcp_checker.analysis.forecast.pace import Pace
from rcp_checker.analysis.forecast.set_forecast import Prediction, RunForecast, SetForecast, forecast_set
from rcp_checker.analysis.peers.leads import top_leads
from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.words import figure, listed
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.evidence import ChanceBasis, Lead, Withheld
from rcp_checker.judging.positions import constant_position, without_values
from rcp_checker.judging.result import Result, result_of
from rcp_checker.judging.verdict import NEWER, Basis, Status
from rcp_checker.mllog.liveness import MINUTE_MS
from rcp_checker.mllog.loss_of import loss_of
from rcp_checker.mllog.run import Run, State
from rcp_checker.reference.peers import Peers
from rcp_checker.submission.experiment import Experiment

LIKELY = 0.5
"""A set is likely to pass if its chance is at least this."""
STOP_BELOW = 20.0
"""The chance to pass, in percent, under which a set raises the alarm and is given up."""


@json_keys("file state position quality value minutes pace predicted minutes_left eval_position last_event_ms")
@dataclass(frozen=True, kw_only=True)
class RunStatus:
    file: str
    state: State
    position: float | None
    """How far it has trained, by any event that tells."""
    quality: float | None
    value: float | None
    minutes: float | None
    pace: Pace | None = None
    predicted: Prediction | None = None
    minutes_left: float | None = None
    eval_position: float | None = None
    """The position of the eval that gave `quality`."""
    last_event_ms: float | None = None

    @property
    def live(self) -> bool:
        return self.state in ("starting", "running")


@json_keys(
    "benchmark ruleset batch_size unit required_runs settings status rank mean min_mean chance_to_pass chance_basis",
    "expected_score_minutes score_interval withheld peer_runs too_fast leads findings runs machine",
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
    judged: JudgedGroup = field(repr=False, compare=False)
    rank: int = 1
    """Its place among the groups of its benchmark and machine."""
    unlikely: bool = False
    """Whether the chance that its own runs give it is under --stop-below. The alarm and the gate both go by this."""
    too_fast: bool = False
    """Whether it has failed the RCP test, or is unlikely to pass because of that test."""
    chance_basis: ChanceBasis | None = None
    withheld: tuple[Withheld, ...] = ()

    @property
    def mean(self) -> float | None:
        """The mean of the runs that have ended."""
        return self.result.mean

    @property
    def machine(self) -> dict[str, Any]:
        """What the logs say of the machine."""
        return self.experiment.machine.values

    @property
    def experiment(self) -> Experiment:
        """Its `jobs` are in the order of `runs`."""
        return self.judged.experiment

    @property
    def assessment(self) -> Assessment:
        """This is of the runs that count."""
        return self.judged.assessment

    @property
    def jobs_that_trained(self) -> int:
        """How many of its jobs are no dead launches."""
        return len(self.experiment.runs)


def live_status(judged: JudgedGroup, peers: Peers, planned: int | None = None, stop_below: float = STOP_BELOW) -> Group:
    assessment, result = judged.assessment, result_of(judged.assessment)
    group = Group(
        benchmark=result.benchmark,
        ruleset=result.ruleset,
        batch_size=judged.experiment.usual_batch_size,
        unit=result.unit,
        required_runs=result.required_runs,
        settings=result.settings,
        status=judged.submitted.status,
        findings=(*judged.findings, *_diverged(judged.experiment.live)),
        runs=_without_false_values(map(_so_far, judged.experiment.jobs), result),
        reason=judged.reason,
        result=result,
        judged=judged,
    )
    if assessment.basis:
        forecast = forecast_set(assessment, assessment.basis, peers, planned)
        group = _with_alarm(_with_forecast(group, forecast, assessment.basis, peers), forecast, peers, stop_below)
    ended = len(assessment.runs) >= (planned or group.required_runs or 0) and group.status != "incomplete"
    if ended and (minutes := judged.submitted.score_minutes) is not None:
        return replace(group, expected_score_minutes=minutes, score_interval=(minutes, minutes))
    return group


def _so_far(run: Run) -> RunStatus:
    timeline = run.timeline
    last = run.final_eval or max(run.evals, key=lambda each: each.position, default=None)
    eval_position = last.position if last and constant_position(run.evals) is None else None
    by_loss = run.loss.latest[-1].position if run.loss and run.loss.latest else None
    positions = (eval_position, None if run.converged else timeline.position or by_loss)
    elapsed = (timeline.last_ms - timeline.start_ms) / MINUTE_MS if timeline.last_ms and timeline.start_ms else None
    return RunStatus(
        file=run.file,
        state=run.state,
        position=max((each for each in positions if each is not None), default=None),
        quality=last.qualities[0] if last else None,
        value=run.value if run.converged else None,
        minutes=run.minutes if timeline.stop_ms else elapsed,
        eval_position=eval_position,
        last_event_ms=timeline.last_ms or timeline.stop_ms,
    )


def _without_false_values(runs: Iterable[RunStatus], result: Result) -> tuple[RunStatus, ...]:
    """Where every eval logs the same position, that position tells neither where a run is nor where it ended."""
    files = {run.file for run in without_values(result)}
    return tuple(
        replace(run, position=None, eval_position=None, value=None) if run.file in files else run for run in runs
    )


def _with_forecast(group: Group, forecast: SetForecast, basis: Basis, peers: Peers) -> Group:
    return replace(
        group,
        min_mean=basis.limit.min_mean if basis.limit else None,
        chance_to_pass=forecast.chance_to_pass,
        chance_basis=forecast.chance_basis,
        expected_score_minutes=forecast.score_minutes,
        score_interval=forecast.score_interval,
        withheld=forecast.withheld,
        peer_runs=forecast.peer_runs,
        runs=tuple(_with_ending(each, forecast.runs.get(each.file)) for each in group.runs),
        findings=(*group.findings, *_stalled(forecast), *_missing_rcp(basis), *_no_peers(forecast, basis, peers)),
    )


def _with_ending(run: RunStatus, forecast: RunForecast | None) -> RunStatus:
    if forecast is None:
        return run
    left = None if forecast.minutes is None else max(0.0, forecast.minutes - (run.minutes or 0))
    return replace(run, pace=forecast.pace, predicted=forecast.predicted, minutes_left=left)


def _with_alarm(group: Group, forecast: SetForecast, peers: Peers, stop_below: float) -> Group:
    """Neither a pace nor the mean so far raises it: of runs that go at the same time, the fast ones finish first."""
    chance = forecast.chance_to_pass if forecast.chance_basis == "runs" else None
    unlikely = chance is not None and 100 * chance < stop_below
    too_fast = group.status == "fail" or (group.status != "pass" and unlikely and forecast.fails_by_speed)
    leads = top_leads(group.assessment, peers) if too_fast else ()
    return replace(group, unlikely=unlikely, too_fast=too_fast, leads=leads)


def _diverged(live: Iterable[Run]) -> Iterator[Finding]:
    for run in live:
        loss = loss_of(run)
        if reading := loss.nan or loss.diverged:
            what = "has been NaN or infinite since" if loss.nan else f"has risen to {reading.loss:.3g} at"
            message = (
                f"The training loss {what} {figure(reading.position)} samples, so this run may never converge. It "
                "still counts. If it stays so, stop the whole experiment and find the cause."
            )
            yield Finding.of("diverged", message, run.file, reading.line)


def _stalled(forecast: SetForecast) -> Iterator[Finding]:
    if files := [file for file, run in forecast.runs.items() if run.stalled]:
        message = (
            f"Peers reach the same quality in less than half the training: {listed(files)}. The forecast counts such a "
            "run as one that will not converge. If it stays so, stop the experiment and find the cause."
        )
        yield Finding.of("stalled", message, files[0])


def _missing_rcp(basis: Basis) -> Iterator[Finding]:
    size = figure(basis.batch_size)
    if basis.limit is None:
        largest = basis.curve.points[-1].batch_size
        message = f"There is no RCP at batch size {size}: the largest is at {largest:,}, so no result here can pass."
        yield Finding.of("missing-rcp", f"{message} {NEWER}")
    elif basis.limit.match == "below":
        message = f"There is no RCP at or below batch size {size}, so the limit of the smallest in use applies."
        yield Finding.of("missing-rcp", message, severity="note")


def _no_peers(forecast: SetForecast, basis: Basis, peers: Peers) -> Iterator[Finding]:
    if forecast.runs and not forecast.peer_runs and not any(run.pace for run in forecast.runs.values()):
        message = (
            f"No peers in {peers.source} have curves near batch size {figure(basis.batch_size)}, so no run has a pace, "
            "and predictions rest on the reference's values. --peers takes earlier runs of your own."
        )
        yield Finding.of("no-peers", message)
