"""Make a Run of a Log, once its benchmark is known."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rcp_checker.base.findings import InputError
from rcp_checker.base.structs import replace
from rcp_checker.base.values import to_number
from rcp_checker.base.words import quoted
from rcp_checker.mllog.attempts import continues
from rcp_checker.mllog.convergence import RESTORE, DoubtfulStop, converged, require_readable_stop
from rcp_checker.mllog.evals import evals_of
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.liveness import Clock, last_event_ms
from rcp_checker.mllog.log import BATCH_SIZE, BENCHMARK, DIVISION, Log, succeeded
from rcp_checker.mllog.machine import Machine
from rcp_checker.mllog.run import (
    Anomalies,
    Config,
    Eval,
    Failed,
    Lack,
    Live,
    Moment,
    Quirk,
    Run,
    RunOutcome,
    State,
    Timeline,
    Unknown,
)
from rcp_checker.mllog.value_policy import ValuePolicy

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import Compliance

_EXPECTED = {BENCHMARK: "the benchmark's name (`rcp-tool show` lists them)", BATCH_SIZE: "a number of 1 or more"}


def to_run(log: Log, benchmark: str | None, policy: ValuePolicy | None, clock: Clock) -> Run:
    """`benchmark` is the table's name for the one logged. There is no `policy` for one that the table lacks."""
    attempt, before = log.attempt, log.earlier
    evals = evals_of(attempt.evals, attempt.start, policy.spec) if policy else ()
    late = evals_of(attempt.late_evals, attempt.start, policy.spec) if policy else ()
    earlier = evals_of(before.evals, before.start, policy.spec) if policy and before else ()
    in_training = policy is not None and not policy.spec.evaluates_later
    resumed = in_training and continues([each.position for each in earlier], [each.position for each in evals])
    last_ms = None if attempt.stop else last_event_ms(log)
    position = attempt.positions.get(policy.spec.position) if policy else None
    config = _config(log, benchmark)
    return Run(
        log.name,
        log.source,
        config,
        Timeline(_moment(attempt.start), _moment(attempt.stop), log.started_ms, last_ms, resumed, position),
        evals,
        _outcome(log, policy, evals, earlier, clock),
        Anomalies(log.attempts, attempt.stops_conflict, earlier, late, dict(_quirks(log, benchmark))),
        _compliance(log, clock),
        clock.doubt_about(log),
        attempt.loss.curve(config.batch_size, evals) if attempt.loss else None,
        log.copies,
    )


def _compliance(log: Log, clock: Clock) -> "Compliance | None":
    """An init is timed up to now only if both the user and the log's times say that the job is running.

    Either alone may be wrong: a job that crashed in its init looks live for a while, and a log may be an old copy.
    """
    if log.compliance and log.compliance.init_limit and clock.running and clock._replace(running=None).is_live(log):
        return replace(log.compliance, last_ms=clock.now_ms)
    return log.compliance


def _moment(event: Event | None) -> Moment | None:
    return Moment(event.line, event.time_ms) if event else None


def _outcome(
    log: Log, policy: ValuePolicy | None, evals: tuple[Eval, ...], earlier: tuple[Eval, ...], clock: Clock
) -> RunOutcome:
    attempt = log.attempt
    if log.fault:
        return Unknown("unreadable", log.fault)
    if clock.is_live(log):
        return Live("running" if attempt.start or attempt.evals else "starting")
    if not log.has_events:
        return Failed("empty") if log.blank else Unknown("no-events")
    state: State = "converged" if succeeded(attempt) else "not-converged" if attempt.stop else "died"
    try:
        if policy:
            require_readable_stop(log, policy.spec, evals)
        if succeeded(attempt):
            return converged(log, policy, evals) if policy else Unknown(state)
    except InputError as error:
        return Unknown(state, error.finding, evals_are_sound=isinstance(error, DoubtfulStop))
    return Failed(state, policy.spec.first_met([*evals, *earlier]) if policy and not attempt.stop else None)


def _config(log: Log, benchmark: str | None) -> Config:
    attempt, event = log.attempt, log.declared.get(BATCH_SIZE)
    size = to_number(event.value) if event else None
    batch_size = size if size is not None and size >= 1 else None
    return Config(
        benchmark=benchmark,
        batch_size=batch_size,
        division=log.text(DIVISION),
        machine=Machine.of(log),
        settings=attempt.settings,
        setting_lines=attempt.setting_lines,
        seed_lines=attempt.seeds,
        repeated_seeds=attempt.repeated_seeds,
        cache_cleared=attempt.cache_cleared,
        lacks={key: _lack(log, key) for key, got in ((BENCHMARK, benchmark), (BATCH_SIZE, batch_size)) if got is None},
    )


def _lack(log: Log, key: str) -> Lack:
    event = log.declared.get(key)
    if event and event.damaged:
        return Lack("damaged", log.error("damaged-event", f"The {key} event is damaged. {RESTORE}", event).finding)
    found = f"is {quoted(event.value)}, but must be" if event else "is missing. Each run must log it, with"
    code = "bad-batch-size" if key == BATCH_SIZE else "missing-key"
    return Lack("invalid" if event else "absent", log.error(code, f"{key} {found} {_EXPECTED[key]}.", event).finding)


def _quirks(log: Log, benchmark: str | None) -> Iterator[tuple[Quirk, int | None]]:
    name, size, stop = log.declared.get(BENCHMARK), log.declared.get(BATCH_SIZE), log.attempt.stop
    if log.source.compressed:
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
