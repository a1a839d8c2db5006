"""Decide from a log where its run converged, or say why that cannot be known."""

from collections.abc import Sequence

from rcp_checker.base.findings import InputError
from rcp_checker.base.values import NOT_SHOWN, to_number
from rcp_checker.base.words import quoted
from rcp_checker.mllog.attempts import usual_gap
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.evals import evals_of
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.log import Log, status_of
from rcp_checker.mllog.run import Converged, Eval
from rcp_checker.mllog.value_policy import ValuePolicy

RESTORE = "Restore the log from its original, or repeat the run."
STATUSES = ("success", "aborted", "abort")


class DoubtfulStop(InputError):
    """The evals can be read, but the status of the run_stop is unknown or contradicts them."""


def converged(log: Log, policy: ValuePolicy, evals: Sequence[Eval]) -> Converged:
    """Where a run that says success converged. This raises InputError where that would be a guess."""
    final = policy.submitted(evals)
    if policy.samples_event:
        return Converged(_logged_samples(log, policy.samples_event), final)
    _require_positions(log, policy.spec)
    final = _trusted(log, policy.spec, evals, final)
    return Converged(final.position, final)


def require_readable_stop(log: Log, spec: EvalSpec, evals: Sequence[Eval]) -> None:
    """Raise InputError if damage or an unknown status leaves it open whether the run converged."""
    stop, events = log.attempt.stop, log.attempt.evals
    if stop and status_of(stop) not in STATUSES and _may_have_met_target(log, spec, evals):
        found = f"the status {_word(stop.metadata['status'])}" if "status" in stop.metadata else "no metadata.status"
        met = "an eval met the target" if spec.first_met(evals) else "an eval may have met the target"
        message = (
            f"This run_stop has {found}, and {met}, so it is unknown whether the run converged. "
            'Log the status as "success" or "aborted".'
        )
        raise DoubtfulStop("unknown-status", message, log.name, stop.line)
    if stop is None and log.attempt.damaged_stop:
        message = f"The run_stop event is damaged, so the run's status is unknown. {RESTORE}"
        raise log.error("damaged-event", message, log.attempt.damaged_stop)
    if stop is None and events and events[-1].damaged and (events[-1].key or spec.first_met(evals)):
        message = f"The log has no run_stop, and this damaged event may have shown that the run converged. {RESTORE}"
        raise log.error("damaged-event", message, events[-1])


def _word(value: object) -> str:
    """A job may log the text of an exception in place of a word, and that can hold anything."""
    return NOT_SHOWN if isinstance(value, str) and not (value.isalpha() and len(value) <= 16) else quoted(value)


def _may_have_met_target(log: Log, spec: EvalSpec, evals: Sequence[Eval]) -> bool:
    """If no eval met the target, the run did not converge, whatever status its run_stop gives."""
    events = log.attempt.evals
    last_is_damaged = bool(events and events[-1].damaged and events[-1].key)
    late = evals_of(log.attempt.late_evals, None, spec)
    return last_is_damaged or spec.first_met([*evals, *late]) is not None


def _require_positions(log: Log, spec: EvalSpec) -> None:
    keys = [key for key in (spec.position, spec.metric_key) if key]
    for event in log.attempt.evals:
        for key in () if event.damaged else keys:
            if key not in event.metadata:
                message = f"This {event.key} has no metadata.{key}. Log it with every eval, or check the ruleset."
                raise log.error("missing-key", message, event)
        if not event.damaged and to_number(logged := event.metadata[spec.position]) is None:
            raise log.error("missing-key", f"metadata.{spec.position} is {_word(logged)}, but must be a number.", event)


def _trusted(log: Log, spec: EvalSpec, evals: Sequence[Eval], final: Eval | None) -> Eval:
    """Return the eval at which the run converged, or raise InputError if the log suggests that it is lost."""
    damaged = _damage_below(log, spec, evals, final) if spec.metric_key else _damage_after(log, spec, evals)
    if damaged:
        message = f"The run says success, but this damaged event may be the eval at which it converged. {RESTORE}"
        raise log.error("damaged-event", message, damaged)
    if not evals:
        message = (
            f"The run says success, but logs no eval_accuracy or eval_error with metadata.{spec.position} "
            "before this run_stop, so it is unknown where it converged. Log each eval before the run_stop."
        )
        raise log.error("no-eval", message, log.attempt.stop)
    if final is None:
        message = (
            f"The run says success, but at no {spec.position} do its evals show {spec.goal}, so it is unknown where it "
            "converged. Check that the log holds the evals of every checkpoint."
        )
        raise DoubtfulStop("target-not-met", message, log.name, log.attempt.stop.line if log.attempt.stop else None)
    met = spec.first_met([*evals, *evals_of(log.attempt.late_evals, None, spec)])
    if not met and _trained_on(log, spec, evals):
        message = (
            f"The run says success, but its last readable eval, on line {final.line}, misses the target, and it "
            f"trained on from there. The eval at which it converged is lost, as when a line is overwritten. {RESTORE}"
        )
        raise log.error("no-eval", message, log.attempt.stop)
    if final.position < 0:
        message = f"metadata.{spec.position} of the converging eval is {final.position}, but must be 0 or more."
        raise InputError("missing-key", message, log.name, final.line)
    return final


def _trained_on(log: Log, spec: EvalSpec, evals: Sequence[Eval]) -> bool:
    """Whether the run_stop comes over half an eval interval after the last eval, by its position or by its time."""
    start, stop, last = log.attempt.start, log.attempt.stop, evals[-1]
    gap = usual_gap([each.position for each in evals]) or last.position
    if stop and (position := to_number(stop.metadata.get(spec.position))) and position - last.position > gap / 2:
        return True
    if not (start and stop) or start.time_ms is None or stop.time_ms is None or last.minutes is None:
        return False
    interval = last.minutes * gap / last.position if last.position > 0 else last.minutes
    return (stop.time_ms - start.time_ms) / 60_000 - last.minutes > interval / 2 > 0


def _damage_after(log: Log, spec: EvalSpec, evals: Sequence[Eval]) -> Event | None:
    """A damaged event that could be a later eval than the last readable one.

    If the last readable eval is the first to meet the target, the run stopped there. A damaged event without a
    readable key is then taken not to be an eval, and one with the same time is taken for another rank's copy.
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
        and not spec.any_order
        and {e.position for e in evals if spec.met_by(e.qualities)} == {evals[-1].position}
    ):
        suspects = [event for event in suspects if event.key and event.time_ms != last.time_ms]
    return suspects[0] if suspects else None


def _damage_below(log: Log, spec: EvalSpec, evals: Sequence[Eval], final: Eval | None) -> Event | None:
    """A damaged event that could hide a success before `final`, in a benchmark that logs each metric separately."""
    damaged = [event for event in log.attempt.evals if event.damaged]
    if not damaged or final is None:
        return damaged[-1] if damaged else None
    damaged_evals = [event for event in damaged if event.key]
    halves = [e for e in evals if None in e.qualities]
    for half in halves:
        logged = zip(spec.targets, half.qualities, strict=True)
        if half.position < final.position and all(q is None or target.met_by(q) for target, q in logged):
            return min(damaged_evals or damaged, key=lambda event: abs(event.line - half.line))
    intact_times = {event.time_ms for event in log.attempt.evals if not event.damaged}
    lost = [event for event in damaged_evals if event.time_ms not in intact_times and event.line <= final.line]
    hides_a_position = len(lost) - len(halves) >= len(spec.targets)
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
