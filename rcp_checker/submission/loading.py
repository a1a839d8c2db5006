"""Turn paths into experiments. Every command that reads logs does so here."""

import contextlib
import functools
import itertools
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import UsageError, refusal
from rcp_checker.base.values import most_common
from rcp_checker.base.words import listed
from rcp_checker.mllog.liveness import Clock
from rcp_checker.mllog.log import BENCHMARK, Log
from rcp_checker.mllog.parallel import Progress, read_logs
from rcp_checker.mllog.reader import read_log
from rcp_checker.mllog.to_run import to_run
from rcp_checker.mllog.value_policy import ValuePolicy
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import stated_ruleset
from rcp_checker.submission.discovery import Folder, Ignored, find_logs, find_results
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.package import NO_PACKAGE, SEED_BYPASS, TRAIN_SAMPLES, read_package
from rcp_checker.submission.patience import patient
from rcp_checker.submission.rotation import with_parts_joined
from rcp_checker.submission.run_filter import DEAD_LAUNCH, Policy, classify

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import RuleSource
    from rcp_checker.submission.rule_choice import RuleChoice

Read = tuple[Folder, Sequence[Log]]
Reread = Callable[[Log, "RuleSource | None"], Log]
"""It reads a log again, under other compliance rules."""


@dataclass(frozen=True)
class ReadingOptions:
    ruleset: str | None = None
    """This is in the form that `Catalog.parse_ruleset` gives."""
    bert_train_samples: bool = False
    seed_checker_bypass: bool = False
    running: bool | None = False
    """Whether logs without a run_stop are of live jobs. With None, their times decide."""
    packages: bool = True
    """Whether to read the files around a result."""
    comply: bool = False
    """Whether to hold each log against MLCommons' compliance rules as it is read."""
    rules: str | None = None
    """A checkout of mlcommons/logging, whose rules are then used in place of the installed ones."""
    rules_optional: bool = False
    """Whether logs go unchecked if their ruleset or benchmark has no rule file. Otherwise the ruleset must have one."""

    def with_rules(self, checkout: PathLike | None, required: bool = False) -> "ReadingOptions":
        """Hold each log against the compliance rules, wherever there are any."""
        rules = os.fspath(checkout) if checkout else None
        return replace(self, comply=True, rules=rules, rules_optional=not required)


