"""Which files are runs? `Loader.load` answers that for every command.

It finds the files, reads them, sorts out those that are no jobs, and groups the rest into experiments.
"""

import contextlib
import functools
import itertools
import os
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from rcp_checker.base.files import unreadable
from rcp_checker.base.structs import replace
from rcp_checker.base.values import most_common
from rcp_checker.mllog.liveness import Clock
from rcp_checker.mllog.log import BENCHMARK, Log
from rcp_checker.mllog.parallel import Progress, read_logs
from rcp_checker.mllog.reader import LogRequest, read_log
from rcp_checker.mllog.source import READ_ERRORS, LogSource
from rcp_checker.mllog.to_run import to_run
from rcp_checker.mllog.value_policy import ValuePolicy
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import stated_ruleset
from rcp_checker.submission.disclosure import Disclosure
from rcp_checker.submission.discovery import (
    Folder,
    find_jobs,
    find_one_set,
    find_results,
    find_results_or_jobs,
    results_in,
)
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.grouping import by_benchmark, by_configuration, by_folder, by_machine
from rcp_checker.submission.package_files import NO_PACKAGE, read_package
from rcp_checker.submission.params import SEED_BYPASS, TRAIN_SAMPLES, WERROR
from rcp_checker.submission.patience import patient
from rcp_checker.submission.rotation import with_parts_joined
from rcp_checker.submission.run_filter import (
    Classified,
    classify,
    has_result_name,
    other_runs_beside,
    without_dead_launches,
    without_requeued,
)

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import RuleSource
    from rcp_checker.mllog.follower import Followers
    from rcp_checker.submission.rule_choice import RuleChoice


class Policy(NamedTuple):
    """All that differs between the commands that look for runs."""

    find: Callable[[Sequence[str]], list[Folder]]
    """Which files are looked at, and which of them together."""
    group: Literal["settings", "folder"] | None = None
    """How jobs are split into experiments: by benchmark, machine and settings, or by their folders as well."""
    keep_unreadable: bool = True
    """Whether a file that may be a run, and cannot be read, stays among the runs so that it stops the command."""
    every_file: bool = False
    """Whether each file is taken for a run, whatever it holds. Only the stand-ins for official functions do that."""
    splits: bool = False
    """Whether a file that holds several runs is split into them. A result's log is one run in any case."""


RESULT_FOLDERS = Policy(find_results)
ONE_SET = Policy(find_one_set, splits=True)
JOBS = Policy(find_jobs, "settings", keep_unreadable=False, splits=True)
RESULTS_OR_JOBS = Policy(find_results_or_jobs, "folder", splits=True)


_OPTIONS = {TRAIN_SAMPLES: "--bert-train-samples", SEED_BYPASS: "--seed-checker-bypass", WERROR: "--strict"}


class ReadingOptions(Struct, frozen=True):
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
    werror: bool = False

    @property
    def flags(self) -> dict[str, str]:
        """The package checker's flags that these options stand for, each with the name of our option."""
        given = {TRAIN_SAMPLES: self.bert_train_samples, SEED_BYPASS: self.seed_checker_bypass, WERROR: self.werror}
        return {flag: _OPTIONS[flag] for flag, is_given in given.items() if is_given}


