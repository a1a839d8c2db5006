"""A scratch folder, loaded again and again while its jobs write to it."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rcp_checker.base.findings import UsageError
from rcp_checker.base.values import grouped
from rcp_checker.base.words import natural_key
from rcp_checker.mllog.follower import Followers
from rcp_checker.mllog.liveness import has_ended
from rcp_checker.mllog.log import Log
from rcp_checker.submission.discovery import Ignored, common_folder, require_paths
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import JOBS, Loader
from rcp_checker.submission.run_filter import DEAD_LAUNCH, has_result_name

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
        require_paths(paths)
        if absent := [path for path in paths if not os.path.exists(path)]:
            raise UsageError(f"{absent[0]} does not exist.")
        self._followers = Followers(loader.counters, _position_keys(loader))
        self._paths, self._loader = paths, replace(loader, followers=self._followers)
        self._logs: list[Log] = []
        self._last: tuple[object, Contents] | None = None
        self.root = common_folder(paths)

    def look(self) -> Contents:
        """Read what is new. This returns the same object again if no log has changed and little time has passed."""
        (files,) = self._loader.read(self._paths, JOBS)
        self._followers.keep_only(set(files.folder.names))
        self._logs = [*files.jobs, *files.others]
        tick = None if all(map(has_ended, files.jobs)) else self._loader.clock().now_ms // TICK_MS
        if self._last is None or self._last[0] != (files, tick):
            experiments = list(self._loader.assemble([files], JOBS))
            # A dead launch that logged anything is shown with its group.
            ignored = [each for experiment in experiments for each in experiment.ignored if each.reason != DEAD_LAUNCH]
            self._last = (files, tick), Contents([each for each in experiments if each.jobs], ignored)
        return self._last[1]

    def doubtful_files(self) -> list[str]:
        """The files of the last look that seem to be the logs of jobs, though no event can be read from them."""
        families = grouped(self._logs, lambda log: re.sub(r"\d+", "0", log.name))
        with_events = [logs for logs in families.values() if any(log.has_events for log in logs)]
        return [log.name for logs in with_events or families.values() for log in _doubtful(logs)]


def _position_keys(loader: Loader) -> frozenset[str]:
    """The keys of an event's metadata that tell, for some benchmark, how far a run has trained."""
    entries, ruleset = loader.catalog.table.values(), loader.options.ruleset
    return frozenset(each.eval_spec.position for entry in entries for each in (entry.usual, entry.under(ruleset)))


def _doubtful(family: Sequence[Log]) -> list[Log]:
    """The names of a family differ only in their numbers. One job may fail before its first event, but not all."""
    in_order = sorted(family, key=lambda log: natural_key(log.name))
    newest = in_order[max((place + 1 for place, log in enumerate(in_order) if log.has_events), default=0) :]
    if len(newest) >= MOST_DEAD_LAUNCHES:
        return newest
    return [log for log in in_order if log.fault or (has_result_name(log) and not (log.blank or log.has_events))]
