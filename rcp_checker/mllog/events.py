"""Find the events in a log's bytes, as they arrive, in linear time and constant memory."""

import functools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from rcp_checker.base.files import nested_too_deep
from rcp_checker.base.values import to_number
from rcp_checker.mllog.source import read_chunks

MAX_EVENT_BYTES = 256 << 10
MOST_REMEMBERED = 2000
_HEAD_BYTES = 200  # Of text that opens no JSON object, enough to find a key in.
TOKEN = b":::MLLOG"
SEED = "seed"
EVAL_KEYS = ("eval_accuracy", "eval_error")

_ECHOED = ("cache_clear", "init_start")
"""Every rank logs these, one after the other. Once is enough."""

_GAP = rb"(?:[ \t]|\x1b\[[0-9;]{0,16}[mK]){0,16}+"
# An event quoted inside a JSON string is none. Whatever else follows the token may be an event that was damaged.
_UNQUOTED = rb"(?!\{\\)"
_NEXT_EVENT = re.compile(TOKEN + _GAP + _UNQUOTED + rb"(?=[{\r\n]|\Z)")
_USUAL_LAYOUT = rb' \{"namespace": "[^"]{0,99}+", "time_ms": [^,]{1,20}+, "event_type": "[^"]{1,20}+", "key": "'
# The same with no namespace and a time of 13 digits, as nearly always. Leaping over it is several times faster.
_USUAL_LENGTH = rb'(?s:.{72,74})", "key": "'
_COMMONEST = rb'(?s:.{83}+)"tracked_stats"'  # Three events in four.
_TIME_AND_REST = rb' (?=\{"namespace": "", "time_ms": ([1-9]\d{12}+), ([^\n]{1,600}+)\n)'
_STOP_KEY = b'"key": "run_stop"'
_TIME = re.compile(TOKEN + rb'[^\n]{1,130}?"time_ms": ?(\d{1,18})[,.]')
_DAMAGED_KEY = re.compile(r'"key": ?"([\w./-]{1,200})"(?:,|\s*$)')
_DAMAGED_TIME = re.compile(r'"time_ms": ?(\d{1,18}),')
_decode_leading = json.JSONDecoder().raw_decode


class Event(NamedTuple):
    """One event. A damaged one has no value or metadata, and a key only if that part of it could be read."""

    key: str | None
    line: int
    time_ms: float | None = None
    size: int = 0
    """0 for a damaged event that has lost its end."""
    value: Any = None
    metadata: dict[str, Any] = {}  # noqa: RUF012 (never changed)
    damaged: bool = False


# Ranks and runs log the same settings, each at its own time. Such a line is decoded once.
_remembered: dict[bytes | None, tuple[Any, ...]] = {}


@functools.lru_cache(maxsize=64)
def _candidates(skipped: frozenset[str]) -> re.Pattern[bytes]:
    """Match every event but those in the official logger's layout whose key is skipped.

    Most events are thus passed over inside the regex engine. Any other layout is decoded to find out.
    """
    keys = rb"(?:" + "|".join(map(re.escape, sorted(skipped, reverse=True))).encode() + rb')",'
    unwanted = rb"(?!%b)" % _COMMONEST * ("tracked_stats" in skipped) + rb"(?!%b%b)" % (_USUAL_LENGTH, keys)
    unusual = rb"(?!%b%b)%b%b" % (_USUAL_LAYOUT, keys, _GAP, _UNQUOTED)
    return re.compile(rb"MLLOG%b(?<=%b)(?:%b|%b)" % (unwanted, TOKEN, _TIME_AND_REST, unusual))


