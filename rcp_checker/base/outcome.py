"""What every command returns: a frozen record that can be had as the command's JSON."""

import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rcp_checker.base.version import __version__

if TYPE_CHECKING:
    import pandas as pd

SCHEMA_VERSION = 1


class Outcome:
    """A dataclass's fields, less those that its repr hides, are the keys of its JSON."""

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
        return {field.name: plain(getattr(value, field.name)) for field in dataclasses.fields(value) if field.repr}
    return value


def dataframe(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows), columns=list(columns))
