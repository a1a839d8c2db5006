"""A Log, read by its benchmark's rules, to a Run."""

import math

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.values import to_number
from rcp_checker.base.words import quoted
from rcp_checker.mllog.convergence import RESTORE, converge, succeeded
from rcp_checker.mllog.log import BATCH_SIZE, BENCHMARK, DIVISION, Log
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Eval, Run, State

_EXPECTED = {BENCHMARK: "the benchmark's name (`rcp-tool show` lists them)", BATCH_SIZE: "a positive number"}


def to_run(log: Log, reading: Reading | None, use_samples_event: bool = False) -> Run:
    """With a fault, or without a `reading`, the value of a run that says success is NaN."""
    attempt, start, stop = log.attempt, log.attempt.start, log.attempt.stop
    value, evals, final, fault = math.nan if succeeded(log) else math.inf, list[Eval](), None, log.fault
    try:
        if reading:
            value, evals, final = converge(log, reading, use_samples_event)
    except InputError as error:
        fault = error.finding
    measured = reading is not None and fault is None
    start_ms, stop_ms = (event.time_ms if event and measured else None for event in (start, stop))
    benchmark, batch_size = log.text(BENCHMARK), _batch_size(log)
    return Run(
        file=log.name,
        converged=succeeded(log),
        value=value,
        minutes=None if start_ms is None or stop_ms is None or stop_ms < start_ms else (stop_ms - start_ms) / 60_000,
        start_ms=start_ms,
        stop_ms=stop_ms,
        seeds=tuple(sorted({seed.value for seed in attempt.seeds})) if measured else (),
        evals=tuple(evals),
        final_eval=final,
        state=_state(log),
        benchmark=benchmark,
        batch_size=batch_size,
        division=log.text(DIVISION),
        settings=attempt.settings,
        setting_lines=attempt.setting_lines,
        seed_lines=attempt.seeds,
        cache_cleared=attempt.cache_cleared,
        began_ms=log.started_ms,
        start_line=start.line if start else None,
        stop_line=stop.line if stop else None,
        attempts=log.attempts,
        stops_conflict=attempt.stops_conflict,
        fault=fault,
        lacks={key: _lack(log, key) for key, got in ((BENCHMARK, benchmark), (BATCH_SIZE, batch_size)) if got is None},
    )


def _state(log: Log) -> State:
    if log.fault or not log.has_events:
        return "unreadable" if log.fault else "no-events"
    if log.attempt.stop:
        return "converged" if succeeded(log) else "not-converged"
    return "died"


def _batch_size(log: Log) -> float | None:
    event = log.identity.get(BATCH_SIZE)
    size = to_number(event.value) if event else None
    return size if size is not None and size > 0 else None


def _lack(log: Log, key: str) -> Finding:
    """Only a key that is absent has no line."""
    event = log.identity.get(key)
    if event and event.damaged:
        return log.error("damaged-event", f"The {key} event is damaged. {RESTORE}", event).finding
    found = f"is {quoted(event.value)}, but must be" if event else "is missing. Each run must log it, with"
    code = "bad-batch-size" if key == BATCH_SIZE else "missing-key"
    return log.error(code, f"{key} {found} {_EXPECTED[key]}.", event).finding
