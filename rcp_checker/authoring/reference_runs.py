"""Group reference runs by batch size, and find those that cannot stand in an RCP."""

import collections
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rcp_checker.authoring.first_met import at_target, remarks
from rcp_checker.base.findings import Finding, UsageError, refusal
from rcp_checker.base.values import canonical, most_common
from rcp_checker.base.words import counted, figure, listed, natural_key, quoted
from rcp_checker.judging.audits.runs import duplicate_runs
from rcp_checker.judging.audits.seeds import duplicate_seeds
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment

REFUSED = "These logs cannot make an RCP:"


@dataclass(frozen=True)
class Group:
    """The reference's runs at one batch size, in the order of their names, as owners list them."""

    batch_size: int
    """0 for the logs that state none that can be used."""
    runs: tuple[Run, ...]
    """Those that met the target, each with its value there."""
    missed: tuple[Run, ...]
    """Those that ended before they did."""
    hyperparameters: dict[str, Any]
    faults: tuple[Finding, ...]
    """Why the runs do not make a point, however many there are."""
    notes: tuple[Finding, ...]

    @property
    def values(self) -> tuple[float, ...]:
        return tuple(run.value for run in self.runs)


@dataclass(frozen=True)
class ReferenceLogs:
    """One benchmark's logs, which can be read against any target."""

    experiment: Experiment
    benchmark: Benchmark
    digests: Mapping[str, str]
    bert_train_samples: bool = False

    def groups(self, reading: Reading) -> list[Group]:
        by_size = collections.defaultdict(list)
        for run in sorted(self.experiment.runs, key=lambda run: natural_key(run.file)):
            size = int(run.batch_size) if run.batch_size and run.batch_size % 1 == 0 else 0
            by_size[size].append(run)
        return [self._group(size, runs, reading) for size, runs in sorted(by_size.items())]

    def _group(self, size: int, logged: list[Run], reading: Reading) -> Group:
        earliest = min((each.position for run in logged for each in run.evals), default=0)
        runs = [at_target(run, reading, earliest, self.bert_train_samples) for run in logged]
        met = tuple(run for run in runs if run.converged)
        missed = tuple(run for run in runs if not run.converged and not run.fault)
        settings = {run.file: _hyperparameters(run, self.benchmark) for run in met}
        faults = [run.fault for run in runs if run.fault]
        faults += [*self._repeats(met), *_mixed(size, settings)] if size else map(_without_batch_size, met)
        notes = tuple(remarks(size, met, reading))
        return Group(size, met, missed, next(iter(settings.values()), {}), tuple(faults), notes)

    def _repeats(self, runs: tuple[Run, ...]) -> Iterator[Finding]:
        part = replace(self.experiment, runs=runs)
        yield from duplicate_runs(part, self.benchmark)
        yield from duplicate_seeds(part, self.benchmark)
        untimed = collections.defaultdict(list)
        for run in runs:
            if run.start_ms is None or run.stop_ms is None:
                untimed[self.digests[run.file]].append(run.file)
        for files in untimed.values():
            if len(files) > 1:
                message = f"{listed(files)} are one run: they hold the same text. Replace each copy with a run."
                yield Finding.of("duplicate-run", message, files[1])

    def passed_over(self) -> list[Finding]:
        others = listed(sorted(each.file for each in self.experiment.ignored))
        return [Finding.of("not-a-log", f"Left out, as they hold no run of their own: {others}.")] if others else []


def require_one_benchmark(experiment: Experiment) -> str:
    examples = {run.benchmark: run.file for run in experiment.runs if run.benchmark}
    if len(examples) > 1:
        found = listed(f"{name} (such as {file})" for name, file in examples.items())
        raise UsageError(f"An RCP file is for one benchmark, and these logs are of {found}. Name the logs of one.")
    return experiment.one_benchmark()


def require_sound(groups: Sequence[Group], others: Sequence[Finding] = ()) -> None:
    """Raises UsageError with every reason at once."""
    if faults := [*(fault for group in groups for fault in group.faults), *others]:
        raise refusal(REFUSED, faults)


def require_whole(groups: Sequence[Group], benchmark: Benchmark, reading: Reading) -> None:
    """As `require_sound`, and each group must have 2N runs, and none that missed the target."""
    missed = [finding for group in groups for finding in misses(group, reading)]
    require_sound(groups, [*missed, *too_few(groups, benchmark)])


def too_few(groups: Sequence[Group], benchmark: Benchmark, with_missed: bool = False) -> Iterator[Finding]:
    for group in groups:
        names = [run.file for run in (*group.runs, *group.missed * with_missed)]
        if group.batch_size and 0 < len(names) < 2 * benchmark.runs:
            message = (
                f"Batch size {figure(group.batch_size)} has {counted(len(names), 'usable run')}, "
                f"and an RCP needs {2 * benchmark.runs}: {listed(names, 40)}. --pilot says what to expect of the rest."
            )
            yield Finding.of("too-few-runs", message, severity="error")


def misses(group: Group, reading: Reading, most: int = 40) -> Iterator[Finding]:
    if stopped := [run.file for run in group.missed if run.state == "converged"]:
        message = (
            f"{counted(len(stopped), 'run')} ended with success, but no eval has {reading.goal}: "
            f"{listed(stopped, most)}. Train them further, or give the --target that they were run for."
        )
        yield Finding.of("target-not-met", message)
    if failed := [run.file for run in group.missed if run.state != "converged"]:
        message = (
            f"{counted(len(failed), 'run')} did not converge to {reading.goal}: {listed(failed, most)}. An RCP holds "
            "converged runs only. Find the cause before you repeat them."
        )
        yield Finding.of("not-converged", message)


def _without_batch_size(run: Run) -> Finding:
    message = f"Batch size {figure(run.batch_size)} is no whole number."
    return run.lacks.get(BATCH_SIZE) or Finding.of("bad-batch-size", message, run.file)


def _mixed(size: int, settings: dict[str, dict[str, Any]]) -> Iterator[Finding]:
    for key in dict.fromkeys(key for each in settings.values() for key in each):
        values = {name: quoted(each[key]) if key in each else "not logged" for name, each in settings.items()}
        exact = {name: (key in each, canonical(each.get(key))) for name, each in settings.items()}
        usual = most_common(exact.values())
        if odd := [name for name in settings if exact[name] != usual]:
            message = (
                f"At batch size {figure(size)}, {key} is {next(values[n] for n in settings if n not in odd)}, but "
                f"{listed(f'{values[name]} in {name}' for name in odd)}. All runs of a point need the same value."
            )
            yield Finding.of("mixed-hyperparameters", message)


def _hyperparameters(run: Run, benchmark: Benchmark) -> dict[str, Any]:
    return {key: value for key, value in sorted(run.settings.items()) if benchmark.is_hyperparameter(key)}
