"""Decide from a log where its run converged, or say why that cannot be known."""

import math

from rcp_checker.base.findings import InputError
from rcp_checker.base.values import to_number
from rcp_checker.base.words import quoted
from rcp_checker.mllog.attempts import usual_gap
from rcp_checker.mllog.evals import evals_of
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.log import Attempt, Log, status_of, succeeded
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Eval

RESTORE = "Restore the log from its original, or repeat the run."


STATUSES = ("success", "aborted", "abort")


def converge(log: Log, reading: Reading, evals: list[Eval], use_samples_event: bool) -> tuple[float, Eval | None]:
    """The run's value, and the eval at which it converged. Raises InputError where they would be a guess."""
    _require_readable_stop(log, reading, evals)
    if not succeeded(log.attempt):
        return math.inf, None
    if use_samples_event and reading.samples_event:
        return _logged_samples(log, reading.samples_event), evals[-1] if evals else None
    _require_positions(log, reading)
    final = _converging_eval(log, reading, evals)
    return final.position, final


def _require_readable_stop(log: Log, reading: Reading, evals: list[Eval]) -> None:
    stop, events = log.attempt.stop, log.attempt.evals
    if stop and status_of(stop) not in STATUSES and _may_have_met_target(log, reading, evals):
        found = f"the status {quoted(stop.metadata['status'])}" if "status" in stop.metadata else "no metadata.status"
        met = "an eval met the target" if reading.first_met(evals) else "an eval may have met the target"
        message = (
            f"This run_stop has {found}, and {met}, so it is unknown whether the run converged. "
            'Log "success" or "aborted".'
        )
        raise log.error("unknown-status", message, stop)
    if stop is None and log.attempt.damaged_stop:
        message = f"The run_stop event is damaged, so the run's status is unknown. {RESTORE}"
        raise log.error("damaged-event", message, log.attempt.damaged_stop)
    if stop is None and events and events[-1].damaged and (events[-1].key or reading.first_met(evals)):
        message = (
            f"The log has no run_stop, and this event, which may tell that the run converged, is damaged. {RESTORE}"
        )
        raise log.error("damaged-event", message, events[-1])


def _may_have_met_target(log: Log, reading: Reading, evals: list[Eval]) -> bool:
    """If none did, the run did not converge, whatever word its run_stop has for that."""
    events = log.attempt.evals
    last_is_damaged = bool(events and events[-1].damaged and events[-1].key)
    late = evals_of(Attempt(evals=log.attempt.late_evals), reading)
    return last_is_damaged or reading.first_met([*evals, *late]) is not None


def _require_positions(log: Log, reading: Reading) -> None:
    keys = [key for key in (reading.position, reading.metric_key) if key]
    for event in log.attempt.evals:
        for key in () if event.damaged else keys:
            if key not in event.metadata:
                message = f"This {event.key} has no metadata.{key}. Log it with every eval, and check the ruleset."
                raise log.error("missing-key", message, event)
        if not event.damaged and to_number(logged := event.metadata[reading.position]) is None:
            raise log.error(
                "missing-key", f"metadata.{reading.position} is {quoted(logged)}, but must be a number.", event
            )


def _converging_eval(log: Log, reading: Reading, evals: list[Eval]) -> Eval:
    if reading.metric_key:
        final = reading.first_met(evals)
        damaged = _damage_below(log, reading, evals, final)
    else:
        final = evals[-1] if evals else None
        damaged = _damage_after(log, reading, evals)
    if damaged:
        message = f"The run says success, but this event, which may be its converging eval, is damaged. {RESTORE}"
        raise log.error("damaged-event", message, damaged)
    if not evals:
        message = (
            f"The run says success, but logs no eval_accuracy or eval_error with metadata.{reading.position} "
            "before this run_stop."
        )
        raise log.error("no-eval", message, log.attempt.stop)
    if final is None:
        message = f"The run says success, but no {reading.position} has {reading.goal}, so it has no value."
        raise log.error("target-not-met", message, log.attempt.stop)
    if not reading.met_by(final.qualities) and not reading.first_met(evals) and _trained_on(log, reading, evals):
        message = (
            f"The run says success, but its last readable eval, on line {final.line}, misses the target, and it "
            f"trained on from there. Its converging eval is lost, as when a line is overwritten. {RESTORE}"
        )
        raise log.error("no-eval", message, log.attempt.stop)
    if final.position < 0:
        message = f"metadata.{reading.position} of the converging eval is {final.position}, but must be 0 or more."
        raise InputError("missing-key", message, log.name, final.line)
    return final


def _trained_on(log: Log, reading: Reading, evals: list[Eval]) -> bool:
    """Whether the run_stop stands about an eval beyond the last one, by its own position or else by its time."""
    start, stop, last = log.attempt.start, log.attempt.stop, evals[-1]
    gap = usual_gap([each.position for each in evals]) or last.position
    if stop and (position := to_number(stop.metadata.get(reading.position))) and position - last.position > gap / 2:
        return True
    if not (start and stop) or start.time_ms is None or stop.time_ms is None or last.minutes is None:
        return False
    interval = last.minutes * gap / last.position if last.position > 0 else last.minutes
    return (stop.time_ms - start.time_ms) / 60_000 - last.minutes > interval / 2 > 0


def _damage_after(log: Log, reading: Reading, evals: list[Eval]) -> Event | None:
    """A damaged event that could be a later eval than the last readable one.

    If that one is the first to meet the target, the run stopped there. An event without a readable key is then
    something else, and an eval of the same instant is another rank's copy.
    """
    suspects = []
    last = None
    for event in reversed(log.attempt.evals):
        if not event.damaged:
            last = event
            break
        suspects.append(event)
    if (
        suspects
        and last
        and not reading.any_order
        and {e.position for e in evals if reading.met_by(e.qualities)} == {evals[-1].position}
    ):
        suspects = [event for event in suspects if event.key and event.time_ms != last.time_ms]
    return suspects[0] if suspects else None


def _damage_below(log: Log, reading: Reading, evals: list[Eval], final: Eval | None) -> Event | None:
    """With separate metrics: a damaged event that could complete a lower position than `final`."""
    damaged = [event for event in log.attempt.evals if event.damaged]
    if not damaged or final is None:
        return damaged[-1] if damaged else None
    damaged_evals = [event for event in damaged if event.key]
    halves = [e for e in evals if None in e.qualities]
    for half in halves:
        logged = zip(reading.targets, half.qualities, strict=True)
        if half.position < final.position and all(q is None or target.met_by(q) for target, q in logged):
            return min(damaged_evals or damaged, key=lambda event: abs(event.line - half.line))
    intact_times = {event.time_ms for event in log.attempt.evals if not event.damaged}
    lost = [event for event in damaged_evals if event.time_ms not in intact_times and event.line <= final.line]
    hides_a_position = len(lost) - len(halves) >= len(reading.targets)
    return lost[-1] if hides_a_position else None


def _logged_samples(log: Log, key: str) -> float:
    event = log.attempt.counters.get(key)
    if event is None:
        message = f"The run says success, but logs no {key}, which --bert-train-samples asks for."
        raise log.error("missing-key", message, log.attempt.stop)
    samples = to_number(event.value)
    if samples is None or samples < 0:
        raise log.error("damaged-event", f"The last {key} event is damaged or holds no count. {RESTORE}", event)
    return samples
