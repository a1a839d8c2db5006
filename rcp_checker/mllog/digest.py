"""A digest of all of a log's events, including those that no verdict needs, and of its system descriptions."""

import functools
import hashlib
import json
import operator
import os
import re
from collections.abc import Iterable, Iterator, Sequence

from rcp_checker.mllog.events import AFTER_TOKEN, DESCRIPTION, MAX_EVENT_BYTES, TOKEN
from rcp_checker.mllog.parallel import read_each
from rcp_checker.mllog.source import READ_ERRORS, LogSource

_TEXTS = re.compile(rb"MLLOG(?<=%b)%b(.*)" % (TOKEN, AFTER_TOKEN))
_START = re.compile(TOKEN + AFTER_TOKEN)
_DESCRIPTIONS = re.compile(rb"SYSJSON(?<=%b)(.*)" % DESCRIPTION.encode())
_decode_leading = json.JSONDecoder().raw_decode


class EventsDigest:
    """It takes a second reading of the log, so that is put off until something asks for the value."""

    def __init__(self, source: LogSource) -> None:
        self.source, self._stamp = source, _stamp(source)

    @functools.cached_property
    def value(self) -> str | None:
        """This is None if the log cannot be read, or is no longer the one that was checked."""
        events, descriptions = hashlib.sha256(), hashlib.sha256()
        try:
            for lines in whole_lines(self.source.chunks()):
                events.update(_events(lines))
                descriptions.update(b"".join(map(bytes.strip, _DESCRIPTIONS.findall(lines))))
        except READ_ERRORS:
            return None
        events.update(descriptions.digest())
        return events.hexdigest()[:16] if _stamp(self.source) == self._stamp else None


def read_digests(digests: Sequence[EventsDigest], jobs: int) -> None:
    """Work out their values now, on several cores, for a caller that is about to ask for them all."""
    for digest, value in zip(digests, read_each(operator.attrgetter("value"), digests, jobs), strict=True):
        digest.value = value


def _stamp(source: LogSource) -> list[tuple[int, int]] | None:
    try:
        return [(each.st_size, each.st_mtime_ns) for each in map(os.stat, source.parts)]
    except OSError:
        return None


def whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Pieces that end with a line, with LF for each CR. A line that is longer than any event comes in several."""
    held = b""
    for chunk in chunks:
        lines, ending, held = (held + chunk.replace(b"\r", b"\n")).rpartition(b"\n")
        yield lines + ending
        if len(held) > 2 * MAX_EVENT_BYTES:
            last = held.rfind(TOKEN, -MAX_EVENT_BYTES)
            cut = last if last >= 0 else -len(TOKEN)
            yield held[:cut]
            held = held[cut:]
    yield held


def _events(lines: bytes) -> bytes:
    """The text of each event on a line of its own. Nearly always it stands so already, and nothing is decoded."""
    texts = _TEXTS.findall(lines)
    joined = b"\n".join([*texts, b""])
    if joined.count(b"}}\n") == len(texts) and TOKEN not in joined:
        return joined
    return b"".join(_without_other_output(event) + b"\n" for text in texts for event in _START.split(text))


def _without_other_output(text: bytes) -> bytes:
    """A damaged event has no end that can be told, so all of its line counts."""
    if text.endswith(b"}}"):
        return text
    try:
        return text[: _decode_leading(text.decode("latin-1"))[1]]
    except (ValueError, RecursionError):
        return text[:MAX_EVENT_BYTES].rstrip()
