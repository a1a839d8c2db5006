"""The experiments of a scratch folder, each to the Result of the runs that count."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rcp_checker.analysis.selection import median_window
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.values import most_common
from rcp_checker.judging.audits.runs import differing_settings
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.result import Result, with_findings
from rcp_checker.submission.experiment import Experiment

_OF_ALL_RUNS = ("too-few-converged", "too-many-runs")


def judged(experiments: Sequence[Experiment], judge: Judge) -> list[Result]:
    siblings: dict[tuple[str | None, float | None], list[Experiment]] = {}
    for experiment in experiments:
        siblings.setdefault(_place(experiment), []).append(experiment)
    mixed = {place: list(_mixed_settings(each)) for place, each in siblings.items()}
    return [with_findings(_judged(each, judge), mixed[_place(each)]) for each in experiments]


def _place(experiment: Experiment) -> tuple[str | None, float | None]:
    return experiment.name, most_common(run.batch_size for run in experiment.runs)


def _judged(experiment: Experiment, judge: Judge) -> Result:
    """A run whose value cannot be read is reported, and must not blind us to the others."""
    counted = [run.file for run in experiment.runs if not (run.fault or run.dead_launch)]
    if not counted:
        nothing = Result(path=experiment.path, benchmark=experiment.name, ruleset=experiment.ruleset)
        result = replace(nothing, status="incomplete", reason="No run counts so far.")
    else:
        result = judge(experiment.only(counted))
    if result.curve and len(counted) > (result.required_runs or 0):
        result = _by_window(result, experiment.only(counted), judge)
    return with_findings(result, experiment.faults)


def _by_window(result: Result, experiment: Experiment, judge: Judge) -> Result:
    """With more than N runs, the verdict that matters is on those that the rules select."""
    findings = tuple(finding for finding in result.findings if finding.code not in _OF_ALL_RUNS)
    try:
        chosen = median_window(experiment, judge).result
    except UsageError:
        reason = "It has more runs than a result needs, and no verdict until `rcp-tool select` can choose among them."
        return replace(result, status="incomplete", reason=reason, findings=findings)
    reason = f"That is for the {len(chosen.runs)} runs that `rcp-tool select` takes. {chosen.reason}"
    return replace(result, status=chosen.status, reason=reason, findings=findings)


def _mixed_settings(siblings: Sequence[Experiment]) -> Iterator[Finding]:
    """Runs at one batch size were often meant as one result."""
    if len(siblings) > 1 and (benchmark := siblings[0].benchmark):
        together = replace(siblings[0], runs=tuple(run for each in siblings for run in each.runs))
        for finding in differing_settings(together, benchmark):
            yield replace(finding, message=f"{finding.message} So they stand in separate groups here.")
