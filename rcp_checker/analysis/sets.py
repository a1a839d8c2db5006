"""The sets of a folder of jobs that could each be a result, and the signs that one is really several."""

import itertools
from collections.abc import Iterable, Iterator

from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.submission.discovery import Ignored
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.grouping import ignored_once
from rcp_checker.submission.system_names import logged_name

LEAST_SPEED_GAP = 1.02


def sets_of(experiments: Iterable[Experiment]) -> Iterator[Experiment]:
    """Each run is in one of them, once. A set is split by its system's names only if that leaves a complete one."""
    for experiment in map(_without_copies, experiments):
        parts = experiment.split(logged_name)
        complete = [is_complete(part) for part in parts.values() if part.runs]
        is_split = any(complete) if logged_names(experiment)[1:] else all(complete)
        yield from ignored_once(list(parts.values())) if is_split and len(parts) > 1 else [experiment]


def logged_names(experiment: Experiment) -> list[str]:
    return sorted(set(filter(None, map(logged_name, experiment.runs))))


def is_complete(experiment: Experiment) -> bool:
    return experiment.benchmark is not None and len(experiment.runs) >= experiment.benchmark.runs


def _without_copies(experiment: Experiment) -> Experiment:
    """The log that goes furthest stands for a run. Without a start time, nothing shows that two logs are one."""
    alike = grouped(experiment.runs, lambda run: run.identity.launch if run.timeline.start_ms else run.file)
    kept, copies = [], []
    for runs in alike.values():
        first, *rest = sorted(runs, key=lambda run: (run.timeline.stop is None, -len(run.evals)))
        kept.append(first)
        copies += [Ignored(run.file, f"It is the same run as {first.file}.") for run in rest]
    return replace(experiment, runs=tuple(kept), ignored=(*experiment.ignored, *copies), whole=False, in_scratch=False)


def could_be_several(experiment: Experiment) -> bool:
    return experiment.benchmark is not None and len(experiment.runs) >= 2 * experiment.benchmark.runs


def speed_gap(experiment: Experiment) -> float | None:
    """The ratio between two groups of runs that train at clearly different speeds, if each could be a result."""
    if experiment.benchmark is None or not could_be_several(experiment):
        return None
    size = max(experiment.benchmark.runs - experiment.benchmark.trim, 2)
    paces = sorted(run.minutes / run.value for run in experiment.runs if run.minutes and 0 < run.value < float("inf"))
    gaps = [slower / faster for faster, slower in itertools.pairwise(paces)]
    for place in range(size, len(paces) - size + 1):
        spreads = paces[place - 1] / paces[place - size], paces[place + size - 1] / paces[place]
        if gaps[place - 1] > max(LEAST_SPEED_GAP, *spreads):
            return gaps[place - 1]
    return None
