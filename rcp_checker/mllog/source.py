"""Read a log's bytes, whether or not the file is compressed."""

import importlib
import lzma
import os
import zlib
from collections.abc import Iterator

from rcp_checker.base.files import require_regular

CHUNK_BYTES = 96 << 10
"""This stays in the processor's cache. From 128 KiB on, the C allocator gets each chunk's memory from the system."""
READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError)
_UNPACKERS = {".gz": "gzip", ".xz": "lzma", ".bz2": "bz2"}


def unpacked_name(name: str) -> str:
    """The name without its compression suffix: result_0.txt.gz becomes result_0.txt."""
    stem, suffix = os.path.splitext(name)
    return stem if suffix in _UNPACKERS else name


def read_chunks(*paths: str) -> Iterator[bytes]:
    """Read the files one after another in chunks, and decompress those whose names end in .gz, .xz or .bz2."""
    for path in paths:
        require_regular(path)
        module = _UNPACKERS.get(os.path.splitext(path)[1], "io")
        with importlib.import_module(module).open(path, "rb") as stream:
            while chunk := stream.read(CHUNK_BYTES):
                yield chunk


def count_lines(data: bytes, ending: bytes) -> int:
    """`replace` searches with memchr, and so is over twice as fast as `count`."""
    return len(data) - len(data.replace(ending, b""))
