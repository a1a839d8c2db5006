"""The rule for a submitter who has more than N runs: the window of N consecutive runs with the median score."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rcp_checker.base.files import write_atomic
from rcp_checker.base.findings import UsageError, refusal
from rcp_checker.base.words import counted, listed
from rcp_checker.check.engine import check_submissions
from rcp_checker.check.inputs import Options, Submission, read_submissions, runs_among
from rcp_checker.check.result import Result
from rcp_checker.check.run_findings import duplicate_runs
from rcp_checker.mllog.events import read_chunks
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.run import Run
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.discovery import RESULT_NAME, find_logs, result_names
from rcp_checker.submission.score import olympic_minutes


@dataclass(frozen=True)
class Window:
    """N consecutive runs. An invalid window has infinite minutes."""

    files: tuple[str, ...]
    minutes: float
    valid: bool
    selected: bool = False


@dataclass(frozen=True)
class Selection:
    path: str
    selected: tuple[str, ...]
    order: tuple[str, ...]
    """All files, by start time."""
    windows: tuple[Window, ...]
    notes: tuple[str, ...]
    result: Result
    """The check of the selected runs."""


def select(paths: Sequence[str], catalog: Catalog, options: Options) -> Selection:
    submission = _one_submission(paths, catalog)
    whole = check_submissions([submission], catalog, options)[0]
    _require_selectable(whole)
    benchmark = catalog.benchmark(str(whole.benchmark), whole.ruleset)
    logs = {log.name: log for log in submission.logs}
    runs = sorted(whole.runs, key=lambda run: _start(logs[run.file]))
    windows = [_window(runs[i : i + benchmark.runs], benchmark.trim) for i in range(len(runs) - benchmark.runs + 1)]
    median = sorted(range(len(windows)), key=lambda index: windows[index].minutes)[len(windows) // 2]
    chosen = windows[median] = replace(windows[median], selected=True)
    folder = replace(submission.folder, names=chosen.files, whole=submission.folder.whole and len(windows) == 1)
    part = replace(submission, folder=folder, logs=tuple(logs[name] for name in chosen.files))
    order = tuple(run.file for run in runs)
    notes = _notes(len(windows), order != submission.folder.names)
    result = check_submissions([part], catalog, options)[0]
    return Selection(whole.path, chosen.files, order, tuple(windows), notes, result)


def _one_submission(paths: Sequence[str], catalog: Catalog) -> Submission:
    folders = find_logs(paths)
    if faults := [folder.fault for folder in folders if folder.fault]:
        raise refusal("The runs cannot be read:", faults)
    if len(folders) != 1:
        found = (
            f"{counted(len(folders), 'folder')} of logs: {listed((f.path for f in folders), 3)}" if folders else "none"
        )
        raise UsageError(f"Name one folder with the runs of one benchmark. Found {found}.")
    (submission,) = read_submissions(folders, catalog)
    logs = tuple(runs_among(submission.logs)) or submission.logs
    return replace(submission, folder=replace(submission.folder, names=tuple(log.name for log in logs)), logs=logs)


def _require_selectable(whole: Result) -> None:
    causes = [
        f for f in whole.findings if f.code == "mixed-runs" or (whole.status == "error" and f.severity == "error")
    ]
    causes += [] if whole.weak_scaling else duplicate_runs(whole.runs)
    causes += [f for f in whole.findings if f.code == "no-run-time"]
    if causes:
        raise refusal(f"No runs can be selected from {whole.path}:", causes)
    if whole.weak_scaling:
        raise UsageError("Weak scaling submits all of its runs, so there is nothing to select.")
    if len(whole.runs) < (whole.required_runs or 0):
        raise UsageError(
            f"{whole.path} has {counted(len(whole.runs), 'run')}, and a result needs {whole.required_runs}. "
            "`rcp-check --explain` shows the outlook for the rest."
        )


def _start(log: Log) -> float:
    if log.started_ms is None:
        raise UsageError(
            f"{log.path} has no run_start or init_start time, so its place among the runs is unknown. "
            "If its job never began, it is no run: move the file away."
        )
    return log.started_ms


def _window(runs: Sequence[Run], trim: int) -> Window:
    valid = sum(not run.converged for run in runs) <= trim
    minutes = olympic_minutes(runs, trim) if valid else math.inf
    if minutes is None:
        raise UsageError(f"The time of a run is unknown among {listed(run.file for run in runs)}.")
    return Window(tuple(run.file for run in runs), minutes, valid)


def _notes(windows: int, reordered: bool) -> tuple[str, ...]:
    notes = ["The order of start times differs from that of the file names."] if reordered else []
    if windows % 2 == 0:
        notes.append(f"The number of windows ({windows}) is even, so the slower of the middle two is selected.")
    return tuple(notes)


def copy_selected(selection: Selection, target: str) -> None:
    """Lay the selected runs out as a result folder. Names stay where they are those of a result's logs."""
    if os.path.isdir(target) and (present := result_names(os.listdir(target))):
        raise UsageError(f"{target} already holds {listed(present, 3)}. Name an empty or a new folder.")
    names = [name.removesuffix(".gz") for name in selection.selected]
    if len(set(names)) < len(names) or not all(RESULT_NAME.fullmatch(name) and os.sep not in name for name in names):
        names = [f"result_{index}.txt" for index in range(len(names))]
    os.makedirs(target, exist_ok=True)
    for source, name in zip(selection.selected, names, strict=True):
        write_atomic(os.path.join(target, name), read_chunks(os.path.join(selection.path, source)))
