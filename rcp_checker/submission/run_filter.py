"""Decide from their events which files are runs, which are launches that came to nothing, and which are neither."""

import bisect
import functools
import itertools
import os
import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.mllog.liveness import Clock, is_dead_launch
from rcp_checker.mllog.log import BENCHMARK, Log
from rcp_checker.mllog.reader import RANK_SKEW_MS
from rcp_checker.mllog.source import COMPRESSIONS, unpacked_name
from rcp_checker.submission.discovery import RESULT_NAME, Folder, Ignored, results_in
from rcp_checker.submission.experiment import Experiment

DEAD_LAUNCH = "The launch ended before its run_start, so it is no run. Keep its log, as the committee may ask for it."
REQUEUED = "It is an attempt that was cut off and launched again, so it is no run of its own."
EMPTY = "It is empty."
NO_COPY = "It is no copy of the plain log of that name, which alone counts. If it is a run, unpack it to another name."
MOST_COPIES = 8
"""No more files of one run are looked at, so that many copies do not take quadratic time."""
_BUNDLE = re.compile(r"\.(tar(\.\w+)?|tgz|zip)$")
_CHECKS_OUTPUT = re.compile(r"(^|/)(compliance|audit)[^/]*$|_env\.log[^/]*$")
"""The usual launcher runs MLCommons' checkers after each run, and they quote its events."""


class Classified(NamedTuple):
    folder: Folder
    """Its `ignored` says why each of `others` is passed over."""
    jobs: Sequence[Log]
    """The runs and the dead launches, in the order of the folder's names."""
    dead: frozenset[str] = frozenset()
    """The names of the dead launches. An empty result_*.txt file is one of them."""
    others: Sequence[Log] = ()

    @property
    def runs(self) -> list[Log]:
        return [log for log in self.jobs if log.name not in self.dead]


def classify(folder: Folder, logs: Sequence[Log], clock: Clock, keep_unreadable: bool = True) -> Classified:
    """With `keep_unreadable`, a file that may be a run and cannot be read stays one, so that it stops the command.

    If no file is a run, those with events then stay, or else all, so that the command can say what they lack.
    """
    neighbours = _Neighbours(logs)
    reasons = {log.name: _why_no_job(log, neighbours, log.name in folder.named, keep_unreadable) for log in logs}
    jobs = [log for log in logs if not reasons[log.name]]
    if folder.of_jobs or len(jobs) < len(logs):
        jobs = list(map(neighbours.with_its_copies, jobs))
    dead = frozenset(log.name for log in jobs if is_dead_launch(log, clock))
    if keep_unreadable and len(dead) == len(jobs):
        jobs, dead = [log for log in logs if log.has_events] or list(logs), frozenset()
    ignored = (Ignored(name, reason) for name, reason in reasons.items() if reason)
    others = [log for log in logs if reasons[log.name]]
    return Classified(replace(folder, ignored=(*folder.ignored, *ignored)), jobs, dead, others)


def other_runs_beside(logs: Sequence[Log], packed: Sequence[Log]) -> list[Ignored]:
    """Those compressed files of a result's folder that have the name of one of its logs, and are no copy of it."""
    neighbours = _Neighbours([*logs, *packed])
    return [Ignored(log.name, NO_COPY) for log in packed if not neighbours.is_compressed_copy(log)]


def without_requeued(logs: Sequence[Log], requeued: Sequence[Log]) -> tuple[list[Log], list[Ignored]]:
    """An attempt that a job's output shows to be requeued may have a file of its own too."""
    attempts = {log.identity for log in requeued if log.identity.start_ms}
    is_attempt = grouped(logs, lambda log: bool(attempts) and log.identity in attempts and not has_result_name(log))
    return is_attempt.get(False, []), [Ignored(log.name, REQUEUED) for log in is_attempt.get(True, ())]