class Scanner:
    """Takes a log in pieces of any size. It holds the last line back, which may yet grow."""

    def __init__(self, skipped: Iterable[str] = ()) -> None:
        self.skipped = frozenset(skipped)
        """Keys that need not be yielded."""
        self._held = b""
        self._line = 1
        self._has_feed = False
        self.trailing_text: int | None = None
        """The first line on which text follows an event."""
        self.last_ms: float | None = None
        """The time of the last event so far, skipped ones included."""
        self.stray_stop: int | None = None
        """The line of a run_stop's key that belongs to no event, as when other output has cut the event in two."""

    def feed(self, chunk: bytes) -> Iterator[Event]:
        window = self._held + chunk
        limit = max(_last_line_start(window), len(window) - MAX_EVENT_BYTES - 1024)
        if not self._has_feed and b"\n" in chunk:
            self._has_feed, self._line = True, 1
        self.last_ms = _last_time(window) or self.last_ms
        yield from self._scan(window, limit)
        self._held = window[limit:]

    def last_line(self) -> list[Event]:
        """The events held back. One that was cut short is none: the log ends early, or is being written."""
        line = self._line
        events = list(self._scan(self._held, len(self._held)))
        self._line = line
        return events[:-1] if events and events[-1].damaged and not events[-1].size else events

    def _scan(self, window: bytes, limit: int) -> Iterator[Event]:
        """The events that begin before `limit`. As for `grep -n`, bare CRs end lines only in a file without LF."""
        ending, line, counted = b"\n" if self._has_feed else b"\r", self._line, 0
        echoes: set[bytes | None] = set()
        for match in _candidates(self.skipped).finditer(window):
            time, rest = match.groups()
            if rest in echoes:
                continue
            if (start := match.start()) - 3 >= limit:
                break
            near = start - counted < 500
            line += window.count(ending, counted, start) if near else _count(window[counted:start], ending)
            counted = start
            if same := _remembered.get(rest):
                event: Event = tuple.__new__(Event, (same[0], line, int(time), *same[1]))
            else:
                event = (rest and _parse_line(rest, int(time), line)) or self._parse(window, match.end(), line)
            if rest and event.key in _ECHOED:
                echoes.add(rest)
            elif echoes:
                echoes.clear()
            yield event
        self._line = line + _count(window[counted:limit], ending)
        after_events = window.find(ending, counted) if counted else 0
        if after_events >= 0 and (stray := window.find(_STOP_KEY, after_events, limit)) >= 0:
            self.stray_stop = line + _count(window[counted:stray], ending)

    def _parse(self, window: bytes, start: int, line: int) -> Event:
        text = _event_text(window, start)
        try:
            body, size = _decode_leading(text)
        except (ValueError, RecursionError):
            return _damaged(text, line)
        if not isinstance(body, dict) or not isinstance(key := body.get("key"), str) or nested_too_deep(body):
            return _damaged(text, line)
        if self.trailing_text is None and text[size:].partition("\r")[0].strip():
            self.trailing_text = line
        metadata = body["metadata"] if isinstance(body.get("metadata"), dict) else {}
        return _event(key, line, to_number(body.get("time_ms")), size, body.get("value"), metadata)


def _last_time(window: bytes) -> int | None:
    """The very last event may be half written."""
    last = window.rfind(TOKEN, -MAX_EVENT_BYTES)
    found = _TIME.findall(window, max(0, last - 1000), last + 200) if last >= 0 else []
    return int(found[-1]) if found else None


def _count(data: bytes, ending: bytes) -> int:
    """`replace` searches with memchr, and so is over twice as fast as `count` on long text."""
    return len(data) - len(data.replace(ending, b""))


def _last_line_start(window: bytes) -> int:
    """Of the last line that is not blank."""
    tail = window[-1024:]
    end = len(window) - len(tail) + len(tail.rstrip())
    feed = window.rfind(b"\n", 0, end)
    return max(feed, window.rfind(b"\r", feed + 1, end)) + 1


def read_events(path: str, skipped: Iterable[str] = ()) -> Iterator[Event]:
    scanner = Scanner(skipped)
    for chunk in read_chunks(path):
        yield from scanner.feed(chunk)
    yield from scanner.last_line()


def holds_events(path: str) -> bool:
    return any(event.key for event in read_events(path))


class _Body(msgspec.Struct, gc=False):
    key: str
    metadata: dict[str, Any]
    value: Any = None


_decode_body = msgspec.json.Decoder(_Body).decode


def _parse_line(rest: bytes, time_ms: int, line: int) -> Event | None:
    """The usual event, a short line of strict JSON, from what follows its time. `_parse` takes all others."""
    try:
        body = _decode_body(b"{" + rest)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return None
    if isinstance(body.value, dict | list) and nested_too_deep([body.value]):
        return None
    event = _event(body.key, line, time_ms, len(rest), body.value, body.metadata)
    if body.key not in EVAL_KEYS:
        if len(_remembered) >= MOST_REMEMBERED:
            _remembered.clear()
        _remembered[rest] = (body.key, event[3:])
    return event


def _event_text(window: bytes, start: int) -> str:
    end = start + (MAX_EVENT_BYTES if window.startswith(b"{", start) else _HEAD_BYTES)
    if (newline := window.find(b"\n", start, end)) >= 0:
        end = newline
    if following := _NEXT_EVENT.search(window, start, end):
        end = following.start()
    return window[start:end].decode(errors="replace")


def _event(key: str, line: int, time_ms: float | None, size: int, value: Any, metadata: dict[str, Any]) -> Event:
    if key != SEED:  # Where else an event was logged tells ranks apart, and nothing more.
        metadata.pop("file", None)
        metadata.pop("lineno", None)
    return tuple.__new__(Event, (key, line, time_ms, size, value, metadata, False))


def _damaged(text: str, line: int) -> Event:
    key, time = _DAMAGED_KEY.search(text), _DAMAGED_TIME.search(text)
    size = len(text) if text.rstrip().endswith("}}") else 0
    return Event(key[1] if key else None, line, int(time[1]) if time else None, size, damaged=True)
