"""Measure a job's speed from a log that may end long before its run converges."""

import statistics
from collections.abc import Iterable
from typing import NamedTuple

from rcp_checker.base.values import LARGEST, to_number
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.events import EVAL_KEYS, Event
from rcp_checker.mllog.run import Run
from rcp_checker.mllog.scanner import read_events

_TRAINING_GOES_ON = ("eval_stop", "block_start", "epoch_start")
"""An eval's cost ends at whichever of these comes first, because some jobs train on while they evaluate."""
_PROGRESS = ("tracked_stats", "train_loss", "block_stop")


class Timing(NamedTuple):
    rate: float
    """The positions that it trains per second. This includes the evals' time if their cost is unknown."""
    eval_seconds: float | None = None
    fixed_seconds: float = 0
    """The time that a run spends only once, such as on warming up."""
    evals: int = 2
    """How many evals the timing rests on. It takes two to tell warming up from training."""


class _Progress(NamedTuple):
    position: float
    seconds: float


def run_timing(run: Run, spec: EvalSpec) -> Timing | None:
    """Read a run's log again for its speed. This is None if it shows no progress from its start, or an absurd speed."""
    if (start := run.timeline.start) is None or run.timeline.resumed:
        return None
    events = (each for each in read_events(run.source) if each.line >= start.line)
    found = timing_of(events, spec.position, spec.evaluates_later)
    return found if found and 1 / LARGEST <= found.rate <= LARGEST else None


def timing_of(events: Iterable[Event], position_key: str, evaluates_later: bool) -> Timing | None:
    """Measure a run from its events, which must begin with run_start. This is None if they show no progress.

    Where checkpoints are evaluated after training, the evals' times say nothing.
    """
    start = eval_began = None
    evals: dict[float, float] = {}
    costs: list[float] = []
    progress: list[_Progress] = []
    for event in events:
        if event.time_ms is None or event.damaged:
            continue
        if event.key == "run_stop":
            break
        start = event.time_ms if start is None else start
        seconds, position = (event.time_ms - start) / 1000, to_number(event.metadata.get(position_key)) or 0
        if event.key == "eval_start" and eval_began is None:
            eval_began = seconds
        elif event.key in _TRAINING_GOES_ON and eval_began is not None:
            costs.append(seconds - eval_began)
            eval_began = None
        elif event.key in EVAL_KEYS and position > 0:
            evals.setdefault(position, seconds)
        elif event.key in _PROGRESS and eval_began is None and position > (progress[-1].position if progress else 0):
            progress[1:] = [_Progress(position, seconds)]
    if evaluates_later or not evals:
        return _line(progress, None, len(progress) if evaluates_later else 0)
    return _line(
        [_Progress(*each) for each in sorted(evals.items())], statistics.median(costs) if costs else None, len(evals)
    )


def _line(moments: list[_Progress], cost: float | None, evals: int) -> Timing | None:
    """Fit a line through the first and the last moment or, if there is only one, through it and run_start."""
    trained = [_Progress(each.position, each.seconds - count * (cost or 0)) for count, each in enumerate(moments, 1)]
    first, *_, last = trained if len(trained) > 1 else [_Progress(0, 0), *(trained or [_Progress(0, 0)])]
    if last.seconds <= first.seconds:
        return None
    rate = (last.position - first.position) / (last.seconds - first.seconds)
    return Timing(rate, cost, first.seconds - first.position / rate, evals)
