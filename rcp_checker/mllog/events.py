"""One event of a log: how it is decoded from the text after the token `:::MLLOG`, and what its key says of it."""

import functools
import json
import re
from typing import Any

import msgspec

from rcp_checker.base.files import MAX_DEPTH, nested_too_deep
from rcp_checker.base.values import normalised, to_number

TOKEN = b":::MLLOG"
DESCRIPTION = ":::SYSJSON"
"""The usual launcher prints a system description after this token. It is read as an event that has this key."""
MAX_EVENT_BYTES = 256 << 10
SEED = "seed"
PRECISION_PREFIX = "lowest_numerical_precision_in_"
EVAL_KEYS = ("eval_accuracy", "eval_error")
PROGRESS_KEYS = frozenset(("tracked_stats", "train_loss", "weights_initialization", "init_stop")).union(
    f"{part}_{end}" for part in ("block", "epoch", "eval") for end in ("start", "stop")
)
"""These keys are logged over and over, and no verdict needs them."""

AFTER_TOKEN = rb"(?:[ \t]|\x1b\[[0-9;]{0,16}[mK]){0,16}+(?!\{\\)"
"""Spaces and colour codes may follow the token. Text that begins `{\\` is quoted in a JSON string, and is skipped."""

_SHORT_LINE_BYTES = 1000
_HEAD_BYTES = 200  # If the text does not begin with a JSON object, only this much of it is searched for a key.
_NEXT_EVENT = re.compile(TOKEN + AFTER_TOKEN + rb"(?=[{\r\n]|\Z)")
_DAMAGED_KEY = re.compile(r'"key"\s*:\s*"([\w./-]{1,200})"\s*(?:,|$)')
_DAMAGED_TIME = re.compile(r'"time_ms"\s*:\s*(\d{1,18})\s*,')
_NO_SETTING = re.compile(
    r"^submission_|^(?:status|throughput|loss|eval_loss|train_accuracy|trained_samples)$|_per_sec|_reached$"
    r"|(?:^|_)(?:seeds?\d*|paths?|dirs?|directory|folder|files?|filename|url|hosts?|hostname|nodelist|ip|port|pid"
    r"|uuid|id|jobid|time|timestamp|date)(?:_|$)|^(?:(?:global|local|node)_)?rank$|^(?:run|job|exp|experiment|node)_name$"
)
_PATH_OR_TIME = re.compile(r"[/~]|\.{1,2}/|[A-Za-z]:\\|\w{2,10}://|\d{4}-\d\d-\d\d")


class Event(msgspec.Struct, frozen=True, gc=False):
    """An event as it was logged. A damaged one has no value or metadata, but keeps a key and time that can be read."""

    key: str | None
    line: int
    time_ms: float | None = None
    value: Any = None
    metadata: dict[str, Any] = {}
    size: int = 0
    """The length of its text. It is 0 for a damaged event that has lost its end."""
    damaged: bool = False
    trailing_text: bool = False
    """Whether other text follows it on its line."""


class _UsualBody(msgspec.Struct, gc=False):
    key: str
    time_ms: int
    metadata: dict[str, Any]
    value: Any = None


_decode_usual = msgspec.json.Decoder(_UsualBody).decode
_decode_leading = json.JSONDecoder().raw_decode


def decode_event(data: bytes, start: int, line: int) -> Event:
    """The event whose text begins at `start`.

    Nearly every event is a short line of strict JSON, which msgspec decodes several times faster than `json` does.
    """
    end = data.find(b"\n", start, start + _SHORT_LINE_BYTES)
    if end > 0 and (text := data[start:end]).count(b"{") + text.count(b"[") <= MAX_DEPTH:
        try:
            body = _decode_usual(text)
            return Event(body.key, line, to_number(body.time_ms), body.value, body.metadata, len(text.rstrip()))
        except ValueError:
            pass
    return _decode_any(_event_text(data, start), line)


def decode_description(data: bytes, start: int, line: int) -> Event | None:
    """The system description whose text begins at `start`, or None if it is no whole JSON object."""
    end = data.find(DESCRIPTION.encode(), start, start + MAX_EVENT_BYTES)
    found = _description(data[start : _line_end(data, start, start + MAX_EVENT_BYTES if end < 0 else end)])
    return Event(DESCRIPTION, line, value=found[0], size=found[1]) if found else None


@functools.lru_cache(maxsize=4)
def _description(text: bytes) -> tuple[dict[str, Any], int] | None:
    """Its fields and its length. The runs of a result mostly print the same one."""
    try:
        fields, size = _decode_leading(text.decode(errors="replace").lstrip())
    except (ValueError, RecursionError):
        return None
    return (fields, size) if isinstance(fields, dict) and not nested_too_deep(fields) else None


def _decode_any(text: str, line: int) -> Event:
    """Decode an event that may hold NaN, lack fields, be followed by other text, or be damaged."""
    try:
        body, size = _decode_leading(text)
    except (ValueError, RecursionError):
        return _damaged(text, line)
    if not isinstance(body, dict) or not isinstance(key := body.get("key"), str) or nested_too_deep(body):
        return _damaged(text, line)
    metadata = body["metadata"] if isinstance(body.get("metadata"), dict) else {}
    trailing_text = bool(text[size:].partition("\r")[0].strip())
    return Event(key, line, to_number(body.get("time_ms")), body.get("value"), metadata, size, False, trailing_text)


def _event_text(data: bytes, start: int) -> str:
    """The text ends with its line, or where another rank's event begins on the same line."""
    end = start + (MAX_EVENT_BYTES if data.startswith(b"{", start) else _HEAD_BYTES)
    if following := _NEXT_EVENT.search(data, start, _line_end(data, start, end)):
        end = following.start()
    return data[start : _line_end(data, start, end)].decode(errors="replace")


def _line_end(data: bytes, start: int, limit: int) -> int:
    newline = data.find(b"\n", start, limit)
    return limit if newline < 0 else newline


def _damaged(text: str, line: int) -> Event:
    key, time = _DAMAGED_KEY.search(text), _DAMAGED_TIME.search(text)
    size = len(text) if text.rstrip().endswith("}}") else 0
    return Event(key[1] if key else None, line, int(time[1]) if time else None, size=size, damaged=True)


@functools.lru_cache(maxsize=4096)
def _may_be_setting(key: str) -> bool:
    return not _NO_SETTING.search(re.sub(r"[\W_]+", "_", key.lower()))


def setting_value(key: str, value: object) -> object:
    """A setting's normalised value, or None for any other event.

    A setting is what a run was configured with. Measurements, seeds, paths, hosts and times are none.
    """
    if value is None or not _may_be_setting(key) or (isinstance(value, str) and _PATH_OR_TIME.match(value)):
        return None
    return value if type(value) is int else normalised(value)
