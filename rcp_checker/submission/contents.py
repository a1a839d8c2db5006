"""Read an experiment's logs a second time, for their digests and for events that a Run does not keep."""

import hashlib
from collections.abc import Sequence

from rcp_checker.base.values import LARGEST
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.metric import last_value, numeric_keys
from rcp_checker.mllog.run import Run
from rcp_checker.mllog.scanner import read_events
from rcp_checker.mllog.timing import Timing, timing_of
from rcp_checker.submission.experiment import Experiment


def digests(experiment: Experiment) -> dict[str, str]:
    """Each run's SHA-256. It is of the unpacked log, so that compressing it later changes nothing."""
    found = {}
    for run in experiment.runs:
        digest = hashlib.sha256()
        for chunk in run.source.chunks():
            digest.update(chunk)
        found[run.file] = digest.hexdigest()
    return found


def metric_values(experiment: Experiment, metric: str) -> dict[str, float | None]:
    """Each log's last value of the metric. This raises InputError if one is damaged or is not a number."""
    return {run.file: last_value(run.source, run.file, metric) for run in experiment.runs}


def metric_names(experiments: Sequence[Experiment]) -> list[str]:
    """The names of the metrics in the first log that holds events."""
    return numeric_keys(next(run.source for each in experiments for run in each.runs if run.has_events))


def timings(experiment: Experiment, spec: EvalSpec) -> dict[str, Timing | None]:
    """Each log's timing. It is None if the log shows no progress from the start of training, or an absurd speed."""

    def timing(run: Run) -> Timing | None:
        if (start := run.timeline.start) is None or run.timeline.resumed:
            return None
        events = (each for each in read_events(run.source) if each.line >= start.line)
        found = timing_of(events, spec.position, spec.evaluates_later)
        return found if found and 1 / LARGEST <= found.rate <= LARGEST else None

    return {run.file: timing(run) for run in experiment.runs}
