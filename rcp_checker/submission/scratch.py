"""A scratch folder as it really is: files of any name, several experiments, dead launches, and other files."""

import collections
import functools
import os
import re
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rcp_checker.base.findings import UsageError
from rcp_checker.base.values import grouped
from rcp_checker.base.words import natural_key
from rcp_checker.mllog.follow import Follower
from rcp_checker.mllog.liveness import has_ended
from rcp_checker.mllog.log import BATCH_SIZE, Log
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.discovery import Folder, Ignored, common_folder, find_logs, joined
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import Loader
from rcp_checker.submission.rotation import with_parts_joined
from rcp_checker.submission.run_filter import Policy, classify, has_result_name
from rcp_checker.submission.settings import configuration, mixed_settings

MOST_DEAD_LAUNCHES = 3
"""After this many launches in a row that came to nothing, the next is not expected to do better."""
TICK_MS = 30_000
"""Time alone can turn a silent job into a dead one, or an init into a slow one. So they are judged again this often."""


class Contents(NamedTuple):
    experiments: list[Experiment]
    """One for each benchmark, batch size and set of settings."""
    ignored: list[Ignored]


class Scratch:
    """Each `look` reads only what is new. Files are named relative to `root`."""

    def __init__(self, paths: Sequence[str], loader: Loader) -> None:
        if not paths:
            raise UsageError("Name at least one folder or log file.")
        if absent := [path for path in paths if not os.path.exists(path)]:
            raise UsageError(f"{absent[0]} does not exist.")
        self._paths, self._loader = paths, loader.of_bare_logs(loader.options.ruleset)
        self._followers: dict[tuple[str, tuple[str, ...]], Follower] = {}
        """They are kept by the name of the file, and the earlier parts that it is read with."""
        self._logs: list[Log] = []
        self._last: tuple[object, Contents] | None = None
        self.root = common_folder(paths)

    def look(self) -> Contents:
        """Read what is new. This returns the same object again if no log has changed and little time has passed."""
        logs, ignored = self._poll()
        tick = None if all(map(has_ended, logs)) else self._loader.clock().now_ms // TICK_MS
        self._logs, state = logs, (logs, ignored, tick)
        if self._last is None or self._last[0] != state:
            self._last = state, self._contents(logs, list(ignored))
        return self._last[1]

    def doubtful_files(self) -> list[str]:
        """The files of the last look that seem to be the logs of jobs, though no event can be read from them."""
        families = grouped(self._logs, lambda log: re.sub(r"\d+", "0", log.name))
        with_events = [logs for logs in families.values() if any(log.has_events for log in logs)]
        return [log.name for logs in with_events or families.values() for log in _doubtful(logs)]

    def _contents(self, logs: Sequence[Log], ignored: list[Ignored]) -> Contents:
        by_name: dict[str | None, list[Log]] = collections.defaultdict(list)
        files = classify(logs, Policy(self._loader.clock(), keep_unreadable=False))
        ignored += files.ignored
        for log in (*files.runs, *files.dead_launches):
            by_name[self._loader.spelled(log)].append(log)
        if None in by_name and len(by_name) == 2:  # Jobs name their benchmark some time after their launch.
            unnamed = by_name.pop(None)
            next(iter(by_name.values())).extend(unnamed)
        experiments = self._loader.assemble(
            ((Folder(self.root, whole=False), logs) for logs in by_name.values()),
            lambda log, rules: self._followers[log.name, log.earlier_parts].hold_against(rules),
        )
        return Contents([part for experiment in experiments for part in by_configuration(experiment)], ignored)

    def _poll(self) -> tuple[list[Log], list[Ignored]]:
        folder, loader = joined(find_logs(self._paths), self.root), self._loader
        known, self._followers = self._followers, {}
        likely_rules = functools.cache(lambda: loader.likely_rules([folder])[0])

        def poll(path: str, name: str, earlier_parts: tuple[str, ...] = ()) -> Log:
            follower = known.get((name, earlier_parts)) or Follower(
                path, name, loader.counters, likely_rules(), loader.position_keys, earlier_parts
            )
            self._followers[name, earlier_parts] = follower
            return follower.poll()

        files = [poll(path, name) for path, name in folder.files]
        logs, parts = with_parts_joined(files, lambda log, paths: poll(log.path, log.name, paths))
        return logs, [*folder.ignored, *parts]


def _doubtful(family: Sequence[Log]) -> list[Log]:
    """The names of a family differ only in their numbers. One job may fail before its first event, but not all."""
    in_order = sorted(family, key=lambda log: natural_key(log.name))
    newest = in_order[max((place + 1 for place, log in enumerate(in_order) if log.has_events), default=0) :]
    if len(newest) >= MOST_DEAD_LAUNCHES:
        return newest
    return [log for log in in_order if log.fault or (has_result_name(log) and not (log.blank or log.has_events))]


def _mistakes(run: Run, benchmark: Benchmark | None) -> set[str | None]:
    """A setting that breaks a rule, and that nobody would tune, makes a faulty run and not another experiment."""
    keys = {breach.key for breach in run.compliance.breaches} if run.compliance else set()
    return {key for key in keys if benchmark and not benchmark.is_hyperparameter(str(key))}


def by_configuration(experiment: Experiment) -> list[Experiment]:
    """A run that has not logged all of its configuration joins the largest group that it does not contradict."""
    keys = mixed_settings(experiment.runs, experiment.benchmark).keys()

    def stated(run: Run) -> frozenset[tuple[str, Hashable]]:
        own = {key: run.settings[key] for key in keys - _mistakes(run, experiment.benchmark) if key in run.settings}
        return frozenset(configuration(own | ({BATCH_SIZE: run.batch_size} if run.batch_size else {})))

    counts = collections.Counter(map(stated, experiment.runs))
    sizes = collections.Counter[frozenset[tuple[str, Hashable]]]()
    group_of = {}
    for own in sorted(counts, key=lambda each: (-len(each), -counts[each])):
        group_of[own] = max((other for other in sizes if own < other), key=sizes.__getitem__, default=own)
        sizes[group_of[own]] += counts[own]
    in_order = tuple(sorted(experiment.runs, key=lambda run: run.start_order))
    groups = replace(experiment, runs=in_order, in_scratch=True).split(lambda run: group_of[stated(run)])
    return sorted((groups[each] for each in sizes), key=lambda each: each.runs[0].batch_size or 0)
