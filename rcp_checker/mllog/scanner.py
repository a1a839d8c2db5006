"""Find the events in a log's bytes as they arrive, in linear time and constant memory, and hand them to sinks."""

import copy
import functools
import heapq
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Protocol

from rcp_checker.mllog.events import (
    AFTER_TOKEN,
    DESCRIPTION,
    MAX_EVENT_BYTES,
    TOKEN,
    Event,
    decode_description,
    decode_event,
)
from rcp_checker.mllog.source import LogSource, count_lines

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import Compliance, RuleSource

_MOST_HELD_BYTES = MAX_EVENT_BYTES + 1024
_STOP_KEY = re.compile(rb'"key"\s{0,9}:\s{0,9}"run_stop"')
_DESCRIPTION_TOKEN = DESCRIPTION.encode()
_EVENT_START = re.compile(TOKEN + AFTER_TOKEN)


class Sink(Protocol):
    """Whatever wants a log's events. It gets each one in order, repeats included, and must not change it."""

    @property
    def ignored_keys(self) -> frozenset[str]:
        """The keys that it does not need. They are asked for once, before the first event."""

    def add(self, event: Event) -> None: ...


@functools.lru_cache(maxsize=64)
def _event_starts(skipped: frozenset[str]) -> re.Pattern[bytes]:
    """A pattern that ends where an event's text begins, and does not match the events of the skipped keys.

    Three events in four are progress that no verdict needs. Passing over them inside the regex engine makes a check
    five times faster than decoding them. That is done only for the layout of MLCommons' logger, in which the key is
    the fourth field. An event in any other layout is decoded to learn its key.

    The search is for `MLLOG` and then looks back for the colons, because colons are frequent in a log.
    """
    keys = b"|".join(re.escape(key.encode()) for key in sorted(skipped, reverse=True))
    usual_head = rb' \{"namespace": "[^"]{0,99}+", "time_ms": [^,]{1,20}+, "event_type": "[^"]{1,20}+", "key": '
    not_skipped = rb'(?!%b"(?:%b)",)' % (usual_head, keys) if skipped else b""
    return re.compile(rb"MLLOG(?<=%b)%b%b" % (TOKEN, not_skipped, AFTER_TOKEN))


