"""One side of a comparison: its results, each with its runs' measurements in start order."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from rcp_checker.base.findings import Finding, InputError, UsageError
from rcp_checker.base.words import listed, unknown
from rcp_checker.check import experiment
from rcp_checker.check.inputs import Options, Submission, read_submissions, runs_among
from rcp_checker.check.run_findings import duplicate_runs
from rcp_checker.mllog.log import BENCHMARK, Log
from rcp_checker.mllog.metric import last_value, numeric_keys
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import ruleset_in_path
from rcp_checker.submission.discovery import find_logs, find_results

Better = Literal["higher", "lower"]


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    better: Better


CONVERGENCE, TIME, THROUGHPUT = "samples_to_converge", "time_to_train", "throughput"


@dataclass
class Measured:
    """One result. With a `fault` it has no measurements."""

    path: str
    relative: str
    """Its path below the one named."""
    benchmark: str | None
    system: str | None
    batch_size: float | None = None
    values: dict[Metric, list[float]] = field(default_factory=dict)
    ordered: bool = False
    """Whether start times gave the order of the values."""
    unreliable: bool = False
    """Whether a larger share of its runs failed to converge than the rules allow."""
    notes: list[str] = field(default_factory=list)
    fault: Finding | None = None


def measure(root: str, catalog: Catalog, options: Options, metric: Metric | None, jobs: int) -> list[Measured]:
    folders = find_results([root])
    if any(folder.fault and folder.fault.code == "no-result" for folder in folders):
        folders = find_logs([root]) or folders
    submissions = list(read_submissions(folders, catalog, jobs))
    # Files of any name may be anything. Those without events are left out, unless nothing else is there.
    submissions = [s for s in submissions if s.folder.fault or any(log.has_events for log in s.logs)] or submissions
    results = [_measure_one(submission, root, catalog, options, metric) for submission in submissions]
    if metric and not any(result.values or result.fault for result in results):
        keys = numeric_keys(next(log for submission in submissions for log in submission.logs if log.has_events))
        raise UsageError(f"{root}: {unknown('metric', metric.name, keys)}")
    return [result for result in results if result.values or result.fault]


def _measure_one(
    submission: Submission, root: str, catalog: Catalog, options: Options, metric: Metric | None
) -> Measured:
    path = root if os.path.isfile(root) else submission.folder.path
    logs = runs_among(submission.logs) or list(submission.logs)
    result = Measured(path, os.path.relpath(path, root), experiment.named_benchmark(logs), submission.package.system)
    result.fault = submission.folder.fault
    result.ordered = all(log.started_ms is not None for log in logs)
    if result.ordered:
        logs.sort(key=lambda log: log.started_ms or 0)
    try:
        if not result.fault:
            experiment.require_events(logs)
            if metric:
                _measure_event(result, logs, metric)
            else:
                _measure_training(result, logs, submission, catalog, options)
    except InputError as error:
        result.fault = error.finding
    return result


def _measure_event(result: Measured, logs: Sequence[Log], metric: Metric) -> None:
    values = {log.name: last_value(log, metric.name) for log in logs}
    if found := [value for value in values.values() if value is not None]:
        result.values[metric] = found
    if missing := [name for name, value in values.items() if value is None]:
        result.notes.append(f"Left out, as they log no {metric.name}: {listed(missing)}.")


def _measure_training(
    result: Measured, logs: Sequence[Log], submission: Submission, catalog: Catalog, options: Options
) -> None:
    if result.benchmark is None:
        message = f"No {BENCHMARK} is logged. To compare other logs, give --metric and --better."
        raise InputError("missing-key", message, logs[0].name)
    ruleset = catalog.parse_ruleset(options.ruleset) or ruleset_in_path(result.path)
    benchmark = catalog.benchmark(experiment.one_benchmark(logs), ruleset)
    result.batch_size = experiment.one_batch_size(logs)
    runs, faults = experiment.read_runs(logs, benchmark.reading, submission.counts_train_samples(options))
    if faults:
        result.fault = faults[0]
        return
    timed = [(run.value, run.minutes) for run in runs if run.converged and run.minutes]
    if not timed:
        raise InputError("too-few-converged", "No run converged with a known time, so there is nothing to compare.")
    if left_out := [run.file for run in runs if not (run.converged and run.minutes)]:
        result.notes.append(f"Left out, as they did not converge or have no time: {listed(left_out)}.")
    failed = sum(not run.converged for run in runs)
    if failed > benchmark.trim * max(1, len(runs) / benchmark.runs):
        result.unreliable = True
        result.notes.append(
            f"{failed} of {len(runs)} runs did not converge, more than the rules allow. That counts as converging "
            "worse than a side whose runs did, whatever the figures of the rest."
        )
    if not submission.package.weak_scaling:
        result.notes += [finding.message for finding in duplicate_runs(runs)]
    result.values = {
        Metric(CONVERGENCE, benchmark.unit, "lower"): [value for value, _ in timed],
        Metric(TIME, "minutes", "lower"): [minutes for _, minutes in timed],
        Metric(THROUGHPUT, f"{benchmark.unit}/s", "higher"): [value / (60 * minutes) for value, minutes in timed],
    }


def metric_label(name: str) -> str:
    """Our own metrics in words. A user's event keeps its key."""
    return name.replace("_", " ") if name in (CONVERGENCE, TIME) else name
