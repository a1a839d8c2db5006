"""A Log, read by its benchmark's rules, to a Run."""

import math
from collections.abc import Iterator

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.values import to_number
from rcp_checker.base.words import quoted
from rcp_checker.mllog.attempts import continues
from rcp_checker.mllog.convergence import RESTORE, converge
from rcp_checker.mllog.evals import evals_of
from rcp_checker.mllog.liveness import Clock, is_dead_launch, last_event_ms
from rcp_checker.mllog.log import BATCH_SIZE, BENCHMARK, DIVISION, Attempt, Log, succeeded
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Quirk, Run, State
from rcp_checker.mllog.source import unpacked_name

_EXPECTED = {BENCHMARK: "the benchmark's name (`rcp-tool show` lists them)", BATCH_SIZE: "a positive number"}


def to_run(log: Log, benchmark: str | None, reading: Reading | None, use_samples_event: bool, clock: Clock) -> Run:
    """`benchmark` is the table's name for the one logged. Without a `reading`, or with a fault, a value is unknown."""
    attempt, start, stop = log.attempt, log.attempt.start, log.attempt.stop
    evals = evals_of(attempt, reading) if reading else []
    earlier = evals_of(log.earlier, reading) if reading and log.earlier else []
    value, final, fault = math.nan if succeeded(attempt) else math.inf, None, log.fault
    live = clock.is_live(log)
    try:
        if reading and not live:
            value, final = converge(log, reading, evals, use_samples_event)
    except InputError as error:
        fault = error.finding
    start_ms, stop_ms = (event.time_ms if event else None for event in (start, stop))
    in_training = reading is not None and not reading.evaluates_later
    resumed = in_training and continues([each.position for each in earlier], [each.position for each in evals])
    minutes = None if start_ms is None or stop_ms is None or stop_ms < start_ms else (stop_ms - start_ms) / 60_000
    batch_size = _batch_size(log)
    return Run(
        file=log.name,
        converged=succeeded(log.attempt),
        value=value,
        minutes=None if resumed else minutes,
        start_ms=start_ms,
        stop_ms=stop_ms,
        seeds=tuple(sorted({seed.value for seed in attempt.seeds})),
        evals=tuple(evals),
        final_eval=final,
        state=_state(log, live),
        benchmark=benchmark,
        batch_size=batch_size,
        division=log.text(DIVISION),
        settings=attempt.settings,
        setting_lines=attempt.setting_lines,
        seed_lines=attempt.seeds,
        cache_cleared=attempt.cache_cleared,
        began_ms=log.started_ms,
        last_ms=None if stop else last_event_ms(log),
        start_line=start.line if start else None,
        stop_line=stop.line if stop else None,
        attempts=log.attempts,
        dead_launch=is_dead_launch(log, clock),
        stops_conflict=attempt.stops_conflict,
        resumed=resumed,
        uncounted=reading.first_met([*evals, *earlier]) if reading and not (stop or live) else None,
        earlier_evals=tuple(earlier),
        late_evals=tuple(evals_of(Attempt(start, evals=attempt.late_evals), reading))
        if reading and attempt.late_evals
        else (),
        quirks=dict(_quirks(log, benchmark)),
        fault=fault,
        lacks={key: _lack(log, key) for key, got in ((BENCHMARK, benchmark), (BATCH_SIZE, batch_size)) if got is None},
    )


def _state(log: Log, live: bool) -> State:
    if log.fault or not log.has_events:
        return "unreadable" if log.fault else "empty" if log.blank else "no-events"
    if log.attempt.stop:
        return "converged" if succeeded(log.attempt) else "not-converged"
    return "died" if not live else "running" if log.attempt.start or log.attempt.evals else "starting"


def _quirks(log: Log, benchmark: str | None) -> Iterator[tuple[Quirk, int | None]]:
    name, size, stop = log.identity.get(BENCHMARK), log.identity.get(BATCH_SIZE), log.attempt.stop
    if unpacked_name(log.path) != log.path:
        yield "compressed", None
    if name and benchmark and name.value != benchmark:
        yield "name", name.line
    if size and isinstance(size.value, str):
        yield "batch-size", size.line
    if stop and succeeded(log.attempt) and stop.metadata["status"] != "success":
        yield "status", stop.line
    if log.trailing_text:
        yield "trailing-text", log.trailing_text
    if log.damaged_line:
        yield "damage", log.damaged_line
    if log.attempt.repeated_seed:
        yield "repeated-seed", log.attempt.repeated_seed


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
