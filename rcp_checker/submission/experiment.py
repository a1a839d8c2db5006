"""Runs that belong together, with their place in a submission."""

import functools
from collections.abc import Callable, Collection, Hashable, Mapping
from typing import TYPE_CHECKING, TypeVar

from msgspec import Struct

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped, most_common
from rcp_checker.base.words import listed, quoted
from rcp_checker.mllog.log import BATCH_SIZE, BENCHMARK
from rcp_checker.mllog.machine import Machine
from rcp_checker.mllog.run import Lack, Run
from rcp_checker.mllog.value_policy import ValuePolicy
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.discovery import Ignored
from rcp_checker.submission.fingerprint import Fingerprint
from rcp_checker.submission.package_files import NO_PACKAGE, Package

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import Compliance

T = TypeVar("T", bound=Hashable)


class MixedRuns(InputError):
    """The runs differ in their benchmark or batch size."""


class LackingKey(InputError):
    """A run gives no usable benchmark or batch size."""

    def __init__(self, key: str, lack: Lack) -> None:
        super().__init__(lack.finding.code, lack.finding.message, lack.finding.file, lack.finding.line)
        self.may_yet_come = lack.why == "absent"
        self.bad_batch_size = key == BATCH_SIZE and lack.why != "damaged"


class Experiment(Struct, frozen=True, kw_only=True, dict=True):
    """The runs of one result, or of one folder of jobs. If it has a `fault`, no runs could be read from its path."""

    path: str
    runs: tuple[Run, ...] = ()
    """Their files are named relative to `path`."""
    dead_launches: tuple[Run, ...] = ()
    """The launches that ended before their run_start, and the empty result_*.txt files, where they are no runs.

    The official tools take each result_*.txt file among them for a run all the same.
    """
    name: str | None = None
    """The benchmark that most of the logs name."""
    benchmark: Benchmark | None = None
    """This is None if the table does not have it."""
    policy: ValuePolicy | None = None
    """How the runs' values were read. It is None where `benchmark` is."""
    ruleset: str | None = None
    ruleset_assumed: bool = False
    round: str | None = None
    """The round that its path names, which --ruleset does not change. Without such a name it is the ruleset."""
    package: Package = NO_PACKAGE
    whole: bool = True
    """This is False for runs that are not exactly their folder's result."""
    in_scratch: bool = False
    """Whether these are a submitter's jobs, of which any number may exist and some may still be going."""
    ignored: tuple[Ignored, ...] = ()
    near_misses: tuple[Ignored, ...] = ()
    """Files and folders that are named as a result's logs are, or almost so, and are none of its runs."""
    fault: Finding | None = None

    @property
    def jobs(self) -> list[Run]:
        """The runs, and the dead launches that logged anything, in order of start."""
        launches = (run for run in self.dead_launches if run.has_events)
        return sorted((*self.runs, *launches), key=lambda run: run.start_order)

    @property
    def machine(self) -> Machine:
        """All that the runs' logs say of their machine."""
        return Machine.merged(run.machine for run in self.runs or self.dead_launches)

    @property
    def compliance(self) -> "Compliance | None":
        """That of the first run that was held against the rules. It tells which rules those were."""
        return next((run.compliance for run in self.runs if run.compliance), None)

    @property
    def is_submitted(self) -> bool:
        """Whether these are exactly the runs of a result that stands in a submission."""
        return self.whole and self.package.system is not None

    @property
    def division(self) -> str | None:
        return self.package.division or most_common((run.config.division or "").lower() or None for run in self.runs)

    @property
    def weak_scaling(self) -> bool:
        return self.package.weak_scaling and (self.benchmark is None or self.benchmark.usage == "hpc")

    @property
    def usual_batch_size(self) -> float | None:
        return most_common(run.batch_size for run in self.runs or self.dead_launches)

    @property
    def filed_factor(self) -> float | None:
        """The factor in scaling.json. It does not apply if these are only some of the folder's runs."""
        return self.package.filed.factor if self.package.filed and self.whole else None

    @functools.cached_property
    def fingerprint(self) -> Fingerprint:
        return Fingerprint(self.runs, self.dead_launches)

    @property
    def faults(self) -> list[Finding]:
        """Why some runs' values are unknown."""
        return [run.fault for run in self.runs if run.fault]

    @property
    def read_errors(self) -> list[InputError]:
        """One for each log that cannot be read at all."""
        return [InputError.about(run.fault) for run in self.runs if run.state == "unreadable" and run.fault]

    @property
    def live(self) -> list[Run]:
        return [run for run in self.runs if run.live]

    def only(self, files: Collection[str]) -> "Experiment":
        """The same experiment with only the runs of these files, in the order given."""
        runs = {run.file: run for run in self.runs}
        return replace(self, runs=tuple(runs[file] for file in files), whole=self.whole and len(files) == len(runs))

    def split(self, by: Callable[[Run], T]) -> dict[T, "Experiment"]:
        """Make one experiment for each value of `by`. The experiments and their runs keep the present order."""
        runs, dead = grouped(self.runs, by), grouped(self.dead_launches, by)
        whole = self.whole and len(runs) == 1
        return {
            key: replace(self, runs=tuple(runs.get(key, ())), dead_launches=tuple(dead.get(key, ())), whole=whole)
            for key in runs | dead
        }

    def require_events(self) -> None:
        """Raise InputError for a log that cannot be read. Unlike an empty log, it does not count as a failed run."""
        if errors := self.read_errors:
            raise errors[0]
        unread = [run.file for run in self.runs if run.state == "no-events"]
        if unread or not any(run.has_events for run in self.runs):
            files = unread or [run.file for run in self.runs]
            others = f", and nor do {listed(files[1:], 3)}" if files[1:] else ""
            message = (
                f"{files[0]} holds no event{others}. A log must be UTF-8 or ASCII text with lines that hold :::MLLOG "
                "and a JSON object. Check whether the file is UTF-16, a Git LFS pointer or an archive named .txt, or "
                "whether its lines are quoted inside JSON strings."
            )
            raise InputError("no-events", message, files[0])

    def one_benchmark(self) -> str:
        """This raises InputError unless the runs agree on one."""
        self.require_events()
        return self._agreed(BENCHMARK, {run.file: run.config.benchmark for run in self.runs})

    def one_batch_size(self) -> float:
        """This raises InputError unless the runs agree on one."""
        for run in self.runs:
            if (lack := run.config.lacks.get(BATCH_SIZE)) and lack.why == "invalid":
                raise LackingKey(BATCH_SIZE, lack)
        return self._agreed(BATCH_SIZE, {run.file: run.batch_size for run in self.runs})

    def _agreed(self, key: str, values: Mapping[str, T | None]) -> T:
        """A run that did not converge may have ended before it logged the key. The others must all log the same."""
        usual = most_common(values.values())
        for run in self.runs:
            if key in run.config.lacks and run.converged:
                raise LackingKey(key, run.config.lacks[key])
        if usual is None:
            raise LackingKey(key, next(run for run in self.runs if run.has_events).config.lacks[key])
        if odd := {name: value for name, value in values.items() if value is not None and value != usual}:
            message = (
                f"The runs are not one experiment: {key} is {quoted(usual)}, but "
                f"{listed(f'{quoted(value)} in {name}' for name, value in odd.items())}. "
                "All runs of a result must log the same value."
            )
            raise MixedRuns("mixed-runs", message, next(iter(odd)))
        return usual
