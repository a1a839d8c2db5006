"""One side of a comparison: its results, each with its runs' measurements in start order."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rcp_checker.analysis.forecast.pace import rcp_test_at
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.base.words import figure, listed
from rcp_checker.judging.audits.runs import duplicate_runs
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.verdict import Basis, Provisional, Status
from rcp_checker.mllog.log import BATCH_SIZE, BENCHMARK
from rcp_checker.mllog.machine import Machine, differing_keys, distinctions
from rcp_checker.mllog.run import Run
from rcp_checker.stats.risk import needed_value
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.settings import diff_settings, usual_settings

Better = Literal["higher", "lower"]


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    better: Better


CONVERGENCE, TIME, THROUGHPUT = "samples_to_converge", "time_to_train", "throughput"


@json_keys("status reason ruleset ruleset_assumed")
@dataclass(frozen=True)
class RcpVerdict:
    """What `rcp-check` says of one side."""

    status: Status
    reason: str
    ruleset: str | None
    ruleset_assumed: bool
    can_pass: bool = True
    """This is False for an incomplete set that will be rejected, however its remaining runs end."""
    is_under_limit: bool = False
    """Whether the mean so far of an incomplete set is under the limit."""

    @property
    def rejected(self) -> bool:
        """Whether these runs could not be submitted, however fast they are."""
        return self.status in ("fail", "missing-rcp", "invalid") or not self.can_pass


@dataclass
class Side:
    """One result on one side of a comparison. With a `fault` it has no measurements."""

    path: str
    relative: str
    """Its path below the one that the user named."""
    benchmark: str | None
    system: str | None
    batch_size: float | None = None
    values: dict[Metric, list[float]] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    hyperparameters: dict[str, Any] = field(default_factory=dict)
    machine: Machine = field(default_factory=Machine)
    of_jobs: bool = False
    """Whether its runs were gathered from a folder for each job."""
    group: str | None = None
    """What tells it from the other results with the same path, if there are any."""
    ordered: bool = False
    """Whether start times gave the order of the values."""
    unreliable: bool = False
    """Whether a larger share of its runs failed to converge than the rules allow."""
    notes: list[str] = field(default_factory=list)
    fault: Finding | None = None
    rcp_verdict: RcpVerdict | None = None
    """This is None where another metric than training is compared."""
    runs: Sequence[Run] = ()

    @property
    def name(self) -> str:
        return f"{self.path} ({self.group})" if self.group else self.path


def unmeasured(experiment: Experiment, path: str, root: str) -> Side:
    ordered = all(run.timeline.began_ms is not None for run in experiment.runs)
    relative = os.path.relpath(path, root)
    side = Side(path, relative, experiment.name, experiment.package.system, ordered=ordered, fault=experiment.fault)
    side.settings = usual_settings(experiment.runs, experiment.benchmark) if experiment.name else {}
    side.hyperparameters = experiment.benchmark.hyperparameters_in(side.settings) if experiment.benchmark else {}
    side.batch_size, side.of_jobs = experiment.usual_batch_size, experiment.in_scratch
    side.machine = experiment.machine
    if dead := [run.file for run in experiment.dead_launches]:
        side.notes.append(f"These launches are left out, as they ended before their run_start: {listed(dead)}.")
    return side


def name_groups(sides: Sequence[Side]) -> None:
    """The jobs below one folder can make several results, which their path then does not tell apart."""

    def stated(side: Side) -> dict[str, Any]:
        return {"benchmark": side.benchmark, BATCH_SIZE: side.batch_size} | side.settings

    for alike in grouped(sides, lambda side: side.path).values():
        keys = diff_settings(alike, stated, absence_counts=True)
        machines = [side.machine for side in alike]
        own_keys = [key for key in keys if key not in differing_keys(machines)]
        for side, machine in zip(alike, distinctions(machines), strict=True):
            settings = listed((f"{key} {stated(side).get(key, 'not logged')}" for key in own_keys), 4)
            side.group = ", ".join(filter(None, (machine, settings))) or None


def _in_order(side: Side, experiment: Experiment) -> Sequence[Run]:
    return sorted(experiment.runs, key=lambda run: run.timeline.began_ms or 0) if side.ordered else experiment.runs


def measure_event(side: Side, experiment: Experiment, metric: Metric, values: Mapping[str, float | None]) -> None:
    files = [run.file for run in _in_order(side, experiment)]
    if found := [value for file in files if (value := values[file]) is not None]:
        side.values[metric] = found
    if missing := [file for file in files if values[file] is None]:
        side.notes.append(f"These logs are left out, as they have no {metric.name}: {listed(missing)}.")


def measure_training(side: Side, experiment: Experiment, judge: Judge) -> None:
    """Raises InputError where there is nothing to measure."""
    runs = _in_order(side, experiment)
    experiment = experiment.only([run.file for run in runs])
    if side.benchmark is None:
        message = f"No {BENCHMARK} is logged. To compare other logs, give --metric and --better."
        raise InputError("missing-key", message, runs[0].file)
    benchmark = judge.catalog.benchmark(experiment.one_benchmark(), experiment.ruleset)
    side.batch_size, side.runs = experiment.one_batch_size(), runs
    if experiment.faults:
        raise InputError.about(experiment.faults[0])
    converged = [run for run in runs if run.converged]
    timed = [(run.value, run.minutes) for run in converged if run.minutes]
    if not converged:
        yet = "has converged yet" if experiment.live else "converged"
        raise InputError("too-few-converged", f"No run {yet}, so there is nothing to compare.")
    side.rcp_verdict = _rcp_verdict(experiment, judge)
    if experiment.live:
        side.notes.append(
            f"These runs are left out, as they are still going: {listed(run.file for run in experiment.live)}. The "
            "fast runs finish first, so this side may look better than it will in the end."
        )
    ended = [run for run in runs if not run.live]
    if left_out := [run.file for run in ended if not (run.converged and (run.minutes or not timed))]:
        side.notes.append(f"These runs are left out, as they did not converge or have no time: {listed(left_out)}.")
    if late := [run for run in converged if experiment.policy and experiment.policy.earlier_success(run)]:
        side.notes.append(
            f"{len(late)} of {len(runs)} runs trained on past the target, and count to their end, which overstates "
            "their figures. `rcp-tool author --pilot` reads such logs at the target."
        )
    failed = sum(not run.converged for run in ended)
    if failed > benchmark.trim * max(1, len(runs) / benchmark.runs):
        side.unreliable = True
        side.notes.append(
            f"{failed} of {len(runs)} runs did not converge, more than the rules allow. That counts as converging "
            "worse than a side whose runs did, whatever the figures of the rest."
        )
    side.notes += [finding.message for finding in duplicate_runs(experiment, benchmark)]
    side.values = {
        Metric(CONVERGENCE, benchmark.unit, "lower"): [value for value, _ in timed] or [r.value for r in converged]
    }
    if not timed:
        side.notes.append("No run has a time, so only convergence is compared.")
        return
    side.values |= {
        Metric(TIME, "minutes", "lower"): [minutes for _, minutes in timed],
        Metric(THROUGHPUT, f"{benchmark.unit}/s", "higher"): [value / (60 * minutes) for value, minutes in timed],
    }


def _rcp_verdict(experiment: Experiment, judge: Judge) -> RcpVerdict:
    assessment = judge(experiment)
    verdict = assessment.verdict
    reason, can_pass = verdict.reason, not isinstance(verdict, Provisional) or _can_pass(assessment.runs, verdict.basis)
    is_under = False
    if isinstance(verdict, Provisional) and (limit := verdict.basis.limit) and not limit.passes(verdict.mean):
        reason += f" The mean so far, {figure(verdict.mean)}, is below the limit of {figure(limit.min_mean)}."
        is_under = True
    if isinstance(verdict, Provisional) and not can_pass:
        reason += (
            " No further run can lift it to the limit." if verdict.basis.limit else " No RCP covers its batch size."
        )
    return RcpVerdict(verdict.status, reason, experiment.ruleset, experiment.ruleset_assumed, can_pass, is_under)


def _can_pass(runs: Sequence[Run], basis: Basis) -> bool:
    if basis.limit is None:
        return False
    test = rcp_test_at(basis.curve, basis.batch_size)
    ended = [run.value for run in runs if not run.live]
    return math.isfinite(needed_value(ended, replace(test, runs=max(test.runs, len(runs)))))


def metric_label(name: str) -> str:
    """Our own metrics in words. A user's event keeps its key."""
    return name.replace("_", " ") if name in (CONVERGENCE, TIME) else name
