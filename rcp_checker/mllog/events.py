"""Find the wanted events in a log's bytes, in linear time and constant memory."""

import functools
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from rcp_checker.base.files import MAX_DEPTH, nested_too_deep, require_regular
from rcp_checker.base.values import to_number

CHUNK_BYTES = 4 << 20
MAX_EVENT_BYTES = 256 << 10
MOST_REMEMBERED = 1000
_HEAD_BYTES = 200  # Of text that opens no JSON object, enough to find a key in.
TOKEN = b":::MLLOG"
ANY_KEY = r'[^"]*'
READ_ERRORS = (OSError, zlib.error)

_GAP = rb"(?:[ \t]|\x1b\[[0-9;]{0,16}[mK]){0,16}+"
# An event quoted inside a JSON string is none. Whatever else follows the token may be an event that was damaged.
_UNQUOTED = rb"(?!\{\\)"
_NEXT_EVENT = re.compile(TOKEN + _GAP + _UNQUOTED + rb"(?=[{\r\n]|\Z)")
_USUAL_LAYOUT = rb' \{"namespace": "[^"]{0,99}+", "time_ms": [^,]{1,20}+, "event_type": "[^"]{1,20}+", "key": "'
_TIME_AND_REST = rb'(?=(?:\{"namespace": "", "time_ms": ([1-9]\d{0,17}+), ([^\n]{1,600}+)\n)?)'
_DAMAGED_KEY = re.compile(r'"key": ?"([\w./-]{1,200})"(?:,|\s*$)')
_DAMAGED_TIME = re.compile(r'"time_ms": ?(\d{1,18}),')
_decode = json.JSONDecoder().raw_decode


class Event(NamedTuple):
    """One event. A damaged one has no value or metadata, and a key only if that part of it could be read."""

    key: str | None
    offset: int
    size: int = 0
    """0 for a damaged event that has lost its end."""
    time_ms: float | None = None
    value: Any = None
    metadata: dict[str, Any] = {}  # noqa: RUF012 (never changed)
    damaged: bool = False


@functools.cache
def _candidates(keys: str) -> re.Pattern[bytes]:
    """Match every event but those in the official logger's layout whose key is plainly not wanted.

    Nineteen events in twenty are thus passed over inside the regex engine. Any other layout is decoded to find out.
    """
    unwanted = _USUAL_LAYOUT + rb"(?!(?:" + keys.encode() + rb')")\w{1,200}+",'
    return re.compile(rb"MLLOG(?!" + unwanted + rb")(?<=" + TOKEN + rb")" + _GAP + _UNQUOTED + _TIME_AND_REST)


def read_events(path: str, keys: str) -> Iterator[Event]:
    """In file order, the events whose key matches the regex `keys`, and damaged ones that might."""
    candidates, wanted = _candidates(keys), re.compile(keys).fullmatch
    # Most wanted events are one line that every rank logs at its own time. Such a line is decoded once.
    repeated: dict[bytes | None, Event] = {}
    for window, base, limit in _windows(path):
        for match in candidates.finditer(window):
            offset = match.start() - len(b":::")
            if offset >= limit:
                break
            time, rest = match.groups()
            if same := repeated.get(rest):
                event = Event(same.key, base + offset, same.size, int(time), same.value, same.metadata)
            else:
                event = _parse(_event_text(window, match.end()), base + offset)
                if rest and not event.damaged and event.time_ms == int(time) and len(repeated) < MOST_REMEMBERED:
                    repeated[rest] = event
            if event.key is None or wanted(event.key):
                yield event


def holds_events(path: str) -> bool:
    """Whether any event, wanted or not, has a readable key."""
    return any(event.key for event in read_events(path, ANY_KEY))


def _windows(path: str) -> Iterator[tuple[bytes, int, int]]:
    """Overlapping parts of the file, each with its offset and the index before which its events are whole."""
    overlap = MAX_EVENT_BYTES + 1024
    window, base = b"", 0
    for chunk in read_chunks(path):
        if len(window) > 2 * overlap:
            limit = len(window) - overlap
            yield window, base, limit
            window, base = window[limit:], base + limit
        window += chunk
    yield window, base, len(window)


def read_chunks(path: str) -> Iterator[bytes]:
    """The log's bytes, unpacked if its name ends in .gz."""
    require_regular(path)
    stream: io.BufferedIOBase
    with gzip.open(path) if path.endswith(".gz") else open(path, "rb") as stream:
        try:
            while chunk := stream.read1(CHUNK_BYTES):
                yield chunk
        except EOFError:
            return  # An archive that was cut short is a log that ends early.


def _event_text(window: bytes, start: int) -> str:
    end = start + (MAX_EVENT_BYTES if window.startswith(b"{", start) else _HEAD_BYTES)
    if (newline := window.find(b"\n", start, end)) >= 0:
        end = newline
    if following := _NEXT_EVENT.search(window, start, end):
        end = following.start()
    return window[start:end].decode(errors="replace")


def _parse(text: str, offset: int) -> Event:
    try:
        body, size = _decode(text)
    except (ValueError, RecursionError):
        return _damaged(text, offset)
    key, metadata = (body.get("key"), body.get("metadata")) if isinstance(body, dict) else (None, None)
    if not isinstance(key, str) or (text.count("[") + text.count("{") > MAX_DEPTH and nested_too_deep(body)):
        return _damaged(text, offset)
    if not isinstance(metadata, dict):
        metadata = {}
    metadata.pop("file", None)
    metadata.pop("lineno", None)
    return Event(key, offset, size, to_number(body.get("time_ms")), body.get("value"), metadata)


def _damaged(text: str, offset: int) -> Event:
    key, time = _DAMAGED_KEY.search(text), _DAMAGED_TIME.search(text)
    size = len(text) if text.rstrip().endswith("}}") else 0
    return Event(key[1] if key else None, offset, size, int(time[1]) if time else None, damaged=True)
