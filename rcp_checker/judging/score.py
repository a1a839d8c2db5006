"""The time to train, which is a result's score."""

import math
from collections.abc import Collection, Sequence

from msgspec import Struct

from rcp_checker.judging.verdict import Measured, Verdict
from rcp_checker.mllog.run import Run
from rcp_checker.stats.official import mean_so_far
from rcp_checker.submission.experiment import Experiment


class TimeToTrain(Struct, frozen=True):
    minutes: float
    """The olympic mean of the runs' times."""
    factor: float
    filed_factor: float | None

    @property
    def scaled(self) -> float | None:
        return self.minutes * self.factor if math.isfinite(self.factor) else None

    @property
    def as_filed(self) -> float | None:
        return None if self.filed_factor is None else self.minutes * self.filed_factor


class WeakScaling(Struct, frozen=True):
    """The summarizer reports HPC weak scaling as the time from the first start to the last stop."""

    minutes: float
    models: int


Score = TimeToTrain | WeakScaling


def score_of(experiment: Experiment, verdict: Verdict) -> Score | None:
    """This is None where the verdict has no mean, or the time of a run is unknown."""
    if experiment.weak_scaling:
        return _weak_scaling(experiment.runs)
    if not isinstance(verdict, Measured):
        return None
    minutes = olympic_minutes([run for run in experiment.runs if not run.live], verdict.basis.curve.benchmark.trim)
    return None if minutes is None else TimeToTrain(minutes, verdict.scaling_factor, experiment.filed_factor)


def olympic_minutes(runs: Sequence[Run], trim: int, refused: Collection[str] = ()) -> float | None:
    """A run that failed, or whose file is `refused`, is the slowest. The mean is None if another's time is unknown."""
    minutes = [run.minutes if run.converged and run.file not in refused else math.inf for run in runs]
    known = [each for each in minutes if each is not None]
    return mean_so_far(known, trim) if len(known) == len(runs) else None


def _weak_scaling(runs: Sequence[Run]) -> WeakScaling | None:
    spans = [times for run in runs if run.converged and (times := run.identity.times)]
    if not spans or any(run.timeline.resumed for run in runs):
        return None
    starts, stops = zip(*spans, strict=True)
    return WeakScaling((max(stops) - min(starts)) / 60_000, len(spans))
