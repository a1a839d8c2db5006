"""Time to train."""

import math
from collections.abc import Sequence

from rcp_checker.mllog.run import Run
from rcp_checker.stats.official import olympic_mean


def olympic_minutes(runs: Sequence[Run], trim: int) -> float | None:
    """A run that did not converge is the slowest. None if a converged run's time is unknown."""
    minutes = [run.minutes if run.converged else math.inf for run in runs]
    known = [each for each in minutes if each is not None]
    return mean_so_far(known, trim) if len(known) == len(runs) else None


def mean_so_far(values: Sequence[float], trim: int) -> float | None:
    """The olympic mean; with too few values to trim, the plain mean of the finite ones."""
    if len(values) > 2 * trim:
        return olympic_mean(values, trim)
    finite = [value for value in values if math.isfinite(value)]
    return olympic_mean(finite, 0) if finite else None
