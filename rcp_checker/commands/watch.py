"""`rcp-tool runs --watch`."""

import inspect
import time
from collections.abc import Iterator
from typing import Any

from rcp_checker.base.files import Paths
from rcp_checker.base.findings import UsageError
from rcp_checker.commands.runs import Monitor, Runs, runs

REFRESH_SECONDS = 2.0
PATIENCE = 5
"""For this many refreshes a live run's file may be empty or gone, as while it is being replaced."""


def watch(*paths: Paths, seconds: float = REFRESH_SECONDS, **options: Any) -> Iterator[Runs]:
    """Yield what `runs` returns, at once and then whenever it changes. The logs are looked at every `seconds`.

    It ends when no run is live. With `planned` it waits between jobs too, until the gate is "stop" or "done".
    """
    if not 0 <= seconds <= 86_400:
        raise UsageError(f"seconds is {seconds!r}, but must be from 0 to 86,400.")
    return _when_changed(refreshes(monitor_for(*paths, **options), seconds=seconds))


# `help` and editors then show the options of `runs`, which are those of `watch` too.
_RUNS, _OWN = inspect.signature(runs), inspect.signature(watch)
vars(watch)["__signature__"] = _OWN.replace(parameters=[*_RUNS.parameters.values(), _OWN.parameters["seconds"]])


def monitor_for(*paths: Paths, **options: Any) -> Monitor:
    """It takes what `runs` takes, with the same defaults."""
    call = _RUNS.bind(*paths, **options)
    call.apply_defaults()
    return Monitor(call.arguments)


def _when_changed(outcomes: Iterator[tuple[Runs, bool]]) -> Iterator[Runs]:
    before = None
    for outcome, _ in outcomes:
        if (now := outcome.to_dict()) != before:
            yield outcome
        before = now


def refreshes(
    monitor: Monitor, until_gate: bool = False, seconds: float = REFRESH_SECONDS
) -> Iterator[tuple[Runs, bool]]:
    """Each refresh, whether or not anything is new, and whether it is the last."""
    unseen: dict[str, int] = {}
    while True:
        outcome = monitor.refresh()
        present = {run.file for group in outcome.groups for run in group.runs}
        unseen = {file: count + 1 for file, count in unseen.items() if file not in present and count < PATIENCE}
        unseen |= dict.fromkeys(outcome.live, 0)
        last = _is_settled(outcome, bool(unseen)) if until_gate or monitor.options.planned else not unseen
        yield outcome, last
        if last:
            return
        time.sleep(seconds)


def _is_settled(outcome: Runs, any_live: bool) -> bool:
    """Where the gate cannot tell, as in a sweep, the watch ends once the planned number of runs have ended."""
    if outcome.gate is not None:
        return outcome.gate != "go"
    if outcome.decision.answer == "wait":
        return False
    planned = outcome.options.planned or max((group.required_runs or 1 for group in outcome.groups), default=1)
    return not any_live and sum(group.jobs_that_trained for group in outcome.groups) >= planned
