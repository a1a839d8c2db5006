"""What needs the bytes of an experiment's logs once more: digests, copies, and events that no run keeps."""

import hashlib
import os
from collections.abc import Sequence

from rcp_checker.base.files import write_atomic
from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import listed
from rcp_checker.mllog.metric import last_value, numeric_keys
from rcp_checker.mllog.source import read_chunks, unpacked_name
from rcp_checker.submission.discovery import RESULT_NAME, result_names
from rcp_checker.submission.experiment import Experiment


def digests(experiment: Experiment) -> dict[str, str]:
    """Each run's SHA-256. It is of the unpacked log, so that compressing it later changes nothing."""
    found = {}
    for run in experiment.runs:
        digest = hashlib.sha256()
        for chunk in read_chunks(os.path.join(experiment.path, run.file)):
            digest.update(chunk)
        found[run.file] = digest.hexdigest()
    return found


def metric_values(experiment: Experiment, metric: str) -> dict[str, float | None]:
    """Each log's last value of any event. Raises InputError."""
    return {run.file: last_value(os.path.join(experiment.path, run.file), run.file, metric) for run in experiment.runs}


def metric_names(experiments: Sequence[Experiment]) -> list[str]:
    """Those of the first log that holds events."""
    paths = (os.path.join(each.path, run.file) for each in experiments for run in each.runs if run.has_events)
    return numeric_keys(next(paths))


def copy_runs(folder: str, files: Sequence[str], target: str) -> None:
    """Lay runs out as a result folder. Names stay where they are those of a result's logs."""
    if os.path.isdir(target) and (present := result_names(os.listdir(target))):
        raise UsageError(f"{target} already holds {listed(present, 3)}. Name an empty or a new folder.")
    names = [unpacked_name(name) for name in files]
    if len(set(names)) < len(names) or not all(RESULT_NAME.fullmatch(name) and os.sep not in name for name in names):
        names = [f"result_{index}.txt" for index in range(len(names))]
    os.makedirs(target, exist_ok=True)
    for source, name in zip(files, names, strict=True):
        write_atomic(os.path.join(target, name), read_chunks(os.path.join(folder, source)))
