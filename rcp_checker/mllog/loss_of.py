"""A run's training loss. Unless its log is followed, that takes a second reading, which only those who ask pay for."""

import contextlib
import functools
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rcp_checker.mllog.loss import SAMPLES, LoggedLoss, LossCurve
from rcp_checker.mllog.parallel import read_each
from rcp_checker.mllog.reader import LogRequest, read_log
from rcp_checker.mllog.run import Run, RunIdentity
from rcp_checker.mllog.source import LogSource


class _Request(NamedTuple):
    source: LogSource
    identity: RunIdentity
    written_ms: float
    """A file that has changed is read again."""

    @classmethod
    def of(cls, run: Run) -> "_Request":
        return cls(run.source, run.identity, run.source.written_ms())


def loss_of(run: Run) -> LossCurve:
    """It is empty if the log has no loss, or no longer holds this run."""
    if _is_unread(run):
        return _curve(run, _read(_Request.of(run)))
    return run.loss or LossCurve()


def with_losses_read(sets: Sequence[Sequence[Run]], jobs: int) -> Generator[tuple[Run, ...], None, None]:
    """Each set's runs with their losses, so that `loss_of` reads nothing. Workers read on while a set is dealt with."""
    requests = [_Request.of(run) for runs in sets for run in runs if _is_unread(run)]
    with contextlib.closing(read_each(_read, requests, jobs)) as logged:
        for runs in sets:
            yield tuple(replace(run, loss=_curve(run, next(logged))) if _is_unread(run) else run for run in runs)


def _is_unread(run: Run) -> bool:
    return run.loss is None and run.timeline.start is not None


def _curve(run: Run, logged: LoggedLoss | None) -> LossCurve:
    return logged.curve(run.batch_size, run.evals) if logged else LossCurve()


@functools.lru_cache(maxsize=128)
def _read(request: _Request) -> LoggedLoss | None:
    log = read_log(LogRequest(request.source, request.source.path), position_keys=(SAMPLES,))
    return log.attempt.loss if log.identity.launch == request.identity.launch else None
