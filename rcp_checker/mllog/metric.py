"""Read the value of any numeric event from a log, whether or not the log holds a training run."""

from rcp_checker.base.files import unreadable
from rcp_checker.base.findings import InputError
from rcp_checker.base.values import to_number
from rcp_checker.base.words import listed
from rcp_checker.mllog.events import PROGRESS_KEYS
from rcp_checker.mllog.scanner import read_events
from rcp_checker.mllog.source import READ_ERRORS, LogSource

MOST_KEYS = 2000


def last_value(source: LogSource, name: str, metric: str) -> float | None:
    """The last value of a metric that is named as `KEY` or `KEY.FIELD`. This is None if the log has no such event."""
    key, _, field = metric.rpartition(".")
    last = None
    try:
        for event in read_events(source, PROGRESS_KEYS - {metric, key}):
            if event.key == metric or (event.key == key and isinstance(event.value, dict) and field in event.value):
                last = event
    except READ_ERRORS as error:
        raise unreadable(name, error) from error
    if last is None:
        return None
    if last.damaged:
        raise InputError("damaged-event", f"The last {metric} event is damaged.", name, last.line)
    number = to_number(last.value if last.key == metric else last.value[field])
    if number is None:
        fields = listed(f"{last.key}.{each}" for each in last.value) if isinstance(last.value, dict) else ""
        hint = f" Name one of its fields: {fields}." if fields else ""
        message = f"The last {metric} is not a number.{hint}"
        raise InputError("wrong-type", message, name, last.line)
    return number


def numeric_keys(source: LogSource) -> list[str]:
    """The metrics that `last_value` would accept. They are suggested to a user who names an unknown one."""
    keys: set[str] = set()
    for event in read_events(source):
        fields = event.value.items() if isinstance(event.value, dict) else [("", event.value)]
        keys.update(f"{event.key}.{name}".removesuffix(".") for name, value in fields if to_number(value) is not None)
        if len(keys) > MOST_KEYS:
            break
    return sorted(keys)
