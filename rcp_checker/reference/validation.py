"""Validate a table with msgspec, and put the errors in the words of the table's manual."""

import re
from typing import Any, TypeVar

import msgspec

from rcp_checker.base.words import quoted, unknown

T = TypeVar("T")


class Keys(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    """A TOML table. A key's `description` says what it must be."""


def validated(content: object, kind: type[T], where: str) -> T:
    """Raises ValueError."""
    try:
        return msgspec.convert(content, kind)
    except msgspec.ValidationError as error:
        raise ValueError(_reworded(str(error), content, kind, where)) from error


def _reworded(error: str, content: Any, kind: type, where: str) -> str:
    from msgspec.inspect import type_info

    problem, _, path = error.partition(" - at `$")
    keys, subject, value, wanted = _described(type_info(kind))[0], f"{where}:", content, "a table"
    for key, index in re.findall(r"\.(\w+)(?:\[(\d+)\])?", path):
        subject, (inner, wanted) = f"{where}: {key}", _described(keys[key])
        value = content[key]
        content = value[int(index)] if index else value
        keys, where = inner, f"{where}.{key}"
    if named := re.fullmatch(r"Object (contains unknown|missing required) field `(.*)`", problem, re.DOTALL):
        if named[2] in keys:
            return f"{where}: {named[2]} is missing. It must be {_described(keys[named[2]])[1]}."
        return f"{where}: {unknown('key', named[2], keys)}"
    if problem.endswith("."):  # A __post_init__ of ours raised this.
        return f"{where}: {problem}"
    return f"{subject} is {quoted(value)}, but must be {wanted}."


def _described(info: Any) -> tuple[dict[str, Any], str]:
    """The keys of a type that is a table or a list of them, and the type in words."""
    members = getattr(info, "types", None) or filter(
        None, (getattr(info, name, None) for name in ("type", "item_type"))
    )
    inner = [_described(member) for member in members]
    keys = {field.name: field.type for field in getattr(info, "fields", ())}
    own = (getattr(info, "extra_json_schema", None) or {}).get("description")
    choices = (f'"{choice}"' for choice in getattr(info, "values", ()))
    words = own or " or ".join(filter(None, [*choices, *(words for _, words in inner), "a table" * bool(keys)]))
    return keys or next((found for found, _ in inner if found), {}), words
