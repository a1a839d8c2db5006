"""A log's bytes, whether it is compressed, was rotated into several files, or is one of several runs in a file."""

import hashlib
import importlib
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from rcp_checker.base.files import require_regular

CHUNK_BYTES = 96 << 10
"""This stays in the processor's cache. From 128 KiB on, the C allocator gets each chunk's memory from the system."""
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)
_UNPACKERS = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2"}
COMPRESSIONS = tuple(_UNPACKERS)


def unpacked_name(name: str) -> str:
    """The name without its compression suffix: result_0.txt.gz becomes result_0.txt."""
    stem, suffix = os.path.splitext(name)
    return stem if suffix in _UNPACKERS else name


class LogSource(NamedTuple):
    """The only way to a log's bytes."""

    parts: tuple[str, ...]
    """The paths of its files, oldest first. Only a rotated log has several, and its lines count through all of them."""
    start: int = 0
    end: int | None = None
    """One of several runs in a file has only this range of the unpacked bytes. The last one may still grow."""

    @classmethod
    def of(cls, path: str) -> "LogSource":
        return cls((path,))

    def between(self, start: int, end: int | None) -> "LogSource":
        return LogSource(self.parts, start, end)

    @property
    def shares_file(self) -> bool:
        return self.start > 0 or self.end is not None

    @property
    def path(self) -> str:
        """The newest file, which gives the log its name and is the one that may still grow."""
        return self.parts[-1]

    @property
    def compressed(self) -> bool:
        return unpacked_name(self.path) != self.path

    @property
    def earlier(self) -> "LogSource":
        """What was logged before the newest file began."""
        return LogSource(self.parts[:-1])

    def written_ms(self) -> float:
        """The date of the newest file. It is 0 if that is gone."""
        try:
            return 1000 * os.path.getmtime(self.path)
        except OSError:
            return 0

    def chunks(self) -> Iterator[bytes]:
        """Files whose names end in .gz, .xz or .bz2 are unpacked. This may raise any of READ_ERRORS."""
        skip, left = self.start, sys.maxsize if self.end is None else self.end - self.start
        for path in self.parts:
            require_regular(path)
            module = _UNPACKERS.get(os.path.splitext(path)[1], "io")
            with importlib.import_module(module).open(path, "rb") as stream:
                if skip:
                    skip -= stream.seek(min(skip, os.path.getsize(path)) if module == "io" else skip)
                while chunk := stream.read(min(CHUNK_BYTES, left)):
                    left -= len(chunk)
                    yield chunk

    def digest(self) -> str:
        """The SHA-256 of the unpacked log, so that compressing it later changes nothing."""
        digest = hashlib.sha256()
        for chunk in self.chunks():
            digest.update(chunk)
        return digest.hexdigest()


def count_lines(data: bytes, ending: bytes) -> int:
    """`replace` searches with memchr, and so is over twice as fast as `count`."""
    return len(data) - len(data.replace(ending, b""))
