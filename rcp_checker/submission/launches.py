"""The launches of a scratch folder that have given no run. A job may die, or wait, before it logs a single event."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rcp_checker.base.values import grouped
from rcp_checker.base.words import natural_key
from rcp_checker.mllog.liveness import MINUTE_MS, Clock, last_event_ms
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.reader import RANK_SKEW_MS
from rcp_checker.mllog.source import LogSource, unpacked_name
from rcp_checker.submission.run_filter import Classified, has_result_name

_JOB_NUMBER = re.compile(r"[^\W_]*\d[^\W_]*")
"""A word with a digit in it, such as a count, a date or a hash."""
_OUTPUT = re.compile(r"\.(out|err|log|txt|[oe]\d+|\d+)$|std(out|err)$|(^|/)(job|slurm|run|log)[^./]*$")
_SLURM = re.compile(r"(^|/)slurm-\d[^/]*\.out$")
_SIDE_FILE = re.compile(
    r"(?<![a-z\d])(env|compliance|audit|config|mountcheck|nccl|dmesg|power|[a-z]*rank|node|host(?:file)?|gpu|worker|core"
    r"|checkpoint|ckpt|smi|dcgm|sysinfo|topo|wandb|debug|tfevent|nsys|profile|report)s?(?![a-z])"
)
"""Launchers write such files beside a run's log, often several for one launch. As in 8gpu, a word may tell a size."""


class Launches(NamedTuple):
    """The files that are no runs and yet tell of a job. Each launch is named by one of its files."""

    fruitless: tuple[str, ...] = ()
    """The launches since the last run that ended without one."""
    pending: tuple[str, ...] = ()
    """The jobs that may be alive, and have not yet logged enough to be among the runs."""
    doubtful: tuple[str, ...] = ()
    """The files and folders that may hold runs, and from which no event can be read."""


class _File(NamedTuple):
    log: Log
    written_ms: float


def launches_in(files: Classified, clock: Clock) -> Launches:
    runs = [_File(log, log.source.written_ms()) for log in files.runs]
    dead = [log for log in files.jobs if log.name in files.dead]
    names = _Names(files.jobs)
    copies = [log for log in files.others if log.began_training]
    bare = [log for log in files.others if not log.began_training and names.is_output(log)]
    traces = [_File(log, log.source.written_ms()) for log in (*dead, *bare) if not log.fault]
    traces = [each for each in traces if each.log.name in files.dead or not _is_part_of_a_run(each.log, runs)]
    traces += _bare_folders(files, [*files.jobs, *copies, *bare], runs)
    with_runs = {_family(path) for log in (*files.runs, *copies) for path in _with_folders(log.name)}
    fruitless, pending = [_logged_launches(traces, runs, clock)], list[list[_File]]([[]])
    for family, own in grouped(traces, lambda each: _family(each.log.name)).items():
        # Beside logs of another name, each run accounts for one file of the scheduler's.
        spare = len(own) if family in with_runs else max(len(own) - len(runs), _count_clearly_later(own, runs))
        own = sorted(own, key=lambda each: (each.written_ms, natural_key(each.log.name)))[len(own) - spare :]
        pending.append([each for each in own if _is_pending(each, runs, clock)])
        fruitless.append([each for each in own if not _may_be_alive(each, clock) and _follows(each, runs)])
    doubtful = (*files.folder.unopened, *(log.name for log in files.others if _is_doubtful(log, names)))
    return Launches(_longest(fruitless), _longest(pending), doubtful)


class _Names:
    """How the jobs of a folder are named."""

    def __init__(self, jobs: Sequence[Log]) -> None:
        self._families = {_JOB_NUMBER.sub("0", path) for log in jobs for path in _with_folders(log.name)}
        self._some_unnumbered = not jobs or not all(_JOB_NUMBER.search(log.name) for log in jobs)
        self._side_words = {word for log in jobs for word in _SIDE_FILE.findall(log.name.lower())}

    def is_output(self, log: Log) -> bool:
        """Whether the file is named as a job's log, its folder, or a scheduler's output is."""
        name = unpacked_name(log.name)
        if _JOB_NUMBER.sub("0", name) in self._families or _SLURM.search(name):
            return True
        numbered = _JOB_NUMBER.search(name) or (name.endswith(".out") and self._some_unnumbered)
        return bool(numbered and _OUTPUT.search(name)) and self._side_words.issuperset(_SIDE_FILE.findall(name.lower()))


