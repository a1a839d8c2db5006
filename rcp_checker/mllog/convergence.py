"""Decide from a log where its run converged, or say why that cannot be known."""

import math

from rcp_checker.base.findings import InputError
from rcp_checker.base.values import to_number
from rcp_checker.base.words import quoted
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.log import Log, status_of
from rcp_checker.mllog.rules import Reading, Target
from rcp_checker.mllog.run import Eval

RESTORE = "Restore the log from its original, or repeat the run."


def succeeded(log: Log) -> bool:
    return log.attempt.stop is not None and status_of(log.attempt.stop) == "success"


def converge(log: Log, reading: Reading, use_samples_event: bool) -> tuple[float, list[Eval], Eval | None]:
    """The run's value, its evals, and the one at which it converged. Raises InputError where they would be a guess."""
    _require_readable_stop(log)
    samples_event = reading.samples_event if use_samples_event else None
    evals = _evals(log, reading, strict=succeeded(log) and not samples_event)
    if not succeeded(log):
        return math.inf, evals, None
    if samples_event:
        return _logged_samples(log, samples_event), evals, evals[-1] if evals else None
    final = _converging_eval(log, reading, evals)
    return final.position, evals, final


def _require_readable_stop(log: Log) -> None:
    stop = log.attempt.stop
    if stop is None and log.attempt.damaged_stop:
        message = f"The run_stop event is damaged, so the run's status is unknown. {RESTORE}"
        raise log.error("damaged-event", message, log.attempt.damaged_stop)


def _evals(log: Log, reading: Reading, strict: bool) -> list[Eval]:
    """One Eval for each position, where separate metrics or both kinds of eval event make several events of it."""
    evals: list[Eval] = []
    by_position: dict[float, int] = {}
    previous = None
    start_ms = log.attempt.start.time_ms if log.attempt.start else None
    for event in log.attempt.evals:
        if event.damaged or (position := _position(log, event, reading, strict)) is None:
            continue
        qualities = tuple([_quality(event, target, reading) for target in reading.targets])
        minutes = None if start_ms is None or event.time_ms is None else (event.time_ms - start_ms) / 60_000
        found: Eval = tuple.__new__(Eval, (position, qualities, event.line, minutes))
        if reading.metric_key and position in by_position:
            index = by_position[position]
            merged = (old if new is None else new for old, new in zip(evals[index].qualities, qualities, strict=True))
            evals[index] = found._replace(qualities=tuple(merged))
        elif previous and previous.key != event.key and evals[-1].position == position:
            if event.key == reading.targets[0].event:
                evals[-1] = found
        else:
            by_position[position] = len(evals)
            evals.append(found)
        previous = event
    return evals


def _position(log: Log, event: Event, reading: Reading, strict: bool) -> float | None:
    position = to_number(event.metadata.get(reading.position))
    if strict and (position is None or reading.metric_key):
        for key in filter(None, (reading.position, reading.metric_key)):
            if key not in event.metadata:
                message = f"This {event.key} has no metadata.{key}. Log it with every eval, and check the ruleset."
                raise log.error("missing-key", message, event)
        if position is None:
            message = (
                f"metadata.{reading.position} is {quoted(event.metadata[reading.position])}, but must be a number."
            )
            raise log.error("missing-key", message, event)
    return position if position is None or reading.decimals is None else round(position, reading.decimals)


def _quality(event: Event, target: Target, reading: Reading) -> float | None:
    """None if the event is not about this target, and NaN if it holds no number."""
    if reading.metric_key and str(event.metadata.get(reading.metric_key)).casefold() != target.name.casefold():
        return None
    value = event.value
    if type(value) is float and -1e9 < value < 1e9:
        return value
    if isinstance(value, dict):
        value = value.get(target.name)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    number = to_number(value)
    return math.nan if number is None else number


def _converging_eval(log: Log, reading: Reading, evals: list[Eval]) -> Eval:
    if reading.metric_key:
        final = min((e for e in evals if reading.met_by(e.qualities)), key=lambda e: e.position, default=None)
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
    if final.position < 0:
        message = f"metadata.{reading.position} of the converging eval is {final.position}, but must be 0 or more."
        raise InputError("missing-key", message, log.name, final.line)
    return final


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
    if suspects and last and {e.position for e in evals if reading.met_by(e.qualities)} == {evals[-1].position}:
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
