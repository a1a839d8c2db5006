"""An attempt's eval events, read by its benchmark's rules."""

import math
from collections.abc import Sequence

from rcp_checker.base.values import to_number
from rcp_checker.mllog.eval_spec import EvalSpec, Target
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.run import Eval


def evals_of(events: Sequence[Event], start: Event | None, spec: EvalSpec) -> tuple[Eval, ...]:
    """Turn eval events into Evals.

    Events at one position become one Eval if they hold separate metrics, or are an eval_accuracy and an eval_error.
    """
    evals: list[Eval] = []
    by_position: dict[float, int] = {}
    previous = None
    start_ms = start.time_ms if start else None
    for event in events:
        if (position := to_number(event.metadata.get(spec.position))) is None:
            continue
        if spec.decimals is not None:
            position = round(position, spec.decimals)
        qualities = tuple([_quality(event, target, spec) for target in spec.targets])
        minutes = None if start_ms is None or event.time_ms is None else (event.time_ms - start_ms) / 60_000
        found = Eval(position, qualities, event.line, minutes)
        if spec.metric_key and position in by_position:
            index = by_position[position]
            merged = (old if new is None else new for old, new in zip(evals[index].qualities, qualities, strict=True))
            evals[index] = found._replace(qualities=tuple(merged))
        elif previous and previous.key != event.key and evals[-1].position == position:
            if event.key == spec.targets[0].event:
                evals[-1] = found
        else:
            by_position[position] = len(evals)
            evals.append(found)
        previous = event
    return tuple(evals)


def _quality(event: Event, target: Target, spec: EvalSpec) -> float | None:
    """The quality that an event gives for a target. It is None for another metric, and NaN if it is not a number."""
    if spec.metric_key and str(event.metadata.get(spec.metric_key)).casefold() != target.name.casefold():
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
