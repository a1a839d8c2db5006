"""A log's bytes."""

import gzip
import io
import zlib
from collections.abc import Iterator

from rcp_checker.base.files import require_regular

CHUNK_BYTES = 192 << 10  # It stays in the processor's cache while it is scanned.
READ_ERRORS = (OSError, zlib.error)


def read_chunks(path: str) -> Iterator[bytes]:
    """Unpacked, if the name ends in .gz."""
    require_regular(path)
    stream: io.BufferedIOBase
    with gzip.open(path) if path.endswith(".gz") else open(path, "rb") as stream:
        try:
            while chunk := stream.read1(CHUNK_BYTES):
                yield chunk
        except EOFError:
            return  # An archive that was cut short is a log that ends early.
