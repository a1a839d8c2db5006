"""Find a log's events as the official parser does.

Our own `Scanner` forgives what it can, so that a run is still understood. The official parser does not, and it decides
whether a log complies. It ends a line at CR as well as LF, takes only what follows the last token of a line, and wants
that to be one JSON object with a time, a key, a value and metadata, whatever the key.
"""

import bisect
import itertools
import json
import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple, Protocol

import msgspec

from rcp_checker.base.files import MAX_DEPTH, nested_too_deep
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.source import LogSource, count_lines

TOKEN = b":::MLLOG "
MAX_LINE_BYTES = 4 << 20
_CUT = b"\0cut\0"  # It stands for the middle of a line that is too long to hold.
_FIELDS = ("time_ms", "key", "value", "metadata")


class Unparsed(NamedTuple):
    """A line with the token that the official parser refuses."""

    line: int
    reason: str
    crashes: bool = False
    """Whether that parser ends with a traceback, where it would otherwise report the line."""


class _Outline(msgspec.Struct, gc=False):
    """Decoding this validates a whole event, without building the value and metadata that most events waste."""

    time_ms: float
    key: str
    value: msgspec.Raw
    metadata: msgspec.Raw


_decode_outline = msgspec.json.Decoder(_Outline).decode
_decode = msgspec.json.Decoder().decode


class TextReader(Protocol):
    """It takes events as text, whether or not they can be parsed."""

    pattern: re.Pattern[bytes]
    """It gets the events in which this is found, and few others."""

    def add(self, data: bytes, line: int) -> None: ...


class StrictScanner:
    """It takes a log in pieces of any size. It validates every event, and yields those of `keys`, or else all."""

    def __init__(self, keys: Container[str] | None = None, reader: TextReader | None = None) -> None:
        self.keys, self._reader = keys, reader
        self._held = b""
        self._line = 1
        self._has_feed = False
        self.last_ms: float | None = None
        """The time of the last event so far, of any key. It is None until there is one."""

    def feed(self, chunk: bytes) -> list[Event | Unparsed]:
        """The events of the lines that this piece completes."""
        if not self._has_feed and b"\n" in chunk:
            self._has_feed, self._line = True, 1
        window = self._held + chunk
        end = max(window.rfind(b"\n"), window.rfind(b"\r")) + 1
        self._held = _worth_holding(window[end:])
        return self._scan(window[:end])

    @property
    def holds_event(self) -> bool:
        """Whether the last line has the token and no end yet."""
        return TOKEN in self._held

    def finish(self) -> list[Event | Unparsed]:
        """Read the last line as if the log ended here."""
        held, self._held = self._held, b""
        return self._scan(held + b"\n")

    def _scan(self, lines: bytes) -> list[Event | Unparsed]:
        """A round has nearly a million events. They are validated in bulk, and only those needed are parsed."""
        before, *pieces = lines.replace(b"\r", b"\n").split(TOKEN)
        texts = [piece.partition(b"\n")[0] for piece in pieces]
        outlines, keys = _outlines(texts), self.keys
        needed = {place for place, each in enumerate(outlines) if keys is None or each is None or each.key in keys}
        read = _places_with(self._reader.pattern, texts) if self._reader else set()
        found: list[Event | Unparsed] = []
        offsets, counted = list(itertools.accumulate(map(len, pieces), initial=len(before))), 0
        # As for `grep -n`, a bare CR counts as a new line only in a file without LF.
        ending = b"\n" if self._has_feed else b"\r"
        for place in sorted(needed | read):
            if (text := texts[place]) == pieces[place]:  # Another token follows on this line.
                continue
            start = offsets[place] + place * len(TOKEN)
            self._line += count_lines(lines[counted:start], ending)
            counted = start
            if self._reader and place in read:
                self._reader.add(text, self._line)
            each = _parse(outlines[place], text, self._line)
            if keys is None or isinstance(each, Unparsed) or each.key in keys:
                found.append(each)
        self._line += count_lines(lines[counted:], ending)
        self.last_ms = next(_times_backwards(pieces), self.last_ms)
        return found


