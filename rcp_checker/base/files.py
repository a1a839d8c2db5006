"""Reading small files within limits."""

import errno
import json
import os
import stat
from collections.abc import Callable, Iterable
from typing import Any

from rcp_checker.base.access import Use, announce
from rcp_checker.base.findings import InputError

MAX_FILE_BYTES = 4 << 20
MAX_DEPTH = 32

PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def as_paths(*arguments: Paths) -> list[str]:
    """Flatten the arguments, each of which is one path or an iterable of paths."""
    groups = ([each] if isinstance(each, str | os.PathLike) else each for each in arguments)
    return [os.fspath(path) for group in groups for path in group]


def unreadable(name: str, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or error
    return InputError("unreadable", f"Cannot be read: {cause}.", name)


def require_regular(path: str, use: Use = Use.SCAN) -> None:
    """Every reader calls this first. A pipe or a device could block for ever, and could not be read a second time."""
    announce(path, use)
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file", path)


def subfolders(folder: str) -> list[str]:
    """Their names. A folder that cannot be listed has none."""
    return sorted(next(os.walk(folder), ("", [], []))[1])


def read_small(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        require_regular(path, Use.READ)
        with open(path, "rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise unreadable(path, error) from error
    require_small(data, path, limit)
    return data


def require_small(data: bytes, path: str, limit: int) -> None:
    if len(data) > limit:
        raise InputError("too-large", f"The file is larger than the limit of {limit >> 20} MiB.", path)


def read_text(path: str) -> str:
    try:
        return read_small(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_utf8(path, error) from error


def _not_utf8(path: str, error: UnicodeDecodeError) -> InputError:
    line = error.object.count(b"\n", 0, error.start) + 1
    return InputError("unreadable", "The text is not UTF-8. Save the file as UTF-8.", path, line)


def nested_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
    return True


def parse_json(
    data: bytes, path: str, pairs: Callable[[list[tuple[str, Any]]], Any] | None = None, limit: int = MAX_FILE_BYTES
) -> Any:
    require_small(data, path, limit)
    try:
        value = json.loads(data, object_pairs_hook=pairs)
    except json.JSONDecodeError as error:
        message = f"Invalid JSON at line {error.lineno}, column {error.colno}: {error.msg}.{_json_hint(error)}"
        raise InputError("invalid-json", message, path, error.lineno) from error
    except UnicodeDecodeError as error:
        raise _not_utf8(path, error) from error
    except ValueError as error:
        raise InputError("invalid-json", "Invalid JSON: a number has too many digits.", path) from error
    except RecursionError as error:
        raise _too_deep(path) from error
    if nested_too_deep(value):
        raise _too_deep(path)
    return value


def is_plain_utf8(data: bytes) -> bool:
    """We read JSON in UTF-16, and with a byte order mark. The official tools read neither."""
    return json.detect_encoding(data) == "utf-8"


def _too_deep(path: str) -> InputError:
    return InputError("too-large", f"The JSON is nested deeper than the limit of {MAX_DEPTH} levels.", path)


def _json_hint(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip()[-1:], error.doc[error.pos : error.pos + 1]
    if not error.doc.strip():
        return " The file is empty."
    if before == "," and after in ("]", "}"):
        return " Remove the comma before the closing bracket."
    return " JSON allows no comments." if after in ("/", "#") else ""
