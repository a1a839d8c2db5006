"""Read a log again and again while it grows, taking only the new bytes."""

import collections
import os
import sys
from collections.abc import Collection
from typing import BinaryIO

from rcp_checker.base.files import require_regular, unreadable
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.structs import replace
from rcp_checker.mllog.events import TOKEN
from rcp_checker.mllog.launch_offsets import Launch, launches_of
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.reader import LogRequest, Reader, read_log
from rcp_checker.mllog.scanner import Scanner
from rcp_checker.mllog.source import CHUNK_BYTES, READ_ERRORS, LogSource

MARK_BYTES = 256
HOLE = bytes(8)
"""NFS shows NUL bytes in place of text that has not arrived yet. The text comes later, and the size stays the same."""
MOST_HOLES = 16


class Follower:
    """Follows one growing log. If the file is truncated or replaced, it is read again from its start."""

    def __init__(
        self, request: LogRequest, counters: Collection[str] = (), position_keys: Collection[str] = ()
    ) -> None:
        self._request, self._counters, self._position_keys = request, counters, position_keys
        self._path = request.source.path
        self._log, self._stamp = self._empty_log(), (0, -1, 0)
        self._restart()

    def _empty_log(self) -> Log:
        return Log(self._request.source, self._request.name)

    def _restart(self) -> None:
        self._reader = Reader(self._empty_log(), self._counters, self._position_keys)
        self._scanner = Scanner([self._reader], self._request.rules)
        self._offset, self._marks, self._unread = self._request.source.start, b"", self._request.source.earlier
        self._holes = collections.deque[int](maxlen=MOST_HOLES)

    def poll(self) -> Log:
        """Read what is new. If the file has not changed, this returns the very same object as last time."""
        try:
            require_regular(self._path)
            status = os.stat(self._path)
            filled = self._a_hole_is_filled()
            if (stamp := (status.st_ino, status.st_size, status.st_mtime_ns)) != self._stamp or filled:
                if filled or stamp[0] != self._stamp[0] or stamp[1] <= self._stamp[1]:
                    self._restart()
                self._stamp = stamp
                self._log = self._read_on()
        except READ_ERRORS as error:
            self._stamp = (0, -1, 0)
            self._log = self._refused(unreadable(self._request.name, error).finding)
        except InputError as error:
            self._log = self._refused(error.finding)
        return self._log

    def _a_hole_is_filled(self) -> bool:
        if not self._holes:
            return False
        with open(self._path, "rb", buffering=0) as stream:
            for start in self._holes:
                stream.seek(start)
                if stream.read(len(HOLE)) != HOLE:
                    return True
        return False

    def _refused(self, fault: Finding) -> Log:
        self._restart()
        return replace(self._empty_log(), fault=fault)

    def _read_on(self) -> Log:
        source = self._request.source
        if source.compressed or (source.shares_file and source.earlier.parts):
            return read_log(self._request, self._counters, self._position_keys)
        with open(self._path, "rb", buffering=0) as stream:
            if self._marks and self._read_marks(stream) != self._marks:
                self._restart()
            for chunk in self._unread.chunks():
                self._scanner.feed(chunk)
            self._unread = LogSource(())
            stream.seek(self._offset)
            while chunk := stream.read(min(CHUNK_BYTES, (source.end or sys.maxsize) - self._offset)):
                if not self._offset and len(chunk) == CHUNK_BYTES and b"\0" in chunk and TOKEN not in chunk:
                    return replace(self._empty_log(), blank=False)  # This may be a huge checkpoint.
                if b"\0" in chunk and HOLE in chunk:
                    self._holes += (self._offset + chunk.find(HOLE), self._offset + chunk.rfind(HOLE))
                self._scanner.feed(chunk)
                self._offset += len(chunk)
            self._marks = self._read_marks(stream)
        return self._so_far()

    def _so_far(self) -> Log:
        """The log as if the file ended here. Copies do the finishing, so that more can be read afterwards."""
        reader = self._reader.copy()
        scanner = self._scanner.fork([reader])
        scanner.finish()
        reader.log.has_hole = bool(self._holes)
        return reader.finish(scanner)

    def _read_marks(self, stream: BinaryIO) -> bytes:
        """The first and the last bytes read so far. A file that was written anew in place differs in them."""
        marks, size = b"", min(MARK_BYTES, self._offset)
        for start in (0, self._offset - size):
            stream.seek(start)
            marks += stream.read(size)
        return marks


class Followers:
    """Reads the logs of a folder again and again, each with a follower of its own."""

    def __init__(self, counters: Collection[str], position_keys: Collection[str]) -> None:
        self._counters, self._position_keys = counters, position_keys
        self._followers: dict[LogRequest, Follower] = {}
        self._launches: dict[str, tuple[object, list[Launch]]] = {}

    def poll(self, request: LogRequest) -> Log:
        if request not in self._followers:
            self._followers[request] = Follower(request, self._counters, self._position_keys)
        return self._followers[request].poll()

    def launches_of(self, log: Log) -> list[Launch]:
        """A growing file is searched again only when it may have gained a launch, or is another file."""
        state = log.source, log.attempts, log.attempt.launched_ms, log.attempt.start or log.last_ms, log.description
        if log.name not in self._launches or self._launches[log.name][0] != state or log.has_hole:
            self._launches[log.name] = None if log.has_hole else state, launches_of(log.source)
        return self._launches[log.name][1]

    def keep_only(self, names: Collection[str]) -> None:
        """Forget the files that are gone."""
        for request in list(self._followers):
            if (file := request.name.rpartition("#")[0] if request.source.shares_file else request.name) not in names:
                del self._followers[request]
                self._launches.pop(file, None)
