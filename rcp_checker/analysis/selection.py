"""The rule for a submitter who has more than N runs: the window of N consecutive runs with the median score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from rcp_checker.base.findings import Finding, UsageError, refusal
from rcp_checker.base.outcome import Outcome, dataframe
from rcp_checker.base.words import counted, listed
from rcp_checker.judging.audits.runs import differing_settings, duplicate_runs, resumes
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.result import Result
from rcp_checker.judging.score import olympic_minutes
from rcp_checker.mllog.run import Run
from rcp_checker.submission.experiment import MIXED_RUNS, Experiment
from rcp_checker.submission.settings import mixed_settings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Window:
    """N consecutive runs. An invalid window has infinite minutes."""

    files: tuple[str, ...]
    minutes: float
    valid: bool
    selected: bool = False


@dataclass(frozen=True)
class Fate:
    """What became of one file."""

    file: str
    fate: Literal["selected", "not-selected", "passed-over"]
    reason: str
    copied_as: str | None = None


@dataclass(frozen=True)
class Selection(Outcome):
    path: str
    selected: tuple[str, ...]
    order: tuple[str, ...]
    """All files, by start time."""
    windows: tuple[Window, ...]
    files: tuple[Fate, ...]
    notes: tuple[str, ...]
    result: Result
    """The check of the selected runs."""
    copied_to: str | None = field(default=None, repr=False)

    def exit_code(self, strict: bool = False) -> int:
        return self.result.exit_code(strict)

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each window."""
        return dataframe(map(vars, self.windows), ("files", "minutes", "valid", "selected"))


def median_window(experiment: Experiment, judge: Judge) -> Selection:
    whole = judge(experiment)
    _require_selectable(whole, experiment)
    benchmark = judge.catalog.benchmark(str(whole.benchmark), whole.ruleset)
    runs = sorted(experiment.runs, key=_start)
    windows = [_window(runs[i : i + benchmark.runs], benchmark.trim) for i in range(len(runs) - benchmark.runs + 1)]
    median = sorted(range(len(windows)), key=lambda index: windows[index].minutes)[len(windows) // 2]
    chosen = windows[median] = replace(windows[median], selected=True)
    order = tuple(run.file for run in runs)
    notes = _notes(len(windows), order != tuple(run.file for run in experiment.runs))
    files = (
        *(_fate(run, chosen) for run in runs),
        *(Fate(i.file, "passed-over", i.reason) for i in experiment.ignored),
    )
    result = judge(experiment.only(chosen.files))
    return Selection(whole.path, chosen.files, order, tuple(windows), files, notes, result)


def _fate(run: Run, chosen: Window) -> Fate:
    ending = "" if run.converged else " It did not converge."
    if run.file in chosen.files:
        return Fate(run.file, "selected", f"It is in the median window.{ending}")
    return Fate(run.file, "not-selected", f"It is outside the median window.{ending}")


def _require_selectable(whole: Result, experiment: Experiment) -> None:
    causes = [f for f in whole.findings if f.code == MIXED_RUNS or (whole.status == "error" and f.severity == "error")]
    causes += duplicate_runs(experiment, experiment.benchmark) if experiment.benchmark else []
    causes += [f for f in whole.findings if f.code == "no-run-time"]
    causes += resumes(experiment, experiment.benchmark) if experiment.benchmark else []
    causes += _other_experiments(experiment)
    if causes:
        raise refusal(f"No runs can be selected from {whole.path}:", causes)
    if experiment.live:
        raise UsageError(
            f"Still running: {listed(run.file for run in experiment.live)}. Every run counts, so wait for them."
        )
    if whole.weak_scaling:
        raise UsageError("Weak scaling submits all of its runs, so there is nothing to select.")
    if len(whole.runs) < (whole.required_runs or 0):
        raise UsageError(
            f"{whole.path} has {counted(len(whole.runs), 'run')}, and a result needs {whole.required_runs}. "
            f"`rcp-tool runs` shows the outlook for the rest.{_passed_over(experiment)}"
        )


def _other_experiments(experiment: Experiment) -> list[Finding]:
    """A window must not reach across a change of hyperparameters. With N runs there is no choice, and a check warns."""
    benchmark = experiment.benchmark
    if benchmark is None or len(experiment.runs) <= benchmark.runs:
        return []
    keys = mixed_settings(experiment.runs, benchmark)
    findings = zip(keys, differing_settings(experiment, benchmark), strict=True)
    hint = " Name the logs of one experiment; `rcp-tool runs` shows the groups."
    return [replace(each, message=each.message + hint) for key, each in findings if benchmark.is_hyperparameter(key)]


def _passed_over(experiment: Experiment) -> str:
    return "".join(f" {each.file} is passed over: {each.reason}" for each in experiment.ignored[:5])


def _start(run: Run) -> float:
    if run.began_ms is None:
        raise UsageError(
            f"{run.file} has no run_start or init_start time, so its place among the runs is unknown. "
            "If its job never began, it is no run: move the file away."
        )
    return run.began_ms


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