def without_dead_launches(experiment: Experiment, files: Classified) -> Experiment:
    """Take the dead launches out of the runs, and name them as passed over, unless they are submitted as runs."""
    left_out = files.dead - _submitted([log for log in files.jobs if log.name in files.dead], experiment)
    ignored = (*experiment.ignored, *(passed_over(log) for log in files.jobs if log.name in left_out))
    return replace(
        experiment,
        runs=tuple(run for run in experiment.runs if run.file not in left_out),
        dead_launches=tuple(run for run in experiment.runs if run.file in left_out),
        ignored=ignored,
        near_misses=(*experiment.near_misses, *(each for each in ignored if each.file in files.folder.named)),
    )


def passed_over(dead_launch: Log) -> Ignored:
    return Ignored(dead_launch.name, DEAD_LAUNCH if dead_launch.has_events else EMPTY)


def _submitted(logs: Sequence[Log], experiment: Experiment) -> set[str]:
    """A folder with exactly as many result_*.txt files as a result needs is one, and each of them is then a run.

    That is how the official tools see it. Weak scaling has no fixed number of runs, and submits all of them.
    """
    folders = grouped(filter(has_result_name, logs), lambda log: os.path.dirname(log.source.path) or ".")
    needed = experiment.benchmark.runs if experiment.benchmark else None
    results = (own for folder, own in folders.items() if experiment.weak_scaling or len(results_in(folder)) == needed)
    return {log.name for own in results for log in own}


def _why_no_job(log: Log, neighbours: "_Neighbours", named: bool, keep_unreadable: bool) -> str | None:
    meant_as_run = has_result_name(log) or named
    # Other tools' logs, and the raw output of the same runs, often stand beside result_*.txt files.
    doubtful = not meant_as_run and neighbours.is_beside_results(log)
    if not meant_as_run and _BUNDLE.search(log.name):
        return "It is an archive of several files."
    if not named and neighbours.is_compressed_copy(log):
        return "It is a compressed copy of another log."
    if log.fault:
        return None if keep_unreadable and not doubtful else log.fault.message
    if log.blank:
        return None if has_result_name(log) else EMPTY
    if not log.has_events:
        return None if keep_unreadable and meant_as_run else "It holds no events."
    if not meant_as_run and neighbours.only_quotes(log):
        return "It is a launcher's side file, which only quotes events."
    if not meant_as_run and (original := neighbours.original_of(log)):
        return f"It is the same run as {original.name}."
    if log.began_training:
        return "It holds no run_start, and stands beside result files." if doubtful and not log.has_start else None
    if has_result_name(log):
        return None
    if not (log.started_ms or log.attempt.cache_cleared or BENCHMARK in log.declared):
        return "It holds events, but no training run."
    if neighbours.is_another_ranks(log):
        return "It seems to be another rank's log: it names no benchmark, and was launched with a job that does."
    return None


def has_result_name(log: Log) -> bool:
    return bool(RESULT_NAME.fullmatch(os.path.basename(log.source.path)))