class Scanner:
    """It takes a log in pieces of any size, and where the pieces end makes no difference.

    With `rules`, each piece also goes to a check of compliance. That is no sink, since it must see the events as the
    official parser does, and `strict.py` says how those differ from ours.
    """

    def __init__(self, sinks: Sequence[Sink], rules: "RuleSource | None" = None) -> None:
        self._check = rules.new_check() if rules else None
        self._sinks = [(sink.ignored_keys, sink.add) for sink in sinks]
        self._starts = _event_starts(frozenset.intersection(*(ignored for ignored, _ in self._sinks)))
        self._held = b""
        self._line = 1
        self._line_ending = b"\r"  # As for `grep -n`, a bare CR ends a line only in a file that has no LF.
        self.blank = True
        self.has_events = False
        self.last_ms: float | None = None
        """The time of the last event that has one, whether or not a sink needs its key."""
        self.stray_stop: int | None = None
        """The line of a run_stop's key that stands after the last event, as when other output cut its token in two."""

    def feed(self, chunk: bytes) -> None:
        if self._check:
            self._check.feed(chunk)
        self.blank = self.blank and not chunk.strip()
        if self._line_ending == b"\r" and b"\n" in chunk:
            self._line_ending, self._line = b"\n", 1
        window = self._held + chunk
        limit = max(_unfinished_line(window), len(window) - _MOST_HELD_BYTES)
        self._deliver(self._scan(window, limit))
        self._held = window[limit:]

    def finish(self) -> None:
        """End the log here.

        An event that is cut short at the very end is left out, as it may still be being written.
        """
        events = list(self._scan(self._held, len(self._held)))
        self._deliver(events[:-1] if events and events[-1].damaged and not events[-1].size else events)
        self._held = b""

    def compliance(self) -> "Compliance | None":
        """How the log so far stands against the rules, if any were given."""
        return self._check.result() if self._check else None

    def fork(self, sinks: Sequence[Sink]) -> "Scanner":
        """A scanner at the same place that feeds copies of the sinks, so that it can finish while this one reads on."""
        twin = copy.copy(self)
        twin._sinks = [(sink.ignored_keys, sink.add) for sink in sinks]
        return twin

    def _deliver(self, events: Iterable[Event]) -> None:
        for event in events:
            for ignored, add in self._sinks:
                if event.key not in ignored:
                    add(event)

    def _scan(self, window: bytes, limit: int) -> Iterator[Event]:
        """The events and the system descriptions whose token begins before `limit`, in order."""
        described, events = list(self._descriptions(window, limit)), self._events(window, limit)
        return iter(heapq.merge(described, events, key=lambda event: event.line)) if described else events

    def _descriptions(self, window: bytes, limit: int) -> Iterator[Event]:
        """The search for one byte is far faster than that for a word, and most pieces of a log hold no J."""
        line, counted, start = self._line, 0, window.find(b"J")
        start = -1 if start < 0 else window.find(_DESCRIPTION_TOKEN, max(start - len(_DESCRIPTION_TOKEN), 0))
        while 0 <= start < limit:
            line += count_lines(window[counted:start], self._line_ending)
            if event := decode_description(window, start + len(_DESCRIPTION_TOKEN), line):
                yield event
            counted, start = start, window.find(_DESCRIPTION_TOKEN, start + 1)

    def _events(self, window: bytes, limit: int) -> Iterator[Event]:
        ending, line, counted = self._line_ending, self._line, 0
        for match in self._starts.finditer(window):
            if (start := match.start() - len(b":::")) >= limit:
                break
            line += count_lines(window[counted:start], ending)
            counted = start
            yield decode_event(window, match.end(), line)
        self._line = line + count_lines(window[counted:limit], ending)
        self._note_the_end(window, limit)

    def _note_the_end(self, window: bytes, limit: int) -> None:
        """Look back from `limit` at the last events of any key, and at the text after them."""
        text_start, timed = None, False
        for start in _starts_backwards(window, limit):
            event = decode_event(window, start, 0)
            if text_start is None:
                text_start, self.stray_stop = window.find(self._line_ending, start) % (len(window) + 1), None
            if event.time_ms is not None and not timed:
                self.last_ms, timed = event.time_ms, True
            self.has_events = self.has_events or event.key is not None
            if timed and self.has_events:
                break
        if (word := window.rfind(b'"run_stop"', text_start or 0, limit)) >= 0 and _STOP_KEY.search(
            window, max(text_start or 0, word - 30), limit
        ):
            self.stray_stop = self._line - count_lines(window[word:limit], self._line_ending)


def _starts_backwards(window: bytes, limit: int) -> Iterator[int]:
    end = limit + len(TOKEN) - 1
    while (token := window.rfind(TOKEN, 0, max(end, 0))) >= 0:
        if match := _EVENT_START.match(window, token):
            yield match.end()
        end = token


def _unfinished_line(window: bytes) -> int:
    """Where the last line that is not blank begins, unless it is known to be whole. It is held back for now."""
    tail = window[-1024:]
    end = len(window) - len(tail) + len(tail.rstrip())
    if window.endswith(b"}}", 0, end) and (newline := window.find(b"\n", end)) >= 0:
        return newline + 1
    return window.rfind(b"\n", 0, end) + 1


class _Queue:
    def __init__(self, ignored_keys: frozenset[str]) -> None:
        self.ignored_keys = ignored_keys
        self.events: list[Event] = []

    def add(self, event: Event) -> None:
        self.events.append(event)


def read_events(source: LogSource, ignored_keys: Iterable[str] = ()) -> Iterator[Event]:
    """A log's events one by one, for a caller that may stop early."""
    queue = _Queue(frozenset((*ignored_keys, DESCRIPTION)))
    scanner = Scanner([queue])
    for chunk in source.chunks():
        scanner.feed(chunk)
        yield from queue.events
        queue.events.clear()
    scanner.finish()
    yield from queue.events