@dataclass(frozen=True)
class Loader:
    """Reads logs into experiments. It gives them one by one, so that one can be judged while others are read."""

    catalog: Catalog
    options: ReadingOptions = field(default_factory=ReadingOptions)
    jobs: int = 1
    progress: Progress | None = None

    def of_bare_logs(self, ruleset: str | None) -> "Loader":
        """A loader for logs that are no part of a submission, so that the files around them play no part."""
        return replace(self, options=replace(self.options, ruleset=ruleset, packages=False))

    def results(self, paths: Sequence[str]) -> Iterator[Experiment]:
        """Each folder of result_*.txt files at or below the paths."""
        if not paths:
            raise UsageError("Name at least one folder or log file.")
        return self.folders(find_results(paths))

    def folders(self, folders: Sequence[Folder]) -> Iterator[Experiment]:
        return self.assemble(self._read(folders))

    def any_logs(self, folders: Sequence[Folder]) -> Iterator[Experiment]:
        """Each folder, with those of its files that are runs."""
        return self.assemble(self._runs_among(folder, logs) for folder, logs in self._read(folders))

    def _runs_among(self, folder: Folder, logs: Sequence[Log], named: Collection[str] = ()) -> Read:
        """Keep the runs. If there is none, keep the files with events, or else all, so that the fault is named."""
        logs, parts = with_parts_joined(logs, lambda log, paths: self._join(folder, log, paths))
        files = classify(logs, Policy(self.clock(), named=named))
        kept = files.runs or [log for log in logs if log.has_events] or logs
        ignored = (*parts, *files.ignored, *(Ignored(log.name, DEAD_LAUNCH) for log in files.dead_launches))
        return replace(folder, ignored=folder.ignored + ignored), kept

    def _join(self, folder: Folder, log: Log, earlier_parts: tuple[str, ...]) -> Log:
        return read_log(log.path, log.name, self.counters, self.likely_rules([folder])[0], earlier_parts)

    def pooled(self, paths: Sequence[str], refused: str) -> Experiment:
        """The runs in all files at or below the paths, each named by its path. Files named one by one always count."""
        folder, logs = self.read_pooled(paths, refused)
        loader = self.of_bare_logs(stated_ruleset(self.options.ruleset, folder.names))
        return next(loader.assemble([(folder, logs)]))

    def read_pooled(self, paths: Sequence[str], refused: str) -> Read:
        folders = find_logs(paths)
        if faults := [folder.fault for folder in folders if folder.fault]:
            raise refusal(refused, faults)
        files = {os.path.abspath(path): os.path.normpath(path) for folder in folders for path, _ in folder.files}
        if not files:
            raise UsageError(f"No files in {listed(paths, 3)}.")
        ((folder, logs),) = self._read([Folder("", tuple(files.values()), whole=False)])
        return self._runs_among(folder, logs, named=set(map(os.path.normpath, paths)))

    def _read(self, folders: Sequence[Folder]) -> Iterator[Read]:
        files = [file for folder in folders for file in folder.files]
        guesses = self.likely_rules(folders)
        rules = [guess for folder, guess in zip(folders, guesses, strict=True) for _ in folder.names]
        with contextlib.closing(read_logs(files, self.counters, self.jobs, self.progress, rules)) as logs:
            for folder in folders:
                yield folder, tuple(itertools.islice(logs, len(folder.names)))

    @functools.cached_property
    def _rule_choice(self) -> "RuleChoice | None":
        if not self.options.comply:
            return None
        from rcp_checker.submission.rule_choice import RuleChoice

        return RuleChoice(self.catalog, self.options.rules, self.options.rules_optional)

    def likely_rules(self, folders: Sequence[Folder]) -> "Sequence[RuleSource | None]":
        """For each folder, the compliance rules to read it under. `assemble` corrects a wrong guess."""
        if self._rule_choice is None:
            return [None] * len(folders)
        return self._rule_choice.guesses(folders, [self._stated_ruleset(folder) for folder in folders])

    def _under_rules(self, logs: Sequence[Log], rules: "RuleSource | None", reread: Reread | None) -> list[Log]:
        def is_right(log: Log) -> bool:
            if log.compliance is None:
                return rules is None or log.fault is not None
            return rules is not None and (log.compliance.usage, log.compliance.ruleset) == (rules.usage, rules.ruleset)

        return [log if is_right(log) else (reread or self._reread)(log, rules) for log in logs]

    def _reread(self, log: Log, rules: "RuleSource | None") -> Log:
        return read_log(log.path, log.name, self.counters, rules, log.earlier_parts)

    def _stated_ruleset(self, folder: Folder) -> str | None:
        return stated_ruleset(self.options.ruleset, [folder.path] if folder.path else [])

    def clock(self) -> Clock:
        return Clock(1000 * time.time(), self.options.running)

    @property
    def counters(self) -> frozenset[str]:
        """The events that can stand in for an eval's position."""
        return frozenset(filter(None, (entry.usual.eval_spec.samples_event for entry in self.catalog.table.values())))

    @property
    def position_keys(self) -> frozenset[str]:
        """The keys of an event's metadata that tell, for some benchmark, how far a run has trained."""
        entries = self.catalog.table.values()
        benchmarks = (each for entry in entries for each in (entry.usual, entry.under(self.options.ruleset)))
        return frozenset(each.eval_spec.position for each in benchmarks)

    def assemble(self, read: Iterable[Read], reread: Reread | None = None) -> Iterator[Experiment]:
        """Make an experiment of each folder, in order.

        A ruleset that nothing states depends on all the benchmarks that are found. So from the first folder without a
        stated ruleset on, the experiments wait until everything has been read.
        """
        waiting: list[tuple[Folder, Sequence[Log], str | None]] = []
        for folder, logs in read:
            stated = self._stated_ruleset(folder)
            if stated and not waiting:
                yield self._experiment(folder, logs, stated, reread, assumed=False)
            else:
                waiting.append((folder, logs, stated))
        names = {self._name(logs) for _, logs, stated in waiting if not stated}
        newest = self.catalog.newest_with(name for name in self.catalog.table if name in names)
        for folder, logs, stated in waiting:
            ruleset = stated or newest.get(self._name(logs) or "")
            yield self._experiment(folder, logs, ruleset, reread, assumed=not stated)

    def _name(self, logs: Sequence[Log]) -> str | None:
        return most_common(map(self.spelled, logs))

    def spelled(self, log: Log) -> str | None:
        return self.catalog.spelled(name) if (name := log.text(BENCHMARK)) is not None else None

    def _experiment(
        self, folder: Folder, logs: Sequence[Log], ruleset: str | None, reread: Reread | None, assumed: bool
    ) -> Experiment:
        if folder.fault:
            return Experiment(path=folder.path, fault=folder.fault)
        name = self._name(logs)
        if self._rule_choice:
            logs = self._under_rules(logs, self._rule_choice.for_result(name, ruleset, folder.path), reread)
        benchmark = self.catalog.benchmark(name, ruleset) if name and name in self.catalog.table else None
        package = read_package(folder.path) if self.options.packages else NO_PACKAGE
        if self.options.seed_checker_bypass:
            package = package.granting(SEED_BYPASS)
        from_samples = self.options.bert_train_samples or TRAIN_SAMPLES in package.flags
        policy = ValuePolicy(benchmark.eval_spec, from_samples) if benchmark else None
        clock = patient(self.clock(), logs, benchmark)
        return Experiment(
            path=folder.path,
            runs=tuple(to_run(log, self.spelled(log), policy, clock) for log in logs),
            name=name,
            benchmark=benchmark,
            policy=policy,
            ruleset=ruleset,
            ruleset_assumed=assumed and ruleset is not None,
            round=stated_ruleset(None, [folder.path]) or ruleset,
            package=package,
            whole=folder.whole,
            ignored=folder.ignored,
            near_misses=folder.near_misses,
        )
