"""Where in a file's bytes each launch of a job may begin. The events between those places say if it really does."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rcp_checker.mllog.digest import whole_lines
from rcp_checker.mllog.events import AFTER_TOKEN, EVAL_KEYS, PROGRESS_KEYS, TOKEN, Event, decode_event
from rcp_checker.mllog.reader import RANK_SKEW_MS
from rcp_checker.mllog.source import LogSource

_MARK = re.compile(
    rb"(?P<event>%b%b)|:::(?:SYSJSON|DLPAL) |Beginning trial (?P<trial>\d+)" % (TOKEN, AFTER_TOKEN)
    + rb"|DUE TO (?P<requeue>JOB REQUEUE|PREEMPTION|NODE FAIL)"
)
"""An event, a line with which the usual launcher opens a run, or Slurm's word that it took the job off its nodes."""
_TRAINING = PROGRESS_KEYS.union(EVAL_KEYS, ["run_stop"])


class Launch(NamedTuple):
    offset: int
    """The start of the first line of its preamble."""
    requeued: bool = False
    """Whether the scheduler ended it, to launch the job again."""
    trial: bytes | None = None
    """Its number in the launcher's loop."""


def launches_of(source: LogSource) -> list[Launch]:
    """This may raise any of READ_ERRORS."""
    finder, offset = _Finder(), 0
    for lines in whole_lines(source.chunks()):
        for start, match in _marks(lines):
            if match["event"]:
                finder.add(decode_event(lines, match.end(), 0), offset + start)
            elif match["requeue"]:
                finder.launches[-1] = finder.launches[-1]._replace(requeued=True)
            else:
                finder.may_open(offset + start)
                finder.trial = match["trial"] or finder.trial
        offset += len(lines)
    return finder.launches


def _marks(lines: bytes) -> Iterator[tuple[int, re.Match[bytes]]]:
    """Each with the start of its line. Where `cat` has joined a log to one without a last newline, that is after it."""
    start = searched = 0
    for match in _MARK.finditer(lines):
        start = max(start, lines.rfind(b"\n", searched, match.start()) + 1)
        if lines.startswith(TOKEN, searched) and (end := lines.rfind(b"}}", max(start, searched), match.start())) >= 0:
            start = end + len(b"}}")
        searched = match.start()
        yield start, match


class _Finder:
    """A preamble opens with a line of the launcher, a cache_clear, or the event with which the file itself opens."""

    def __init__(self) -> None:
        self.launches = [Launch(0)]
        self.trial: bytes | None = None
        self._opening: int | None = None
        self._first_key: str | None = None
        self._began: Event | None = None  # The last init_start or run_start.
        self._trained_ms: float | None = None  # This is None until the present launch has a run_start.
        self._stopped = False

    def may_open(self, offset: int) -> None:
        self._opening = offset if self._opening is None else self._opening

    def add(self, event: Event, offset: int) -> None:
        self._first_key, time_ms = self._first_key or event.key, event.time_ms or 0
        if event.key in ("init_start", "run_start"):
            self._begin(event, offset)
        elif event.key == self._first_key or (event.key == "cache_clear" and time_ms >= (self._trained_ms or 0)):
            self.may_open(offset)
        elif self._trained_ms is None:
            self._opening = None
        elif event.key in _TRAINING:
            self._opening, self._trained_ms = None, max(time_ms, self._trained_ms)
            self._stopped |= event.key == "run_stop"

    def _begin(self, event: Event, offset: int) -> None:
        """The other ranks of a job log these events too, at about the same time."""
        is_new = self._began is not None and abs((event.time_ms or 0) - (self._began.time_ms or 0)) > RANK_SKEW_MS
        if self._trained_ms is None:
            is_new = is_new and event.key == "init_start"
        elif self._began:
            is_new = is_new or self._stopped or (event.time_ms or 0) > self._trained_ms > (self._began.time_ms or 0)
        if is_new and (start := self._opening or offset) > self.launches[-1].offset:
            self.launches.append(Launch(start))
            self._trained_ms, self._stopped = None, False
        if self._trained_ms is None:
            self.launches[-1] = self.launches[-1]._replace(trial=self.trial)
            self._began, self._trained_ms = event, (event.time_ms or 0) if event.key == "run_start" else None
        self._opening = None
