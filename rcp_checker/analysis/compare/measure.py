"""One side of a comparison: its results, each with its runs' measurements in start order."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.words import listed
from rcp_checker.judging.audits.runs import duplicate_runs
from rcp_checker.mllog.log import BENCHMARK
from rcp_checker.mllog.run import Run
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.settings import usual_settings

Better = Literal["higher", "lower"]


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    better: Better


CONVERGENCE, TIME, THROUGHPUT = "samples_to_converge", "time_to_train", "throughput"


@dataclass
class Side:
    """One result on one side of a comparison. With a `fault` it has no measurements."""

    path: str
    relative: str
    """Its path below the one named."""
    benchmark: str | None
    system: str | None
    batch_size: float | None = None
    values: dict[Metric, list[float]] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    ordered: bool = False
    """Whether start times gave the order of the values."""
    unreliable: bool = False
    """Whether a larger share of its runs failed to converge than the rules allow."""
    notes: list[str] = field(default_factory=list)
    fault: Finding | None = None


def unmeasured(experiment: Experiment, path: str, root: str) -> Side:
    ordered = all(run.timeline.began_ms is not None for run in experiment.runs)
    relative = os.path.relpath(path, root)
    result = Side(path, relative, experiment.name, experiment.package.system, ordered=ordered, fault=experiment.fault)
    result.settings = usual_settings(experiment.runs, experiment.benchmark) if experiment.name else {}
    return result


def _in_order(result: Side, experiment: Experiment) -> Sequence[Run]:
    return sorted(experiment.runs, key=lambda run: run.timeline.began_ms or 0) if result.ordered else experiment.runs


def measure_event(result: Side, experiment: Experiment, metric: Metric, values: Mapping[str, float | None]) -> None:
    files = [run.file for run in _in_order(result, experiment)]
    if found := [value for file in files if (value := values[file]) is not None]:
        result.values[metric] = found
    if missing := [file for file in files if values[file] is None]:
        result.notes.append(f"Left out, as they log no {metric.name}: {listed(missing)}.")


def measure_training(result: Side, experiment: Experiment, catalog: Catalog) -> None:
    """Raises InputError where there is nothing to measure."""
    runs = _in_order(result, experiment)
    experiment = experiment.only([run.file for run in runs])
    if result.benchmark is None:
        message = f"No {BENCHMARK} is logged. To compare other logs, give --metric and --better."
        raise InputError("missing-key", message, runs[0].file)
    benchmark = catalog.benchmark(experiment.one_benchmark(), experiment.ruleset)
    result.batch_size = experiment.one_batch_size()
    if experiment.faults:
        raise InputError.about(experiment.faults[0])
    converged = [run for run in runs if run.converged]
    timed = [(run.value, run.minutes) for run in converged if run.minutes]
    if not converged:
        raise InputError("too-few-converged", "No run converged, so there is nothing to compare.")
    if left_out := [run.file for run in runs if not (run.converged and (run.minutes or not timed))]:
        result.notes.append(f"Left out, as they did not converge or have no time: {listed(left_out)}.")
    if late := [run for run in converged if experiment.policy and experiment.policy.earlier_success(run)]:
        result.notes.append(
            f"{len(late)} of {len(runs)} runs trained on past the target, and count to their end, which overstates "
            "their figures. `rcp-tool author --pilot` reads such logs at the target."
        )
    failed = sum(not run.converged for run in runs)
    if failed > benchmark.trim * max(1, len(runs) / benchmark.runs):
        result.unreliable = True
        result.notes.append(
            f"{failed} of {len(runs)} runs did not converge, more than the rules allow. That counts as converging "
            "worse than a side whose runs did, whatever the figures of the rest."
        )
    result.notes += [finding.message for finding in duplicate_runs(experiment, benchmark)]
    result.values = {
        Metric(CONVERGENCE, benchmark.unit, "lower"): [value for value, _ in timed] or [r.value for r in converged]
    }
    if not timed:
        result.notes.append("No run has a time, so only convergence is compared.")
        return
    result.values |= {
        Metric(TIME, "minutes", "lower"): [minutes for _, minutes in timed],
        Metric(THROUGHPUT, f"{benchmark.unit}/s", "higher"): [value / (60 * minutes) for value, minutes in timed],
    }


def metric_label(name: str) -> str:
    """Our own metrics in words. A user's event keeps its key."""
    return name.replace("_", " ") if name in (CONVERGENCE, TIME) else name
