"""Decide which files, among files of any name, are runs of their own.

A submitted result is the one exception: each of its result_*.txt files counts, as it does for the official tools.
"""

import bisect
import os
import re
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

from rcp_checker.mllog.liveness import Clock, is_dead_launch
from rcp_checker.mllog.log import BENCHMARK, Log
from rcp_checker.mllog.reader import RANK_SKEW_MS
from rcp_checker.submission.discovery import RESULT_NAME, Ignored

DEAD_LAUNCH = "The launch ended before its run_start, so it is no run. Keep its log, as the committee may ask for it."
_BUNDLE = re.compile(r"\.(tar(\.\w+)?|tgz|zip)$")


class Policy(NamedTuple):
    """What differs between the commands that look for runs."""

    clock: Clock
    keep_unreadable: bool = True
    """Whether a file that may be a run, and cannot be read, stays among the runs so that it stops the command."""
    named: Collection[str] = ()
    """The paths that the user named one by one. Like result_*.txt files, they are meant as runs."""


class Classified(NamedTuple):
    runs: list[Log]
    dead_launches: list[Log]
    ignored: list[Ignored]


def classify(logs: Sequence[Log], policy: Policy) -> Classified:
    """Each log goes into exactly one of the three lists, in the order given."""
    files, neighbours = Classified([], [], []), _Neighbours(logs)
    for log in logs:
        if reason := _why_no_job(log, neighbours, policy):
            files.ignored.append(Ignored(log.name, reason))
        elif is_dead_launch(log, policy.clock):
            files.dead_launches.append(log)
        else:
            files.runs.append(log)
    return files


def _why_no_job(log: Log, neighbours: "_Neighbours", policy: Policy) -> str | None:
    meant_as_run = has_result_name(log) or log.path in policy.named
    # Other tools' logs, and the raw output of the same runs, often stand beside result_*.txt files.
    doubtful = not meant_as_run and neighbours.is_beside_results(log)
    if not meant_as_run and _BUNDLE.search(log.name):
        return "It is an archive of several files."
    if log.fault:
        return None if policy.keep_unreadable and not doubtful else log.fault.message
    if log.blank:
        return "It is empty."
    if not log.has_events:
        return None if policy.keep_unreadable and meant_as_run else "It holds no events."
    if not meant_as_run and (original := neighbours.original_of(log)):
        return f"It is the same run as {original.name}."
    if log.began_training:
        return "It holds no run_start, and stands beside result files." if doubtful and not log.has_start else None
    if not (log.started_ms or log.attempt.cache_cleared or BENCHMARK in log.declared):
        return "It holds events, but no training run."
    if neighbours.is_another_ranks(log):
        return "It seems to be another rank's log: it names no benchmark, and was launched with a job that does."
    return None


def has_result_name(log: Log) -> bool:
    return bool(RESULT_NAME.fullmatch(os.path.basename(log.path)))


class _Neighbours:
    """What the other files say about one of them."""

    def __init__(self, logs: Sequence[Log]) -> None:
        self._result_folders = {os.path.dirname(log.path) for log in logs if has_result_name(log)}
        trained = (log.attempt for log in logs if log.attempt.start and log.attempt.evals)
        self._launches = sorted(attempt.launched_ms for attempt in trained if attempt.launched_ms)
        self._originals: dict[Hashable, Log] = {}
        for log in sorted(logs, key=lambda log: (not has_result_name(log), os.path.islink(log.path))):
            if (launch := _launch_of(log)) and not _BUNDLE.search(log.name):
                self._originals.setdefault(launch, log)

    def is_beside_results(self, log: Log) -> bool:
        return os.path.dirname(log.path) in self._result_folders

    def original_of(self, log: Log) -> Log | None:
        """The log of which this is another form: a job's raw output, a link, or the source of a result file.

        A plain copy with the same ending is none of these. It stays, to be reported as a repeated run.
        """
        original = self._originals.get(_launch_of(log), log)
        other_ending = os.path.splitext(original.name)[1] != os.path.splitext(log.name)[1]
        other_form = other_ending or os.path.islink(log.path) or has_result_name(original)
        return original if original is not log and other_form else None

    def is_another_ranks(self, log: Log) -> bool:
        """Most events are logged by the first rank alone, so the others' files look like jobs that never get going."""
        if BENCHMARK in log.declared or (launched := log.attempt.launched_ms) is None:
            return False
        first = bisect.bisect_left(self._launches, launched - RANK_SKEW_MS)
        return first < bisect.bisect(self._launches, launched + RANK_SKEW_MS)


def _launch_of(log: Log) -> Hashable:
    return log.identity.launch if log.attempt.start else None
