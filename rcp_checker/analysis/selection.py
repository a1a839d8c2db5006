"""The rule for a submitter who has more than N runs: the window of N consecutive runs with the median score."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rcp_checker.base.findings import Finding, UsageError, refusal
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.words import counted, listed
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.audits.compliance import broken_rules, refused_runs
from rcp_checker.judging.audits.runs import (
    differing_platforms,
    differing_settings,
    duplicate_runs,
    resumes,
)
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.score import olympic_minutes
from rcp_checker.judging.verdict import Invalid, Unchecked
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.grouping import by_machine
from rcp_checker.submission.settings import mixed_settings


@json_keys("files minutes valid selected")
@dataclass(frozen=True)
class Window:
    """N consecutive runs. An invalid window has infinite minutes."""

    files: tuple[str, ...]
    minutes: float
    valid: bool
    selected: bool = False


@dataclass(frozen=True)
class MedianWindow:
    runs: tuple[Run, ...]
    """All runs, in order of start."""
    windows: tuple[Window, ...]
    assessment: Assessment
    """This is of the runs in the selected window."""
    refused: frozenset[str]
    """The files that counted as the slowest runs because they break a compliance rule."""


def median_window(experiment: Experiment, judge: Judge) -> MedianWindow:
    """This raises UsageError where the rule cannot be applied."""
    _require_selectable(judge(experiment), experiment)
    benchmark = judge.catalog.benchmark(str(experiment.name), experiment.ruleset)
    has_choice = len(experiment.runs) > benchmark.runs
    runs = sorted(experiment.runs, key=lambda run: _start(run) if has_choice else run.start_order[0])
    refused, size = refused_runs(runs, benchmark.trim), benchmark.runs
    by_rules = bool(refused) or not any(map(broken_rules, runs))
    windows = [_window(runs[first : first + size], benchmark.trim, by_rules) for first in range(len(runs) - size + 1)]
    median = sorted(range(len(windows)), key=lambda index: windows[index].minutes)[len(windows) // 2]
    windows[median] = replace(windows[median], selected=True)
    chosen = experiment.only(windows[median].files)
    chosen = replace(chosen, whole=False) if experiment.dead_launches else chosen
    return MedianWindow(tuple(runs), tuple(windows), judge(chosen), refused)


def can_select_valid(failed: Sequence[bool], benchmark: Benchmark) -> bool:
    """Whether the median window is valid, given which of the runs failed. Invalid windows count as the slowest."""
    starts = range(len(failed) - benchmark.runs + 1)
    return sum(sum(failed[start : start + benchmark.runs]) <= benchmark.trim for start in starts) > len(starts) // 2


def _require_selectable(whole: Assessment, experiment: Experiment) -> None:
    verdict, benchmark = whole.verdict, experiment.benchmark
    causes = [error.finding for error in verdict.errors] if isinstance(verdict, Unchecked) else []
    causes += [verdict.cause] if isinstance(verdict, Invalid) and verdict.basis is None else []
    for audit in (duplicate_runs, resumes):
        causes += audit(experiment, benchmark) if benchmark else []
    causes += _other_machines(experiment) + _other_experiments(experiment)
    if causes:
        raise refusal(f"No runs can be selected from {experiment.path}:", causes)
    if experiment.live:
        raise UsageError(
            f"Still running: {listed(run.file for run in experiment.live)}. Every run counts, so wait for them."
        )
    if unsure := _perhaps_running(experiment.runs):
        raise UsageError(
            f"Perhaps still running on a slow clock, as they were written recently: {listed(unsure)}. Every run "
            "counts, so wait for them, or give --no-running if their jobs have ended."
        )
    if experiment.weak_scaling:
        raise UsageError("Weak scaling submits all of its runs, so there is nothing to select.")
    if benchmark and len(experiment.runs) < benchmark.runs:
        raise UsageError(
            f"{experiment.path} has {counted(len(experiment.runs), 'run')}, and a result needs {benchmark.runs}. "
            f"`rcp-tool runs` shows the outlook for the rest.{_passed_over(experiment)}"
        )


def _perhaps_running(runs: Sequence[Run]) -> list[str]:
    """If another run began after a log's last event, the loop had moved on, and the file's new date is a copy's."""
    last_start = max((run.timeline.began_ms or 0 for run in runs), default=0)
    return [run.file for run in runs if run.doubt == "clock" and (run.timeline.last_ms or 0) >= last_start]


def _other_machines(experiment: Experiment) -> list[Finding]:
    """Even N runs are refused, as a copy would make a result of them. One that is submitted already gets a warning."""
    if experiment.is_submitted and len(by_machine(experiment)) == 1:
        return []
    hint = " Name the logs of one machine; `rcp-tool runs` shows the sets."
    return [replace(each, message=each.message + hint) for each in differing_platforms(experiment)]


def _other_experiments(experiment: Experiment) -> list[Finding]:
    """A window must not reach across a change of hyperparameters. N runs that are submitted already get a warning."""
    benchmark = experiment.benchmark
    if benchmark is None or (experiment.is_submitted and len(experiment.runs) <= benchmark.runs):
        return []
    keys = mixed_settings(experiment.runs, benchmark)
    findings = zip(keys, differing_settings(experiment, benchmark), strict=True)
    hint = " Name the logs of one experiment; `rcp-tool runs` shows the groups."
    return [replace(each, message=each.message + hint) for key, each in findings if benchmark.is_hyperparameter(key)]


def _passed_over(experiment: Experiment) -> str:
    return "".join(f" {each.file} is passed over: {each.reason}" for each in experiment.ignored[:5])


def _start(run: Run) -> float:
    if run.timeline.began_ms is None:
        raise UsageError(
            f"{run.file} has no run_start or init_start time, so its place among the runs is unknown. "
            "If its job never began, it is no run: move the file away."
        )
    return run.timeline.began_ms


def _window(runs: Sequence[Run], trim: int, by_rules: bool) -> Window:
    minutes = olympic_minutes(runs, trim, by_rules)
    if minutes is None:
        raise UsageError(f"The time of a run is unknown among {listed(run.file for run in runs)}.")
    return Window(tuple(run.file for run in runs), minutes, math.isfinite(minutes))
