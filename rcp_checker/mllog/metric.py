"""Any numeric event of a log, whether or not it holds a training run."""

import re

from rcp_checker.base.files import unreadable
from rcp_checker.base.values import to_number
from rcp_checker.base.words import listed, quoted
from rcp_checker.mllog.events import ANY_KEY, READ_ERRORS, read_events
from rcp_checker.mllog.log import Log

MOST_KEYS = 2000


def last_value(log: Log, metric: str) -> float | None:
    """The value of the last event `KEY`, or a field of it as `KEY.FIELD`. None if the log has no such event."""
    key, _, field = metric.rpartition(".")
    last = None
    try:
        for event in read_events(log.path, "|".join(re.escape(name) for name in (metric, key) if name)):
            if event.key == metric or (event.key == key and isinstance(event.value, dict) and field in event.value):
                last = event
    except READ_ERRORS as error:
        raise unreadable(log.name, error) from error
    if last is None:
        return None
    if last.damaged:
        raise log.error("damaged-event", f"The last {metric} event is damaged.", last)
    number = to_number(last.value if last.key == metric else last.value[field])
    if number is None:
        fields = listed(f"{last.key}.{name}" for name in last.value) if isinstance(last.value, dict) else ""
        hint = f" Name one of its fields: {fields}." if fields else ""
        raise log.error("wrong-type", f"{metric} is {quoted(last.value)}, which is no number.{hint}", last)
    return number


def numeric_keys(log: Log) -> list[str]:
    """What `last_value` would accept, to suggest in place of an unknown key."""
    keys: set[str] = set()
    for event in read_events(log.path, ANY_KEY):
        fields = event.value.items() if isinstance(event.value, dict) else [("", event.value)]
        keys.update(f"{event.key}.{name}".removesuffix(".") for name, value in fields if to_number(value) is not None)
        if len(keys) > MOST_KEYS:
            break
    return sorted(keys)
