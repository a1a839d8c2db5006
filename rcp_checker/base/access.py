"""Code that reads or writes a user's file announces it first, so that a report never overwrites an input."""

import contextlib
import enum
from collections.abc import Callable, Iterator
from contextvars import ContextVar


class Use(enum.Enum):
    READ = enum.auto()
    SCAN = enum.auto()
    """The file is searched for events. In a scratch folder, that happens to every file."""
    WRITE = enum.auto()


class RefusedUseError(Exception):
    """An observer forbade the use of a file.

    It becomes a UsageError only as it leaves the command, because a reader must not take it for a fault of one
    input and go on to the next.
    """


Observer = Callable[[str, Use], None]
"""It is called with each path before the file is used, and may raise RefusedUseError to prevent that."""

_observer: ContextVar[Observer | None] = ContextVar("observer", default=None)


def announce(path: str, use: Use) -> None:
    if observer := _observer.get():
        observer(path, use)


@contextlib.contextmanager
def observed(observer: Observer) -> Iterator[None]:
    token = _observer.set(observer)
    try:
        yield
    finally:
        _observer.reset(token)
