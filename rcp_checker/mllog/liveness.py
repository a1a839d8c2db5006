"""Whether a log without a run_stop is still being written. A copied file's date says nothing, so the events decide."""

import itertools
from typing import NamedTuple

from rcp_checker.mllog.log import Log

MINUTE_MS = 60_000
LEAST_SILENCE_MS = 10 * MINUTE_MS
SILENCE_BEFORE_EVALS_MS = 60 * MINUTE_MS
"""A job may queue for data or compile for long, and has shown no rhythm yet."""
GAPS = 3
CLOCK_SKEW_MS = 24 * 60 * MINUTE_MS


class Clock(NamedTuple):
    now_ms: float = 0
    running: bool | None = False
    """What the user says of logs without a run_stop. With None, their times decide."""

    def is_live(self, log: Log) -> bool:
        if log.attempt.stop or log.attempt.damaged_stop or not log.has_events:
            return False
        if self.running is not None or (last := last_event_ms(log)) is None:
            return bool(self.running)
        return -CLOCK_SKEW_MS <= self.now_ms - last <= _longest_silence(log, last)


def is_dead_launch(log: Log, clock: Clock) -> bool:
    """The job ended before it began to train, so it is no run under the rules."""
    return log.has_events and not log.began_training and not clock.is_live(log)


def _milestones(log: Log) -> list[float]:
    times = (log.started_ms, *(event.time_ms for event in log.attempt.evals))
    return sorted(time for time in times if time is not None)


def last_event_ms(log: Log) -> float | None:
    return max([*_milestones(log), *filter(None, [log.last_ms])], default=None)


def _longest_silence(log: Log, last: float) -> float:
    gaps = [after - before for before, after in itertools.pairwise([*_milestones(log), last])]
    return max(LEAST_SILENCE_MS if log.attempt.evals else SILENCE_BEFORE_EVALS_MS, GAPS * max(gaps, default=0))