class Loader(Struct, frozen=True, dict=True):
    catalog: Catalog
    options: ReadingOptions = ReadingOptions()
    jobs: int = 1
    progress: Progress | None = None
    followers: "Followers | None" = None
    """With these, a second call reads only what the files have gained."""
    working_names: bool = False
    """Whether a reference's working name is read as its benchmark's real one."""

    def load(self, paths: Sequence[str], policy: Policy = RESULT_FOLDERS) -> Iterator[Experiment]:
        """The experiments at or below the paths. They come one by one, so one can be judged while others are read."""
        return self.assemble(self.read(paths, policy), policy)

    def read(self, paths: Sequence[str], policy: Policy) -> Iterator[Classified]:
        """The first half of `load`, which opens the files."""
        folders = policy.find(paths)
        requests = [
            [LogRequest(LogSource.of(path), name, rules) for path, name in folder.files]
            for folder, rules in zip(folders, self._likely_rules(folders), strict=True)
        ]
        with contextlib.closing(self._read_all([*itertools.chain(*requests)])) as stream:
            for folder, own in zip(folders, requests, strict=True):
                logs = list(itertools.islice(stream, len(own)))
                if policy.every_file or not logs:
                    yield Classified(folder, logs)
                else:
                    yield self._classified(folder, logs, own[0].rules, policy)

    def assemble(self, read: Iterable[Classified], policy: Policy = RESULT_FOLDERS) -> Iterator[Experiment]:
        """The second half of `load`, which makes runs of the logs and groups them."""
        parts = (part for files in read for part in self._parts(files, policy))
        for files, ruleset, assumed in self._with_rulesets(parts):
            experiment = self._experiment(files, ruleset, assumed)
            for part in by_machine(experiment) if policy.group else [experiment]:
                yield from by_configuration(part) if policy.group and files.folder.of_jobs else [part]

    def clock(self) -> Clock:
        return Clock(1000 * time.time(), self.options.running)

    def spelled(self, log: Log) -> str | None:
        name = self.catalog.spelled(logged) if (logged := log.text(BENCHMARK)) is not None else None
        if name and self.working_names and name not in self.catalog.table:
            return self.catalog.with_working_name(name) or name
        return name

    @functools.cached_property
    def counters(self) -> frozenset[str]:
        """The events that can stand in for an eval's position."""
        return frozenset(filter(None, (entry.usual.eval_spec.samples_event for entry in self.catalog.table.values())))

    def _read_all(self, requests: Sequence[LogRequest]) -> Generator[Log, None, None]:
        if self.followers:
            return (self.followers.poll(request) for request in requests)
        return read_logs(requests, self.counters, self.jobs, self.progress)

    def _read_one(self, request: LogRequest) -> Log:
        return self.followers.poll(request) if self.followers else read_log(request, self.counters)

    def _classified(self, folder: Folder, logs: list[Log], rules: "RuleSource | None", policy: Policy) -> Classified:
        logs, parts = with_parts_joined(logs, lambda source, name: self._read_one(LogRequest(source, name, rules)))
        folder = replace(folder, ignored=(*folder.ignored, *parts), named=folder.named - {each.file for each in parts})
        if policy.splits:
            pieces = [self._split(log, rules) if log.name not in folder.named else ([log], []) for log in logs]
            logs, requeued = ([log for each in side for log in each] for side in zip(*pieces, strict=True))
            logs, attempts = without_requeued(logs, requeued)
            folder = replace(folder, ignored=(*folder.ignored, *attempts))
        if folder.beside:
            sources = {name: LogSource.of(os.path.join(folder.path, name)) for name in folder.beside}
            packed = [self._read_one(LogRequest(source, name)) for name, source in sources.items()]
            folder = replace(folder, near_misses=(*folder.near_misses, *other_runs_beside(logs, packed)))
        return classify(folder, logs, self.clock(), policy.keep_unreadable)

    def _split(self, log: Log, rules: "RuleSource | None") -> tuple[list[Log], list[Log]]:
        if (log.attempts == 1 and log.began_training) or not log.has_events or has_result_name(log):
            return [log], []
        from rcp_checker.mllog.launch_offsets import launches_of  # A plain check needs neither.
        from rcp_checker.submission.splitting import split

        try:
            launches = self.followers.launches_of(log) if self.followers else launches_of(log.source)
        except READ_ERRORS as error:
            return [Log(log.source, log.name, fault=unreadable(log.name, error).finding)], []
        entry = self.catalog.table.get(self.spelled(log) or "")
        spec = entry.under(self.options.ruleset).eval_spec if entry else None
        return split(log, launches, lambda source, name: self._read_one(LogRequest(source, name, rules)), spec)

    def _parts(self, files: Classified, policy: Policy) -> list[Classified]:
        if not (policy.group and files.folder.of_jobs and files.jobs):
            return [files]
        parts = by_folder(files) if policy.group == "folder" else [files]
        return [each for part in parts for each in by_benchmark(part, self.spelled)]

    @functools.cached_property
    def _rule_choice(self) -> "RuleChoice | None":
        if not self.options.comply:
            return None
        from rcp_checker.submission.rule_choice import RuleChoice

        return RuleChoice(self.catalog, self.options.rules, self.options.rules_optional)

    def _likely_rules(self, folders: Sequence[Folder]) -> "Sequence[RuleSource | None]":
        """For each folder, the compliance rules to read it under. `_under_rules` corrects a wrong guess."""
        if self._rule_choice is None:
            return [None] * len(folders)
        return self._rule_choice.guesses(folders, [self._stated_ruleset(folder) for folder in folders])

    def _under_rules(self, log: Log, rules: "RuleSource | None") -> Log:
        if log.compliance is None:
            right = rules is None or log.fault is not None
        else:
            right = rules is not None and (log.compliance.usage, log.compliance.ruleset) == (rules.usage, rules.ruleset)
        if right:
            return log
        again = self._read_one(LogRequest(log.source, log.name, rules))
        return replace(again, description=log.description, copies=log.copies)

    def _stated_ruleset(self, folder: Folder) -> str | None:
        return stated_ruleset(self.options.ruleset, [folder.path] if folder.path else [])

    def _with_rulesets(self, read: Iterable[Classified]) -> Iterator[tuple[Classified, str | None, bool]]:
        """Each folder in order, with its ruleset and whether that is assumed.

        A ruleset that nothing states depends on all the benchmarks that are found. So from the first folder without a
        stated ruleset on, the folders wait until everything has been read.
        """
        waiting: list[tuple[Classified, str | None]] = []
        for files in read:
            stated = self._stated_ruleset(files.folder)
            if stated and not waiting:
                yield files, stated, False
            else:
                waiting.append((files, stated))
        unstated = [files for files, stated in waiting if not stated]
        # A lone log among results may be a stray one, and must not take the others to its own round.
        sets = [files for files in unstated if files.folder.of_jobs or len(files.jobs) > 1]
        newest = self._newest_with(unstated) | self._newest_with(sets)
        for files, stated in waiting:
            yield files, stated or newest.get(self._name(files) or ""), not stated

    def _newest_with(self, read: Iterable[Classified]) -> dict[str, str]:
        names = set(map(self._name, read))
        return self.catalog.newest_with(name for name in self.catalog.table if name in names)

    def _name(self, files: Classified) -> str | None:
        return most_common(map(self.spelled, files.runs or files.jobs))

    def _experiment(self, files: Classified, ruleset: str | None, assumed: bool) -> Experiment:
        folder, logs, name = files.folder, files.jobs, self._name(files)
        if folder.fault:
            return Experiment(path=folder.path, fault=folder.fault)
        if self._rule_choice and logs:
            rules = self._rule_choice.for_result(name, ruleset, folder.path)
            logs = [self._under_rules(log, rules) for log in logs]
        benchmark = self.catalog.benchmark(name, ruleset) if name and name in self.catalog.table else None
        package = read_package(folder.path, ruleset) if self.options.packages else NO_PACKAGE
        package = package.granting(self.options.flags)
        policy = ValuePolicy(benchmark.eval_spec, TRAIN_SAMPLES in package.flags) if benchmark else None
        clock = patient(self.clock(), logs, benchmark)
        shown = Disclosure(self.catalog, benchmark, self.options.rules)
        experiment = Experiment(
            path=folder.path,
            runs=tuple(shown.of_run(to_run(log, self.spelled(log), policy, clock)) for log in logs),
            name=name,
            benchmark=benchmark,
            policy=policy,
            ruleset=ruleset,
            ruleset_assumed=assumed and ruleset is not None,
            round=stated_ruleset(None, [folder.path]) or ruleset,
            package=package,
            whole=_is_one_result(folder, logs) if folder.of_jobs else folder.whole,
            ignored=folder.ignored,
            near_misses=folder.near_misses,
            fault=next((log.compliance.fault for log in logs if log.compliance and log.compliance.fault), None),
        )
        return without_dead_launches(experiment, files)


def _is_one_result(folder: Folder, jobs: Sequence[Log]) -> bool:
    """Whether these jobs are exactly the result_*.txt files of their folder."""
    return {log.name for log in jobs} == set(results_in(folder.path or "."))