def _outline(text: bytes) -> _Outline | None:
    try:
        return _decode_outline(text)
    except (ValueError, RecursionError):
        return None


def _outlines(texts: list[bytes]) -> list[_Outline | None]:
    """Nearly always every event is strict JSON, and then no Python code runs for each."""
    try:
        return list(map(_decode_outline, texts))
    except (ValueError, RecursionError):
        return list(map(_outline, texts))


def _places_with(pattern: re.Pattern[bytes], texts: list[bytes]) -> set[int]:
    """The places of the texts in which a match begins. One search of them all is twice as fast as one for each."""
    ends = list(itertools.accumulate(map(len, texts)))
    return {bisect.bisect(ends, match.start()) for match in pattern.finditer(b"".join(texts))}


def _times_backwards(pieces: list[bytes]) -> Iterator[float | None]:
    for piece in reversed(pieces):
        text, ended, _ = piece.partition(b"\n")
        if ended and not isinstance(each := _outline(text) or _parse_unusual(text, 0), Unparsed):
            yield each.time_ms


def _worth_holding(unended: bytes) -> bytes:
    """Of a line without an end, only what follows its last token can matter, or the beginning of a token."""
    start = unended.rfind(TOKEN)
    if start < 0:
        return unended[-len(TOKEN) :]
    return unended[start:] if len(unended) - start <= MAX_LINE_BYTES else TOKEN + _CUT + unended[-len(TOKEN) :]


def _event(key: str | None, line: int, time_ms: float, value: Any, metadata: Any, size: int) -> Event | Unparsed:
    if type(value) in (list, dict) and nested_too_deep(value):
        return Unparsed(line, f"its value is nested deeper than our limit of {MAX_DEPTH} levels")
    return Event(key, line, time_ms, value, metadata, size)


def _parse(outline: _Outline | None, text: bytes, line: int) -> Event | Unparsed:
    if outline is None:
        return _parse_unusual(text, line)
    try:
        return _event(outline.key, line, outline.time_ms, _decode(outline.value), _decode(outline.metadata), len(text))
    except (ValueError, RecursionError):
        return _parse_unusual(text, line)


def _parse_unusual(data: bytes, line: int) -> Event | Unparsed:
    """Python's own JSON decoder has the last word. It allows more than strict JSON does, such as NaN."""
    if data.startswith(_CUT):
        return Unparsed(line, f"it is longer than our limit of {MAX_LINE_BYTES >> 20} MiB")
    try:
        body = json.loads(data.decode("latin-1").rstrip())
    except RecursionError:
        return Unparsed(line, "its JSON is nested too deeply", crashes=True)
    except ValueError as error:
        followed = isinstance(error, json.JSONDecodeError) and error.msg == "Extra data"
        return Unparsed(line, "other text follows the event" if followed else "the event is cut short or is not JSON")
    if not isinstance(body, dict):
        return Unparsed(line, "what follows the token is no JSON object", crashes=body is not None)
    return _from_object(body, line, len(data))


def _from_object(body: dict[str, Any], line: int, size: int) -> Event | Unparsed:
    try:
        time_ms = float(body.get("time_ms", 0))
    except (ValueError, TypeError, OverflowError) as error:
        return Unparsed(line, "its time_ms is not a number", crashes=not isinstance(error, ValueError))
    if missing := [name for name in _FIELDS if name not in body]:
        return Unparsed(line, f"the event has no {missing[0]}", crashes=True)
    key = body["key"] if isinstance(body["key"], str) else None
    return _event(key, line, time_ms, body["value"], body["metadata"], size)


def read_strictly(source: LogSource) -> tuple[list[Event], list[Unparsed]]:
    """All events of a file, and the lines that the official parser refuses."""
    scanner = StrictScanner()
    found = [each for chunk in source.chunks() for each in scanner.feed(chunk)] + scanner.finish()
    return [each for each in found if isinstance(each, Event)], [each for each in found if isinstance(each, Unparsed)]