class _Neighbours:
    """What the other files say about one of them."""

    def __init__(self, logs: Sequence[Log]) -> None:
        self._logs = logs

    @functools.cached_property
    def _result_folders(self) -> set[str]:
        return {os.path.dirname(log.source.path) for log in self._logs if has_result_name(log)}

    @functools.cached_property
    def _launches(self) -> list[float]:
        trained = (log.attempt for log in self._logs if log.attempt.start and log.attempt.evals)
        return sorted(attempt.launched_ms for attempt in trained if attempt.launched_ms)

    @functools.cached_property
    def _originals(self) -> dict[Hashable, Log]:
        originals: dict[Hashable, Log] = {}
        for log in sorted(self._logs, key=_precedence):
            if (launch := _launch_of(log)) and not (_BUNDLE.search(log.name) or self.only_quotes(log)):
                originals.setdefault(launch, log)
                originals.setdefault(log.identity.times or launch, log)
        return originals

    @functools.cached_property
    def _starts(self) -> set[float | None]:
        return {log.started_ms for log in self._logs if not _CHECKS_OUTPUT.search(log.name)}

    @functools.cached_property
    def _own_files(self) -> dict[float | None, Log]:
        """The files of single runs, by the time at which each of their attempts was launched."""
        own = (log for log in self._logs if not (log.source.shares_file or self.only_quotes(log)))
        return {each.launched_ms: log for log in own for each in (log.attempt, log.earlier) if each}

    @functools.cached_property
    def _by_launch(self) -> dict[Hashable, list[Log]]:
        return grouped((log for log in self._logs if _launch_of(log) and not _BUNDLE.search(log.name)), _launch_of)

    @functools.cached_property
    def _by_name(self) -> dict[str, Log]:
        return {log.name: log for log in self._logs}

    def with_its_copies(self, log: Log) -> Log:
        """A launcher may describe the machine only in the job's output, which holds the same run again."""
        if not (others := [each for each in self._by_launch.get(_launch_of(log), ())[:MOST_COPIES] if each is not log]):
            return log
        description = next((each.description for each in (log, *others) if each.description), None)
        copies = tuple(each.source.path for each in others if not each.source.shares_file)
        return replace(log, description=description, copies=copies)

    def is_compressed_copy(self, log: Log) -> bool:
        """A name may have been used twice, so the events decide. The copy may have been made while the job ran."""
        if not log.source.compressed or log.fault:
            return False
        stem = unpacked_name(log.name)
        forms = (self._by_name.get(stem + ending) for ending in ("", *COMPRESSIONS))
        earlier = filter(None, itertools.takewhile(lambda form: form is not log, forms))
        return any(not form.fault and _is_same_launch(form, log) for form in earlier)

    def only_quotes(self, log: Log) -> bool:
        """Whatever its name, a file stays if it holds a whole run that no other has."""
        is_whole = log.has_start and log.attempt.evals and BENCHMARK in log.declared
        return bool(_CHECKS_OUTPUT.search(log.name)) and (not is_whole or log.started_ms in self._starts)

    def is_beside_results(self, log: Log) -> bool:
        return os.path.dirname(log.source.path) in self._result_folders

    def original_of(self, log: Log) -> Log | None:
        """The log of which this is another form: a job's raw output, a link, or the source of a result file.

        A plain copy with the same ending is none of these. It stays, to be reported as a repeated run.
        """
        original = self._originals.get(_launch_of(log), log)
        if original is log:  # A file that joins several ranks' logs has more seeds than the first rank's own.
            original = self._originals.get(log.identity.times, log)
        if original is log and log.source.shares_file and log.attempt.launched_ms and not log.attempt.stop:
            return self._own_files.get(log.attempt.launched_ms)
        other_ending = os.path.splitext(original.name)[1] != os.path.splitext(log.name)[1]
        other_form = other_ending or os.path.islink(log.source.path) or has_result_name(original)
        other_form = other_form or log.source.shares_file or original.source.shares_file
        return original if original is not log and other_form else None

    def is_another_ranks(self, log: Log) -> bool:
        """Most events are logged by the first rank alone, so the others' files look like jobs that never get going."""
        if BENCHMARK in log.declared or (launched := log.attempt.launched_ms) is None:
            return False
        first = bisect.bisect_left(self._launches, launched - RANK_SKEW_MS)
        return first < bisect.bisect(self._launches, launched + RANK_SKEW_MS)


def _precedence(log: Log) -> tuple[bool, ...]:
    """Of several forms of one run, one that has its end comes first, and then the one that is most its own."""
    is_shared = log.source.shares_file or log.attempts > 1
    return not has_result_name(log), os.path.islink(log.source.path), log.attempt.stop is None, is_shared


def _is_same_launch(plain: Log, packed: Log) -> bool:
    if launch := _launch_of(packed):
        return launch == _launch_of(plain) and (packed.last_ms or 0) <= (plain.last_ms or 0)
    return (packed.started_ms, packed.last_ms, packed.has_events) == (plain.started_ms, plain.last_ms, plain.has_events)


def _launch_of(log: Log) -> Hashable:
    return log.identity.launch if log.attempt.start else None