def _with_folders(name: str) -> Iterator[str]:
    name = unpacked_name(name)
    while name.strip(os.sep):
        yield name
        name = os.path.dirname(name)


def _family(name: str) -> str:
    """One launch leaves one file of a family. The names differ only in their numbers, or all end as Slurm's do."""
    name = unpacked_name(name)
    return ".out" if name.endswith(".out") else _JOB_NUMBER.sub("0", name)


def _longest(candidates: Sequence[Sequence[_File]]) -> tuple[str, ...]:
    return tuple(each.log.name for each in max(candidates, key=len))


def _is_doubtful(log: Log, names: _Names) -> bool:
    if log.fault:
        return has_result_name(log) or names.is_output(log)
    return has_result_name(log) and not (log.blank or log.has_events)


def _is_part_of_a_run(log: Log, runs: Sequence[_File]) -> bool:
    """The other ranks of a job log a few events of their own while it starts."""
    if (moment := log.started_ms or log.last_ms) is None:
        return False
    starts = ((run.log.attempt.launched_ms, run.log.started_ms) for run in runs)
    return any(last and (first or last) - RANK_SKEW_MS <= moment <= last + RANK_SKEW_MS for first, last in starts)


def _logged_launches(traces: Sequence[_File], runs: Sequence[_File], clock: Clock) -> list[_File]:
    """The time of its events tells a launch from others, whatever its files are called."""
    ended = (each for each in traces if each.log.last_ms and not _may_be_alive(each, clock) and _follows(each, runs))
    return list({each.log.last_ms: each for each in ended}.values())


def _bare_folders(files: Classified, outputs: Sequence[Log], runs: Sequence[_File]) -> Iterator[_File]:
    """The folders of jobs that have written no output yet. A loop may have made them all before its first run."""
    families = {_family(os.path.dirname(run.log.name)) for run in runs} - {""}
    newest = max((run.written_ms for run in runs), default=0)
    taken = {path for log in outputs for path in _with_folders(log.name)}
    for name in {*files.folder.empty, *(os.path.dirname(log.name) for log in files.others)} - taken:
        folder = Log(LogSource.of(os.path.join(files.folder.path, name)), name)
        if _family(name) in families and (written := folder.source.written_ms()) >= newest:
            yield _File(folder, written)


def _count_clearly_later(own: Sequence[_File], runs: Sequence[_File]) -> int:
    newest = max((run.written_ms for run in runs), default=0)
    return sum(each.written_ms > newest + MINUTE_MS for each in own)


def _may_be_alive(launch: _File, clock: Clock) -> bool:
    return bool(clock.running) or clock.is_still_written(launch.log)


def _is_pending(launch: _File, runs: Sequence[_File], clock: Clock) -> bool:
    """Of jobs that were started together, one may still wait when all the others have ended."""
    if not _may_be_alive(launch, clock):
        return False
    name = natural_key(launch.log.name)
    return bool(clock.running) or _follows(launch, runs) or all(name > natural_key(run.log.name) for run in runs)


def _follows(launch: _File, runs: Sequence[_File]) -> bool:
    return all(_is_later(launch, run) for run in reversed(runs))


def _is_later(launch: _File, run: _File) -> bool:
    """Files are dated by one clock, and events by many. But copying changes a date, so the events count too."""
    launched, began = launch.log.started_ms or launch.log.last_ms, run.log.started_ms
    if launch.written_ms > run.written_ms:
        return True
    if launched and began:
        length = (last_event_ms(run.log) or began) - began
        return launched > began and launch.written_ms >= run.written_ms - length - MINUTE_MS
    return launch.written_ms == run.written_ms and natural_key(launch.log.name) > natural_key(run.log.name)
