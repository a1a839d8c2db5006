"""Runs that belong together, with their place in a submission."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.values import most_common
from rcp_checker.base.words import listed, quoted
from rcp_checker.mllog.log import BATCH_SIZE, BENCHMARK
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.discovery import Ignored
from rcp_checker.submission.package import NO_PACKAGE, Package

T = TypeVar("T", bound=Hashable)

MIXED_RUNS = "mixed-runs"


@dataclass(frozen=True, kw_only=True)
class Experiment:
    """With a `fault`, its path gave no runs."""

    path: str
    runs: tuple[Run, ...] = ()
    """Their files are named relative to `path`."""
    name: str | None = None
    """The benchmark that most of the logs name."""
    benchmark: Benchmark | None = None
    """None if the table does not have it."""
    ruleset: str | None = None
    ruleset_assumed: bool = False
    round: str | None = None
    """The round that its path names, which --ruleset does not change. Else its ruleset."""
    package: Package = NO_PACKAGE
    whole: bool = True
    """False for runs that are not exactly their folder's result."""
    ignored: tuple[Ignored, ...] = ()
    near_misses: tuple[Ignored, ...] = ()
    """Files and folders that are named almost as a result's logs are, and were not read."""
    fault: Finding | None = None

    @property
    def division(self) -> str | None:
        return self.package.division or most_common((run.division or "").lower() or None for run in self.runs)

    @property
    def weak_scaling(self) -> bool:
        return self.package.weak_scaling and (self.benchmark is None or self.benchmark.usage == "hpc")

    @property
    def faults(self) -> list[Finding]:
        """Why some runs' values are unknown."""
        return [run.fault for run in self.runs if run.fault]

    @property
    def live(self) -> list[Run]:
        return [run for run in self.runs if run.live]

    def only(self, files: Collection[str]) -> "Experiment":
        """These runs, in this order."""
        runs = {run.file: run for run in self.runs}
        return replace(self, runs=tuple(runs[file] for file in files), whole=self.whole and len(files) == len(runs))

    def require_events(self) -> None:
        """A log that we cannot read is not a run that failed. An empty one is."""
        for run in self.runs:
            if run.state == "unreadable" and run.fault:
                raise InputError.about(run.fault)
        unread = [run.file for run in self.runs if run.state == "no-events"]
        if unread or not any(run.has_events for run in self.runs):
            files = unread or [run.file for run in self.runs]
            others = f", and nor do {listed(files[1:], 3)}" if files[1:] else ""
            message = (
                f"{files[0]} holds no event{others}. A log must be UTF-8 or ASCII text with lines that hold :::MLLOG "
                "and a JSON object. UTF-16, a Git LFS pointer, an archive named .txt and lines in JSON strings are not."
            )
            raise InputError("no-events", message, files[0])

    def one_benchmark(self) -> str:
        """Raises InputError unless the runs agree on one."""
        self.require_events()
        return self._agreed(BENCHMARK, {run.file: run.benchmark for run in self.runs})

    def one_batch_size(self) -> float:
        """Raises InputError unless the runs agree on one."""
        for run in self.runs:
            if (lack := run.lacks.get(BATCH_SIZE)) and lack.code == "bad-batch-size" and lack.line:
                raise InputError.about(lack)
        return self._agreed(BATCH_SIZE, {run.file: run.batch_size for run in self.runs})

    def _agreed(self, key: str, values: Mapping[str, T | None]) -> T:
        """A run that did not converge may have ended before it logged the key. The others must all log the same."""
        usual = most_common(values.values())
        for run in self.runs:
            if key in run.lacks and run.converged:
                raise InputError.about(run.lacks[key])
        if usual is None:
            raise InputError.about(next(run for run in self.runs if run.has_events).lacks[key])
        if odd := {name: value for name, value in values.items() if value is not None and value != usual}:
            message = (
                f"The runs are not one experiment: {key} is {quoted(usual)}, but "
                f"{listed(f'{quoted(value)} in {name}' for name, value in odd.items())}. "
                "A result needs the same in all."
            )
            raise InputError(MIXED_RUNS, message, next(iter(odd)))
        return usual
