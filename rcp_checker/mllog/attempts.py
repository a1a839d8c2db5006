"""Decide whether two attempts in one file are ranks of one job, parts of one resumed run, or separate runs."""

import itertools
import math
import statistics
from collections.abc import Sequence

from rcp_checker.mllog.events import Event
from rcp_checker.mllog.log import Attempt, status_of
from rcp_checker.mllog.run import Run

IMPOSSIBLY_FASTER = 1.5


def is_another_ranks_file(attempt: Attempt, previous: Attempt) -> bool:
    """Whether the attempt began before the previous one had ended, and agrees with it on the status and the evals."""
    if not (attempt.start and previous.start) or attempt.start.time_ms is None:
        return False
    if attempt.stop and previous.stop and status_of(attempt.stop) != status_of(previous.stop):
        return False
    shorter, longer = sorted((_places(each.evals) for each in (attempt, previous)), key=len)
    ended = max(event.time_ms or 0 for event in (previous.start, previous.stop or previous.start, *previous.evals))
    return attempt.start.time_ms <= ended and shorter <= longer


def _places(evals: Sequence[Event]) -> set[str]:
    return {repr((event.key, event.metadata)) for event in evals if not event.damaged}


def continues(earlier: Sequence[float], later: Sequence[float]) -> bool:
    """Whether evals at these positions take up where an earlier attempt's left off, and do not begin again.

    A warm-up may evaluate too, but does so within the first interval.
    """
    if not earlier or not later or min(later) <= min(earlier):
        return False
    gap = usual_gap(later) or usual_gap(earlier) or min(later) - max(earlier)
    trained = [position for position in earlier if 0.95 * gap <= position < min(later)]
    return bool(trained) and min(later) <= max(earlier) + 2.05 * gap


def usual_gap(positions: Sequence[float]) -> float | None:
    gaps = [after - before for before, after in itertools.pairwise(sorted(set(positions)))]
    return statistics.median_low(gaps) if gaps else None


def seem_resumed(runs: Sequence[Run]) -> list[Run]:
    """The runs that reach a late first eval far sooner than the others could, as the last leg of a resumed run would.

    This is a guess from the other runs, so it may raise a warning and nothing more.
    """
    timed = [run for run in runs if run.evals and run.evals[0].position > 0 and (run.evals[0].minutes or 0) > 0]
    usual = [run for run in timed if len(run.evals) > 2]
    if len(usual) < 2:
        return []
    first = statistics.median_low(run.evals[0].position for run in usual)
    speed = statistics.median(map(_opening_speed, usual))

    def skipped_ahead(run: Run) -> bool:
        suspect = run.anomalies.attempts > 1 or run.evals[0].position > 1.05 * first
        alike = (run.config.benchmark, run.batch_size) == (usual[0].config.benchmark, usual[0].batch_size)
        return suspect and alike and _opening_speed(run) > IMPOSSIBLY_FASTER * max(speed, _later_speed(run))

    return [run for run in timed if not run.timeline.resumed and skipped_ahead(run)]


def _opening_speed(run: Run) -> float:
    return run.evals[0].position / (run.evals[0].minutes or math.inf)


def _later_speed(run: Run) -> float:
    first, last = run.evals[0], run.evals[-1]
    minutes = (last.minutes or 0) - (first.minutes or 0)
    return (last.position - first.position) / minutes if minutes > 0 else 0
