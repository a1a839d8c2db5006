"""Reading small files within limits, and writing files atomically."""

import contextlib
import errno
import json
import os
import re
import stat
from collections.abc import Callable, Iterable
from pathlib import Path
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


def _too_deep(path: str) -> InputError:
    return InputError("too-large", f"The JSON is nested deeper than the limit of {MAX_DEPTH} levels.", path)


def _json_hint(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip()[-1:], error.doc[error.pos : error.pos + 1]
    if not error.doc.strip():
        return " The file is empty."
    if before == "," and after in ("]", "}"):
        return " Remove the comma before the closing bracket."
    return " JSON allows no comments." if after in ("/", "#") else ""


def open_descriptor(path: str | Path) -> int | None:
    """The open file descriptor that a path such as /dev/stdout stands for, if any.

    Under `>> ci.log` such a path leads to ci.log, which must be written through the descriptor and not replaced.
    """
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,9})", os.path.abspath(path))
    for descriptor in [int(numbered[1])] if numbered else [1, 2]:
        with contextlib.suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def is_read_only(path: str | Path) -> bool:
    """The file's mode is respected even for root, whom the system would let write to any file."""
    return os.path.isfile(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))


def require_writable(path: str | Path) -> None:
    """Refuse a read-only file. The system would not, since replacing a file needs only the folder's permission."""
    if is_read_only(path):
        raise PermissionError(errno.EACCES, "The file is read-only", str(path))


def write_atomic(path: str | Path, content: str | Iterable[bytes]) -> None:
    """Readers see the old file or the new one, never a part. A replaced file keeps its permissions."""
    chunks = [content.encode()] if isinstance(content, str) else content
    if (descriptor := open_descriptor(path)) is not None:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.writelines(chunks)
        return
    if os.path.exists(path) and not os.path.isfile(path):
        Path(path).write_bytes(b"".join(chunks))  # A device or a pipe must not be replaced.
        return
    require_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".rcp-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if draft.exists():
            draft.unlink()
