"""Whether a log without a run_stop is still being written. A copied file's date is new, so the events decide."""

import itertools
from typing import NamedTuple

from rcp_checker.mllog.log import Log
from rcp_checker.mllog.run import Doubt

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
LEAST_SILENCE_MS = 10 * MINUTE_MS
SILENCE_BEFORE_EVALS_MS = HOUR_MS
"""A job may wait for its data or compile for a long time, and has not yet shown how often it logs."""
GAPS = 3
"""A job may be silent for this many times the longest gap between its evals."""
CLOCK_SKEW_MS = 24 * HOUR_MS
SLOW_CLOCK_MS = 14 * HOUR_MS
"""A node that is set to the wrong time zone is slow by up to this much. A file that is newer still is a copy."""


class Clock(NamedTuple):
    now_ms: float = 0
    running: bool | None = False
    """What the user says of logs without a run_stop. With None, their times decide."""
    before_evals_ms: float = 0
    """How long a run may be silent before its first eval, by what is known of other runs. It only adds patience."""
    after_evals_ms: float = 0
    """The same for a run that has logged an eval."""

    def is_live(self, log: Log) -> bool:
        if log.blank and not log.fault:
            return bool(self.running)  # A job's file is made before it logs anything, and then has no times.
        if has_ended(log):
            return False
        if self.running is not None or (last := last_event_ms(log)) is None:
            return bool(self.running)
        return -CLOCK_SKEW_MS <= self.now_ms - last <= self._allowed_silence_ms(log, last)

    def is_still_written(self, log: Log) -> bool:
        """Whether the file's date speaks for a live job, where the user has not said. It never sets a run's state."""
        if self.running is not None or log.fault or log.attempt.stop or log.source.end:
            return False
        written, last = log.source.written_ms(), last_event_ms(log)
        if last is None:
            return self.now_ms - written <= SILENCE_BEFORE_EVALS_MS
        return written - last <= SLOW_CLOCK_MS and self.now_ms - written <= self._allowed_silence_ms(log, last)

    def doubt_about(self, log: Log) -> Doubt | None:
        """Why what the log shows now may not be the last word."""
        if log.has_hole and self.running is not False:
            recent = self.now_ms - log.source.written_ms() <= LEAST_SILENCE_MS
            if recent or self.is_live(log):
                return "hole"
        if self.is_live(log) or not self.is_still_written(log):
            return None
        return "clock" if log.has_events else "empty"

    def _allowed_silence_ms(self, log: Log, last: float) -> float:
        gaps = [after - before for before, after in itertools.pairwise([*_milestones(log), last])]
        own = GAPS * max(gaps, default=0)
        if log.attempt.evals:
            return max(own, LEAST_SILENCE_MS, self.after_evals_ms)
        return max(own, SILENCE_BEFORE_EVALS_MS, self.before_evals_ms if log.attempt.start else 0)


def has_ended(log: Log) -> bool:
    """Whether the log itself shows that no job is writing to it, whatever the time."""
    return bool(log.attempt.stop or log.attempt.damaged_stop or log.source.end or not log.has_events)


def is_dead_launch(log: Log, clock: Clock) -> bool:
    """The job ended before it began to train, so it is no run under the rules."""
    return (log.has_events or (log.blank and not log.fault)) and not log.began_training and not clock.is_live(log)


def last_event_ms(log: Log) -> float | None:
    return max([*_milestones(log), *filter(None, [log.last_ms])], default=None)


def wait_for_first_eval_ms(log: Log) -> float | None:
    """The time from run_start to the first eval after it, if the log has both."""
    start = log.attempt.start.time_ms if log.attempt.start else None
    waits = (time - start for time in _milestones(log) if start is not None and time > start + 1000)
    return next(waits, None)


def _milestones(log: Log) -> list[float]:
    times = (log.started_ms, *(event.time_ms for event in log.attempt.evals))
    return sorted(time for time in times if time is not None)
