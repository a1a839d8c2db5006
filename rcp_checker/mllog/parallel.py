"""Read many logs, on several cores when that pays."""

import contextlib
import functools
import os
import signal
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from typing import Protocol, TypeVar

from rcp_checker.base.access import Use, announce
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.reader import LogRequest, read_log
from rcp_checker.mllog.source import LogSource

Progress = Callable[[int, int], None]
"""It is called with the number of logs read so far, and their total."""

BYTES_PER_WORKER = 16 << 20
MAX_WORKERS = 8
_ENDING_SIGNALS = {each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")}


class HasSource(Protocol):
    @property
    def source(self) -> LogSource: ...


Request = TypeVar("Request", bound=HasSource)
Answer = TypeVar("Answer")


def read_logs(
    requests: Sequence[LogRequest], counters: Collection[str] = (), jobs: int = 1, progress: Progress | None = None
) -> Generator[Log, None, None]:
    return read_each(functools.partial(read_log, counters=counters), requests, jobs, progress)


def read_each(
    read: Callable[[Request], Answer], requests: Sequence[Request], jobs: int = 1, progress: Progress | None = None
) -> Generator[Answer, None, None]:
    """What `read` gives for each request, in order. Workers read on while the caller deals with the first answers."""
    paths = [path for request in requests for path in request.source.parts]
    for path in paths:
        announce(path, Use.SCAN)  # What a worker announces does not reach this process.
    workers = min(jobs, MAX_WORKERS, len(requests))
    if workers > 1:
        workers = min(workers, _size(paths, workers * BYTES_PER_WORKER) // BYTES_PER_WORKER)
    with _reading(read, requests, workers) as stream:
        for done, answer in enumerate(stream, 1):
            if progress:
                progress(done, len(requests))
            yield answer


@contextlib.contextmanager
def _reading(
    read: Callable[[Request], Answer], requests: Sequence[Request], workers: int
) -> Iterator[Iterator[Answer]]:
    pool = None
    if workers > 1:
        from concurrent.futures import ProcessPoolExecutor

        # A container with a read-only /dev/shm has no semaphores, and so no pool.
        with contextlib.suppress(OSError, NotImplementedError):
            pool = ProcessPoolExecutor(workers, initializer=_follow_parent)
    if pool is None:
        yield map(read, requests)
        return
    left = len(requests)

    def answers() -> Iterator[Answer]:
        nonlocal left
        with _signals_held():
            results = pool.map(read, requests, chunksize=max(1, min(32, len(requests) // (8 * workers))))
        for answer in results:
            left -= 1
            yield answer

    try:
        yield answers()
    finally:
        pool.shutdown(wait=not left, cancel_futures=True)  # After Ctrl-C, nobody waits for a large log.


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """While the pool starts, an interrupt would leave it half made, or reach a worker that is not ready for it.

    The pool's threads inherit the mask and keep it, so a later signal always wakes the main thread.
    """
    _mask("SIG_BLOCK")
    try:
        yield
    finally:
        _mask("SIG_UNBLOCK")


def _mask(how: str) -> None:
    if hasattr(signal, "pthread_sigmask"):  # Windows has no masks.
        signal.pthread_sigmask(getattr(signal, how), _ENDING_SIGNALS)


def _follow_parent() -> None:
    """A worker ends when its parent does, even if that was killed. It must not run the handlers of the parent."""
    import multiprocessing
    import threading

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    for number in _ENDING_SIGNALS:
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _mask("SIG_UNBLOCK")
    threading.Thread(target=wait, daemon=True).start()


def _size(paths: Sequence[str], enough: int) -> int:
    """The bytes in these files, counted only until there are enough."""
    total = 0
    for path in paths:
        total += os.path.getsize(path) if os.path.isfile(path) else 0
        if total >= enough:
            break
    return total
