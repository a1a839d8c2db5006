"""Establish that some logs are runs of one experiment: one benchmark at one batch size."""

import collections
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.values import to_number
from rcp_checker.base.words import listed, quoted
from rcp_checker.mllog.convergence import RESTORE, succeeded, to_run
from rcp_checker.mllog.log import BATCH_SIZE, BENCHMARK, DIVISION, Log
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Run

T = TypeVar("T", bound=Hashable)

BAD_BATCH_SIZE = "bad-batch-size"
_EXPECTED = {BENCHMARK: "the benchmark's name (`rcp-tool show` lists them)", BATCH_SIZE: "a positive number"}


class MixedRuns(InputError):
    """The logs can be read, but do not belong together."""


def most_common(values: Sequence[T | None]) -> T | None:
    """Ties go by text, so that the order of files never matters."""
    counts = collections.Counter(value for value in values if value is not None)
    return min(counts, key=lambda value: (-counts[value], str(value)), default=None)


def named_benchmark(logs: Sequence[Log]) -> str | None:
    return most_common([log.text(BENCHMARK) for log in logs])


def logged_division(logs: Sequence[Log]) -> str | None:
    return most_common([(log.text(DIVISION) or "").lower() or None for log in logs])


def batch_size_of(log: Log) -> float | None:
    event = log.identity.get(BATCH_SIZE)
    if event is None or event.damaged:
        return None
    size = to_number(event.value)
    if size is None or size <= 0:
        message = f"{BATCH_SIZE} is {quoted(event.value)}, but must be {_EXPECTED[BATCH_SIZE]}."
        raise log.error(BAD_BATCH_SIZE, message, event)
    return size


def require_events(logs: Sequence[Log]) -> None:
    for log in logs:
        if fault := log.fault:
            raise InputError(fault.code, fault.message, fault.file, fault.line)
    if not any(log.has_events for log in logs):
        message = (
            f"No events in {listed((log.name for log in logs), 3)}. A log must be UTF-8 or ASCII text "
            "with lines that hold :::MLLOG and a JSON object."
        )
        raise InputError("no-events", message)


def one_benchmark(logs: Sequence[Log]) -> str:
    require_events(logs)
    return _agreed(logs, BENCHMARK, {log.name: log.text(BENCHMARK) for log in logs})


def one_batch_size(logs: Sequence[Log]) -> float:
    return _agreed(logs, BATCH_SIZE, {log.name: batch_size_of(log) for log in logs})


def _agreed(logs: Sequence[Log], key: str, values: Mapping[str, T | None]) -> T:
    """A run that did not converge may have ended before it logged the key. The others must all log the same."""
    usual = most_common(list(values.values()))
    for log in logs:
        if values[log.name] is None and succeeded(log):
            raise _missing(log, key)
    if usual is None:
        raise _missing(next(log for log in logs if log.has_events), key)
    odd = {name: value for name, value in values.items() if value is not None and value != usual}
    if odd:
        message = (
            f"The runs are not one experiment: {key} is {quoted(usual)}, but "
            f"{listed(f'{quoted(value)} in {name}' for name, value in odd.items())}. A result needs the same in all."
        )
        raise MixedRuns("mixed-runs", message, next(iter(odd)))
    return usual


def _missing(log: Log, key: str) -> InputError:
    event = log.identity.get(key)
    if event and event.damaged:
        return log.error("damaged-event", f"The {key} event is damaged. {RESTORE}", event)
    code = BAD_BATCH_SIZE if key == BATCH_SIZE else "missing-key"
    return log.error(code, f"{key} is missing. Each run must log it, with {_EXPECTED[key]}.", event)


def read_runs(
    logs: Sequence[Log], reading: Reading | None, use_samples_event: bool = False
) -> tuple[tuple[Run, ...], list[Finding]]:
    """A Run for every log, and the reasons for those whose value is unknown (NaN)."""
    runs, faults = [], []
    for log in logs:
        run = Run(log.name, succeeded(log), math.nan if succeeded(log) else math.inf)
        try:
            runs.append(to_run(log, reading, use_samples_event) if reading else run)
        except InputError as error:
            runs.append(run)
            faults.append(error.finding)
    return tuple(runs), faults
