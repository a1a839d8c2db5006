"""Group reference runs by batch size, and refuse those that cannot stand in an RCP."""

import collections
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rcp_checker.base.findings import Finding, UsageError, refusal
from rcp_checker.base.values import most_common
from rcp_checker.base.words import counted, figure, listed, quoted
from rcp_checker.judging.audits.runs import duplicate_runs, missed_targets
from rcp_checker.judging.audits.seeds import duplicate_seeds
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment

REFUSED = "These logs cannot make an RCP:"


@dataclass(frozen=True)
class Group:
    """The reference's runs at one batch size, in start order."""

    batch_size: int
    runs: tuple[Run, ...]
    hyperparameters: dict[str, Any]


def require_one_benchmark(experiment: Experiment) -> str:
    examples = {run.benchmark: run.file for run in experiment.runs if run.benchmark}
    if len(examples) > 1:
        found = listed(f"{name} (such as {file})" for name, file in examples.items())
        raise UsageError(f"An RCP file is for one benchmark, and these logs are of {found}. Name the logs of one.")
    return experiment.one_benchmark()


def group_runs(experiment: Experiment, benchmark: Benchmark) -> list[Group]:
    """Raises UsageError with every reason at once."""
    experiment = experiment.only([run.file for run in sorted(experiment.runs, key=lambda run: run.began_ms or 0)])
    faults = [*experiment.faults, *_unfit_runs(experiment, benchmark)]
    by_size = collections.defaultdict(list)
    for run in experiment.runs:
        if run.converged and run.batch_size:
            by_size[run.batch_size].append(run.file)
        elif run.converged:
            faults += run.lacks.values()
    groups = []
    for size, files in sorted(by_size.items()):
        part = experiment.only(files)
        settings = {run.file: _hyperparameters(run, benchmark) for run in part.runs}
        faults += _unfit_group(size, part, settings, benchmark)
        groups.append(Group(int(size), part.runs, settings[files[0]]))
    if faults:
        raise refusal(REFUSED, faults)
    return groups


def _unfit_runs(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    if failed := [run.file for run in experiment.runs if not run.converged]:
        message = (
            f"{counted(len(failed), 'run')} did not converge: {listed(failed, 40)}. An RCP holds converged runs "
            "only. Find the cause before you repeat them."
        )
        yield Finding.of("not-converged", message)
    yield from missed_targets(experiment, benchmark)
    yield from duplicate_runs(experiment, benchmark)


def _unfit_group(
    size: float, part: Experiment, settings: dict[str, dict[str, Any]], benchmark: Benchmark
) -> Iterator[Finding]:
    names = list(settings)
    if size != int(size):
        yield Finding.of("bad-batch-size", f"Batch size {figure(size)} is no whole number.", names[0])
    if len(names) < 2 * benchmark.runs:
        message = (
            f"Batch size {figure(size)} has {counted(len(names), 'converged run')}, and an RCP needs "
            f"{2 * benchmark.runs}: {listed(names, 40)}."
        )
        yield Finding.of("too-few-runs", message, severity="error")
    yield from duplicate_seeds(part, benchmark)
    for key in dict.fromkeys(key for each in settings.values() for key in each):
        values = {name: quoted(each[key]) if key in each else "not logged" for name, each in settings.items()}
        exact = {name: json.dumps(each.get(key), sort_keys=True) for name, each in settings.items()}
        usual = most_common(exact.values())
        if odd := [name for name in names if exact[name] != usual]:
            message = (
                f"At batch size {figure(size)}, {key} is {next(values[n] for n in names if n not in odd)}, but "
                f"{listed(f'{values[name]} in {name}' for name in odd)}. All runs of a point need the same value."
            )
            yield Finding.of("mixed-hyperparameters", message)


def _hyperparameters(run: Run, benchmark: Benchmark) -> dict[str, Any]:
    return {key: value for key, value in sorted(run.settings.items()) if benchmark.is_hyperparameter(key)}
