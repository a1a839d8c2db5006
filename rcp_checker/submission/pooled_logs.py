"""Reference logs of any benchmarks, read once. Each is either used or named as passed over."""

import os
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, listed, natural_key, quoted
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.log import BENCHMARK, Log
from rcp_checker.reference.rulesets import stated_ruleset
from rcp_checker.submission.discovery import Folder, Ignored, common_folder, find_pool
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import Loader, Policy
from rcp_checker.submission.run_filter import Classified, passed_over

NAME_THE_BENCHMARK = (
    "If they are of a benchmark that `rcp-tool show` lists, give its name with --benchmark. "
    "For a new benchmark, give a table that describes it with --benchmarks."
)


@dataclass(frozen=True)
class PooledLogs:
    loader: Loader
    folder: Folder
    logs: Sequence[Log]
    given: str | None
    """The benchmark that the user named. It stands for any name that the table lacks, and for none at all."""

    @classmethod
    def read(cls, loader: Loader, paths: Sequence[str], refused: str, benchmark: str | None = None) -> "PooledLogs":
        """`refused` opens the message of the UsageError that is raised if a path cannot be read."""
        given = None if benchmark is None else loader.catalog.benchmark(benchmark).name
        (files,) = loader.read(paths, Policy(lambda paths: find_pool(paths, refused)))
        ignored = (*files.folder.ignored, *(passed_over(log) for log in files.jobs if log.name in files.dead))
        return cls(loader, replace(files.folder, ignored=ignored), files.runs, given)

    def experiment(self, name: str, ruleset: str) -> Experiment:
        """The readable runs of one benchmark, which may be none."""
        return self._assembled([log for log in self.logs if self._benchmark(log) == name and not log.fault], ruleset)

    def only_experiment(self) -> Experiment:
        """The runs of the benchmark that was given, or else all runs, which must then be of one known benchmark."""
        logs = [log for log in self.logs if self.given in (None, self._benchmark(log))]
        if not logs:
            raise UsageError(f"None of these logs is of {self.given}. They are of {self._examples(self.logs)}.")
        named = [log for log in logs if self._benchmark(log)]
        # Beside logs that name the benchmark, one that names none may be of a job that died early.
        unknown = [log for log in logs if not self._benchmark(log) and (log.text(BENCHMARK) or not named)]
        if any(log.has_events for log in unknown):
            raise UsageError(f"{_unknown_name(unknown)} {NAME_THE_BENCHMARK} The logs are {every_file(unknown)}.")
        if len(set(map(self._benchmark, named))) > 1:
            raise UsageError(
                f"An RCP file is for one benchmark, and these logs are of {self._examples(named)}. "
                "Choose one of them with --benchmark, or name only its logs."
            )
        return self._assembled(logs, stated_ruleset(self.loader.options.ruleset, self.folder.names))

    def remarks(self, used: Collection[str]) -> Iterator[Finding]:
        """Name each file that does not count for one of these benchmarks, and each name that was read as another."""
        for name, logs in grouped((log for log in self.logs if not log.fault), self._benchmark).items():
            if name is None:
                yield from _without_benchmark(logs)
            elif name in used:
                yield from self._renamed(name, logs)
            else:
                message = f"The logs of {name} are left out, as no RCP file here is for it: {every_file(logs)}."
                yield Finding.of("unused-logs", message)
        unreadable = [Ignored(log.name, log.fault.message) for log in self.logs if log.fault]
        if ignored := [*self.folder.ignored, *unreadable]:
            yield _no_runs(ignored)

    def _benchmark(self, log: Log) -> str | None:
        """The table's name for the benchmark of a reference log. A real name comes before a working name."""
        table, logged = self.loader.catalog.table, self.loader.spelled(log) or ""
        if self.given and (logged not in table or table[self.given].usual.has_working_name(logged)):
            return self.given
        return logged if logged in table else self.loader.catalog.with_working_name(logged)

    def _assembled(self, logs: Sequence[Log], ruleset: str | None) -> Experiment:
        named = [_named(log, name) if (name := self._benchmark(log)) and log.has_events else log for log in logs]
        bare = replace(self.loader, options=replace(self.loader.options, ruleset=ruleset, packages=False))
        return next(bare.assemble([Classified(self.folder, named)]))

    def _examples(self, logs: Sequence[Log]) -> str:
        return listed(f"{name} (such as {own[0].name})" for name, own in grouped(logs, self._benchmark).items())

    def _renamed(self, name: str, logs: Sequence[Log]) -> Iterator[Finding]:
        for logged, own in grouped(logs, self.loader.spelled).items():
            if logged != name:
                said = f"is {quoted(logged)}" if logged else "is missing"
                message = (
                    f"In {counted(len(own), 'log')} {BENCHMARK} {said}, which is read as {name}. That serves for "
                    f'reference logs only: a submission must log "{name}", the one name that the official tools know.'
                )
                yield Finding.of("working-name", message)


def every_file(logs: Sequence[Log]) -> str:
    return every_path([log.name for log in logs])


def every_path(paths: Sequence[str]) -> str:
    """All of them, however many there are, with the folder that they share said once."""
    if len(paths) == 1:
        return paths[0]
    folder = common_folder(paths)
    return f"{', '.join(sorted((os.path.relpath(path, folder) for path in paths), key=natural_key))} in {folder}"


def _named(log: Log, benchmark: str) -> Log:
    logged = log.declared.get(BENCHMARK)
    event = Event(BENCHMARK, logged.line if logged else 1, value=benchmark)
    return replace(log, declared=log.declared | {BENCHMARK: event})


def _unknown_name(logs: Sequence[Log]) -> str:
    if names := listed(dict.fromkeys(quoted(name) for log in logs if (name := log.text(BENCHMARK)))):
        return f"Some logs call their benchmark {names}, and no benchmark has that name."
    return f"Some logs do not say which benchmark they are of, as they have no {BENCHMARK} event."


def _without_benchmark(logs: Sequence[Log]) -> Iterator[Finding]:
    for own in grouped(logs, lambda log: log.text(BENCHMARK)).values():
        message = f"{_unknown_name(own)} They are left out. {NAME_THE_BENCHMARK} The logs are {every_file(own)}."
        yield Finding.of("unused-logs", message, severity="warning")


def _no_runs(ignored: Sequence[Ignored]) -> Finding:
    by_reason = grouped(ignored, lambda each: each.reason)
    parts = (f"{every_path([each.file for each in files])}: {reason}" for reason, files in by_reason.items())
    return Finding.of("not-a-log", f"These files hold no run of their own, and are left out. {' '.join(parts)}")
