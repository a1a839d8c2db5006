"""Read many logs, on several cores when that pays."""

import contextlib
import functools
import os
import signal
from collections.abc import Callable, Collection, Generator, Iterator, Sequence

from rcp_checker.mllog.log import Log
from rcp_checker.mllog.reader import read_log

Progress = Callable[[int, int], None]
"""Called with the number of logs read so far, and their total."""

BYTES_PER_WORKER = 16 << 20
MAX_WORKERS = 8


def read_logs(
    files: Sequence[tuple[str, str]],
    counters: Collection[str] = (),
    jobs: int = 1,
    progress: Progress | None = None,
) -> Generator[Log, None, None]:
    """Read each (path, name), in order."""
    with _reading(files, counters, jobs) as stream:
        for done, log in enumerate(stream, 1):
            if progress:
                progress(done, len(files))
            yield log


@contextlib.contextmanager
def _reading(files: Sequence[tuple[str, str]], counters: Collection[str], jobs: int) -> Iterator[Iterator[Log]]:
    read = functools.partial(read_log, counters=counters)
    paths, names = [path for path, _ in files], [name for _, name in files]
    workers = min(jobs, MAX_WORKERS, len(files))
    if workers > 1:
        workers = min(workers, sum(map(_size, paths)) // BYTES_PER_WORKER)
    pool = None
    if workers > 1:
        from concurrent.futures import ProcessPoolExecutor

        # A container with a read-only /dev/shm has no semaphores, and so no pool.
        with contextlib.suppress(OSError, NotImplementedError):
            pool = ProcessPoolExecutor(workers, initializer=_follow_parent)
    if pool is None:
        yield map(read, paths, names)
        return
    left = len(files)

    def logs() -> Iterator[Log]:
        nonlocal left
        for log in pool.map(read, paths, names, chunksize=max(1, min(32, len(files) // (8 * workers)))):
            left -= 1
            yield log

    try:
        yield logs()
    finally:
        pool.shutdown(wait=not left, cancel_futures=True)  # After Ctrl-C, nobody waits for a large log.


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when that does, even if it was killed."""
    import multiprocessing
    import threading

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0
