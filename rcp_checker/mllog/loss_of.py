"""A run's training loss. Unless its log is followed, that takes a second reading, which only those who ask pay for."""

import functools

from rcp_checker.mllog.loss import SAMPLES, LoggedLoss, LossCurve
from rcp_checker.mllog.reader import LogRequest, read_log
from rcp_checker.mllog.run import Run, RunIdentity
from rcp_checker.mllog.source import LogSource


def loss_of(run: Run) -> LossCurve:
    """It is empty if the log has no loss, or no longer holds this run."""
    if run.loss is not None:
        return run.loss
    logged = _read(run.source, run.identity, run.source.written_ms()) if run.timeline.start else None
    return logged.curve(run.batch_size, run.evals) if logged else LossCurve()


@functools.lru_cache(maxsize=128)
def _read(source: LogSource, identity: RunIdentity, written_ms: float) -> LoggedLoss | None:
    log = read_log(LogRequest(source, source.path), position_keys=(SAMPLES,))
    return log.attempt.loss if log.identity.launch == identity.launch else None
