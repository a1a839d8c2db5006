"""A scratch folder as it really is: files of any name, several experiments, dead launches, and other files."""

import collections
import os
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rcp_checker.base.findings import UsageError
from rcp_checker.base.values import canonical
from rcp_checker.mllog.follow import Follower
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.run import Run
from rcp_checker.submission.discovery import Folder, Ignored, find_logs
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import Loader
from rcp_checker.submission.run_filter import Policy, classify
from rcp_checker.submission.settings import mixed_settings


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
        self._paths, self._loader = paths, replace(loader, packages=False)
        self._followers: dict[str, Follower] = {}
        self._last: tuple[object, Contents] | None = None
        root = os.path.commonpath([os.path.abspath(p if os.path.isdir(p) else os.path.dirname(p)) for p in paths])
        self.root = root if os.path.isabs(paths[0]) else os.path.relpath(root)

    def look(self) -> Contents:
        """The very same object as last time, if no log has changed or fallen silent."""
        logs, ignored = self._poll()
        state = (logs, list(map(self._loader.clock().is_live, logs)), ignored)
        if self._last is None or self._last[0] != state:
            self._last = state, self._contents(logs, list(ignored))
        return self._last[1]

    def _contents(self, logs: Sequence[Log], ignored: list[Ignored]) -> Contents:
        by_name: dict[str | None, list[Log]] = collections.defaultdict(list)
        files = classify(logs, Policy(self._loader.clock(), keep_unreadable=False))
        ignored += files.ignored
        for log in (*files.runs, *files.dead_launches):
            by_name[self._loader.spelled(log)].append(log)
        if None in by_name and len(by_name) == 2:  # Jobs name their benchmark some time after their launch.
            unnamed = by_name.pop(None)
            next(iter(by_name.values())).extend(unnamed)
        experiments = self._loader.assemble((Folder(self.root, whole=False), logs) for logs in by_name.values())
        return Contents([part for experiment in experiments for part in _split(experiment)], ignored)

    def _poll(self) -> tuple[list[Log], list[Ignored]]:
        folders, counters = find_logs(self._paths), self._loader.counters
        followers, ignored = {}, list[Ignored]()
        for folder in folders:
            prefix = os.path.relpath(folder.path, self.root)
            ignored += [Ignored(prefix, folder.fault.message)] if folder.fault else []
            ignored += [Ignored(os.path.normpath(os.path.join(prefix, i.file)), i.reason) for i in folder.ignored]
            for path, file in folder.files:
                name = os.path.normpath(os.path.join(prefix, file))
                followers[name] = self._followers.get(name) or Follower(path, name, counters)
        self._followers = followers
        return [follower.poll() for follower in followers.values()], ignored


def _split(experiment: Experiment) -> list[Experiment]:
    """A run that has not logged all of its configuration joins the largest group that it does not contradict."""
    keys = mixed_settings(experiment.runs, experiment.benchmark).keys()

    def configuration(run: Run) -> frozenset[tuple[str | None, Hashable]]:
        own = [(key, canonical(run.settings[key])) for key in keys if key in run.settings]
        return frozenset([*own, (None, run.batch_size)] if run.batch_size else own)

    alike = collections.defaultdict(list)
    for run in experiment.runs:
        alike[configuration(run)].append(run)
    groups: dict[frozenset[tuple[str | None, Hashable]], list[Run]] = {}
    for own in sorted(alike, key=lambda each: (-len(each), -len(alike[each]))):
        fitting = [other for other in groups if own < other]
        groups.setdefault(max(fitting, key=lambda other: len(groups[other]), default=own), []).extend(alike[own])
    ordered = (sorted(runs, key=lambda run: run.start_order) for runs in groups.values())
    return sorted(
        (replace(experiment, runs=tuple(runs)) for runs in ordered), key=lambda each: each.runs[0].batch_size or 0
    )
