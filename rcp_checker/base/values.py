"""Read, compare and group values that came from JSON."""

import collections
import json
import re
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T", bound=Hashable)
Item = TypeVar("Item")

LARGEST = 10**18
_LARGEST_FLOAT = float(LARGEST)  # Comparing a float with so large an integer is slow.
NOT_SHOWN = "(not shown)"


class Hidden(str):
    """A logged value that no report may show. It compares as that value, and as text it is `NOT_SHOWN`."""

    logged: object

    def __new__(cls, logged: object) -> "Hidden":
        hidden = super().__new__(cls, NOT_SHOWN)
        hidden.logged = logged
        return hidden

    def __repr__(self) -> str:
        return NOT_SHOWN

    def __eq__(self, other: object) -> bool:
        return self.logged == other.logged if isinstance(other, Hidden) else other == NOT_SHOWN

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__


def as_logged(value: object) -> object:
    """The value behind a hidden one. It is for comparing, and never for a report."""
    return value.logged if isinstance(value, Hidden) else value


def without_nested_text(value: object) -> object:
    """A logged value as a message may quote it. A list or an object can hold anything, so its texts are hidden."""

    def nested(item: object) -> object:
        return Hidden(item) if isinstance(item, str) and to_number(item) is None else without_nested_text(item)

    if isinstance(value, dict):
        return {key: nested(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(nested if len(value) > 1 else without_nested_text, value))
    return value


def is_number(value: object) -> bool:
    """Whether this is a JSON number that is safe to compute with: not a boolean, NaN or absurdly large."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= LARGEST


def to_number(value: object) -> float | None:
    """The number in 8, 8.0 or "8", or None. Whole numbers come back as integers."""
    if type(value) is int:
        return value if -LARGEST <= value <= LARGEST else None
    if type(value) is float:
        return (int(value) if value.is_integer() else value) if abs(value) <= _LARGEST_FLOAT else None
    try:
        return to_number(float(value)) if isinstance(value, str) else None
    except ValueError:
        return None


def normalised(value: object) -> object:
    """8, 8.0 and "8" are one value. NaN and infinity, which JSON cannot hold, become text."""
    if (number := to_number(value)) is not None:
        return number
    return value if isinstance(value, str | bool) else json.loads(json.dumps(value), parse_constant=str)


def most_common(values: Iterable[T | None]) -> T | None:
    """The most common value other than None. A tie is broken alphabetically, so the order of files never matters."""
    counts = collections.Counter(value for value in values if value is not None)
    return min(counts, key=lambda value: (-counts[value], str(value)), default=None)


def grouped(items: Iterable[Item], by: Callable[[Item], T]) -> dict[T, list[Item]]:
    """Both the groups and their items keep the order given."""
    groups: dict[T, list[Item]] = {}
    for item in items:
        groups.setdefault(by(item), []).append(item)
    return groups


def canonical(value: object) -> Hashable:
    """A form that is equal for two spellings of one setting.

    Examples are "AdamW" and "adamw", or 0.1 in single and in double precision.
    """
    value = as_logged(value)
    if isinstance(value, list | tuple):
        return canonical(value[0]) if len(value) == 1 else tuple(map(canonical, value))
    if isinstance(value, dict):
        return frozenset((key, canonical(item)) for key, item in value.items())
    if (number := int(value) if isinstance(value, bool) else to_number(value)) is not None:
        return number if isinstance(number, int) else float(f"{number:.6g}")
    text = re.sub(r"[\s_-]+", "", str(value).lower())
    return {"true": 1, "false": 0}.get(text, text)
