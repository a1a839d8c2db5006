"""What every command returns: a frozen record that can be had as the command's JSON."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from rcp_checker.base.values import NOT_SHOWN, Hidden
from rcp_checker.base.version import __version__

if TYPE_CHECKING:
    from pandas import DataFrame as DataFrame
else:
    DataFrame = Any  # Only `dataframe` imports pandas, which takes longer than a check does.

SCHEMA_VERSION = 1

Class = TypeVar("Class", bound=type)
_JSON_KEYS: dict[type, tuple[str, ...]] = {}


def json_keys(*names: str) -> Callable[[Class], Class]:
    """List the attributes that a dataclass shows in JSON, separated by spaces. All others are private.

    A key that is listed here is promised to users from the next release on.
    """

    def register(kind: Class) -> Class:
        _JSON_KEYS[kind] = tuple(" ".join(names).split())
        return kind

    return register


class ShownInNotebooks:
    """A notebook shows it as its report, with its plot."""

    _repr_html_: ClassVar[Callable[[Any], str]]
    """The package's `__init__` sets it, as reports are made far above this layer."""


class Outcome(ShownInNotebooks):
    """The base of every command's outcome. `json_keys` says what its JSON holds."""

    def to_dict(self) -> dict[str, Any]:
        """What the command prints under `--format json`."""
        return versioned(self)


def versioned(content: object) -> dict[str, Any]:
    return {"schema_version": SCHEMA_VERSION, "tool_version": __version__, **plain(content)}


def plain(value: object) -> Any:
    """As strict JSON holds it: a figure that is unknown or infinite is None."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return {key: plain(getattr(value, key)) for key in _JSON_KEYS[type(value)]}
    return NOT_SHOWN if isinstance(value, Hidden) else value


def dataframe(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> DataFrame:
    import pandas as pd

    return pd.DataFrame(list(rows), columns=list(columns))


def dataframe_of(records: Iterable[object], kind: type) -> DataFrame:
    """A row for each record, and a column for each field of their dataclass."""
    return dataframe(map(vars, records), [each.name for each in dataclasses.fields(kind)])
