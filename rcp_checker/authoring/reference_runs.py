"""Group reference runs by batch size, and find those that cannot stand in an RCP."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rcp_checker.authoring.reference_values import at_target, remarks
from rcp_checker.base.findings import Finding, refusal
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, figure, listed, natural_key, quoted
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.judging.audits.runs import duplicate_runs
from rcp_checker.judging.audits.seeds import duplicate_seeds
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.mllog.run import Converged, Failed, Run
from rcp_checker.mllog.value_policy import ValuePolicy
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.settings import diff_settings

REFUSED = "These logs cannot make an RCP:"


@dataclass(frozen=True)
class PointRuns:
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
    rules: SettingRules
    remarks: tuple[Finding, ...] = ()
    """These name the files that were passed over, and any working name of the benchmark."""

    def groups(self, spec: EvalSpec) -> list[PointRuns]:
        policy = replace(self.experiment.policy or ValuePolicy(spec), spec=spec)
        by_name = self.experiment.only(sorted((run.file for run in self.experiment.runs), key=natural_key))
        by_size = by_name.split(lambda run: int(run.batch_size) if run.batch_size and run.batch_size % 1 == 0 else 0)
        return [self._group(size, by_size[size].runs, policy) for size in sorted(by_size)]

    def _group(self, size: int, logged: Sequence[Run], policy: ValuePolicy) -> PointRuns:
        earliest = min((each.position for run in logged for each in run.evals), default=0)
        runs = [at_target(run, policy, earliest) for run in logged]
        met = tuple(run for run in runs if isinstance(run.outcome, Converged))
        missed = tuple(run for run in runs if isinstance(run.outcome, Failed))
        settings = {run.file: dict(sorted(self.benchmark.hyperparameters_in(run.settings).items())) for run in met}
        faults = [run.fault for run in runs if run.fault]
        faults += [*self._repeats(met), *_mixed(size, settings)] if size else map(_without_batch_size, met)
        notes = tuple(remarks(size, met, policy.spec))
        return PointRuns(size, met, missed, next(iter(settings.values()), {}), tuple(faults), notes)

    def _repeats(self, runs: tuple[Run, ...]) -> Iterator[Finding]:
        part = replace(self.experiment, runs=runs)
        yield from duplicate_runs(part, self.benchmark)
        yield from duplicate_seeds(part, self.benchmark)
        untimed = [run for run in runs if run.identity.times is None]
        for same in grouped(untimed, lambda run: run.source.digest()).values():
            if len(files := [run.file for run in same]) > 1:
                message = f"{listed(files)} are one run: they hold the same text. Replace each copy with a run."
                yield Finding.of("duplicate-run", message, files[1])


def require_sound(groups: Sequence[PointRuns], others: Sequence[Finding] = ()) -> None:
    """Raises UsageError with every reason at once."""
    if faults := [*(fault for group in groups for fault in group.faults), *others]:
        raise refusal(REFUSED, faults)


def require_whole(groups: Sequence[PointRuns], benchmark: Benchmark, spec: EvalSpec) -> None:
    """As `require_sound`, and each group must have 2N runs, and none that missed the target."""
    missed = [finding for group in groups for finding in misses(group, spec)]
    require_sound(groups, [*missed, *too_few(groups, benchmark)])


def too_few(groups: Sequence[PointRuns], benchmark: Benchmark, with_missed: bool = False) -> Iterator[Finding]:
    for group in groups:
        names = [run.file for run in (*group.runs, *group.missed * with_missed)]
        if group.batch_size and 0 < len(names) < benchmark.reference_runs:
            message = (
                f"Batch size {figure(group.batch_size)} has {counted(len(names), 'usable run')}, "
                f"and an RCP needs {benchmark.reference_runs}: {listed(names, 40)}. "
                "--pilot says what to expect of the rest."
            )
            yield Finding.of("too-few-runs", message, severity="error")


def misses(group: PointRuns, spec: EvalSpec, most: int = 40) -> Iterator[Finding]:
    if stopped := [run.file for run in group.missed if run.state == "converged"]:
        message = (
            f"{counted(len(stopped), 'run')} ended with success, but no eval has {spec.goal}: "
            f"{listed(stopped, most)}. Train them further, or give the --target that they were run for."
        )
        yield Finding.of("target-not-met", message)
    if failed := [run.file for run in group.missed if run.state != "converged"]:
        message = (
            f"{counted(len(failed), 'run')} did not converge to {spec.goal}: {listed(failed, most)}. An RCP holds "
            "converged runs only. Find the cause before you repeat them."
        )
        yield Finding.of("not-converged", message)


def _without_batch_size(run: Run) -> Finding:
    message = f"Batch size {figure(run.batch_size)} is no whole number."
    lack = run.config.lacks.get(BATCH_SIZE)
    return lack.finding if lack else Finding.of("bad-batch-size", message, run.file)


def _mixed(size: int, settings: dict[str, dict[str, Any]]) -> Iterator[Finding]:
    def stated(file: str, key: str) -> str:
        return quoted(settings[file][key]) if key in settings[file] else "not logged"

    for key, (usual, *_) in diff_settings(list(settings), settings.__getitem__, absence_counts=True).items():
        odd = listed(f"{stated(file, key)} in {file}" for file in settings if file not in usual.holders)
        message = (
            f"At batch size {figure(size)}, {key} is {stated(usual.holders[0], key)}, but {odd}. "
            "All runs of a point need the same value."
        )
        yield Finding.of("mixed-hyperparameters", message)
