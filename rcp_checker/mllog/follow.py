"""Read a log again and again while it grows, taking only the new bytes."""

import os
from collections.abc import Collection
from typing import TYPE_CHECKING, BinaryIO

from rcp_checker.base.files import require_regular, unreadable
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.mllog.events import TOKEN
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.reader import Reader, read_log
from rcp_checker.mllog.scanner import Scanner
from rcp_checker.mllog.source import CHUNK_BYTES, READ_ERRORS, read_chunks, unpacked_name

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import RuleSource

MARK_BYTES = 256


class Follower:
    """Follows one growing log. If the file is truncated or replaced, it is read again from its start."""

    def __init__(
        self,
        path: str,
        name: str,
        counters: Collection[str] = (),
        rules: "RuleSource | None" = None,
        position_keys: Collection[str] = (),
        earlier_parts: tuple[str, ...] = (),
    ) -> None:
        self._path, self._name, self._counters, self._rules = path, name, counters, rules
        self._position_keys, self._earlier_parts = position_keys, earlier_parts
        self._log, self._stamp = Log(path, name), (0, -1, 0)
        self._restart()

    def _restart(self) -> None:
        log = Log(self._path, self._name, earlier_parts=self._earlier_parts)
        self._reader = Reader(log, self._counters, self._position_keys)
        self._scanner = Scanner([self._reader], self._rules)
        self._offset, self._marks, self._unread_parts = 0, b"", self._earlier_parts

    def hold_against(self, rules: "RuleSource | None") -> Log:
        """Read the file again from its start, and hold it against these rules from now on."""
        self._rules, self._stamp = rules, (0, -1, 0)
        self._restart()
        return self.poll()

    def poll(self) -> Log:
        """Read what is new. If the file has not changed, this returns the very same object as last time."""
        try:
            require_regular(self._path)
            status = os.stat(self._path)
            if (stamp := (status.st_ino, status.st_size, status.st_mtime_ns)) != self._stamp:
                if stamp[0] != self._stamp[0] or stamp[1] <= self._stamp[1]:
                    self._restart()
                self._stamp = stamp
                self._log = self._read_on() if unpacked_name(self._path) == self._path else self._read_whole()
        except READ_ERRORS as error:
            self._stamp = (0, -1, 0)
            self._log = self._refused(unreadable(self._name, error).finding)
        except InputError as error:
            self._log = self._refused(error.finding)
        return self._log

    def _refused(self, fault: Finding) -> Log:
        self._restart()
        return Log(self._path, self._name, fault=fault)

    def _read_whole(self) -> Log:
        return read_log(self._path, self._name, self._counters, self._rules, self._earlier_parts)

    def _read_on(self) -> Log:
        with open(self._path, "rb", buffering=0) as stream:
            if self._read_marks(stream) != self._marks:
                self._restart()
            for chunk in read_chunks(*self._unread_parts):
                self._scanner.feed(chunk)
            self._unread_parts = ()
            stream.seek(self._offset)
            while chunk := stream.read(CHUNK_BYTES):
                if not self._offset and len(chunk) == CHUNK_BYTES and b"\0" in chunk and TOKEN not in chunk:
                    return Log(self._path, self._name, blank=False)  # This may be a huge checkpoint.
                self._scanner.feed(chunk)
                self._offset += len(chunk)
            self._marks = self._read_marks(stream)
        return self._so_far()

    def _so_far(self) -> Log:
        """The log as if the file ended here. Copies do the finishing, so that more can be read afterwards."""
        reader = self._reader.copy()
        scanner = self._scanner.fork([reader])
        scanner.finish()
        return reader.finish(scanner)

    def _read_marks(self, stream: BinaryIO) -> bytes:
        """The first and the last bytes read so far. A file that was written anew in place differs in them."""
        marks, size = b"", min(MARK_BYTES, self._offset)
        for start in (0, self._offset - size):
            stream.seek(start)
            marks += stream.read(size)
        return marks
