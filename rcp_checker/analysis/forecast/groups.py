"""Judge each experiment of a scratch folder by the runs that count."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from rcp_checker.analysis.selection import median_window
from rcp_checker.base.findings import Finding, UsageError, gravest_first
from rcp_checker.base.values import grouped
from rcp_checker.judging.audits.runs import differing_settings
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.judgement import Judgement
from rcp_checker.judging.verdict import Invalid, Status, Waiting
from rcp_checker.mllog.run import DeadLaunch, Run
from rcp_checker.submission.discovery import RESULT_NAME
from rcp_checker.submission.experiment import Experiment


class JudgedGroup(NamedTuple):
    experiment: Experiment
    """All its jobs, with the dead launches and the runs whose value cannot be read."""
    judgement: Judgement
    """This is of the runs that count."""
    status: Status
    """With more than N runs, this and the reason are those of the runs that the rules select."""
    reason: str
    findings: tuple[Finding, ...]


def judged(experiments: Sequence[Experiment], judge: Judge) -> list[JudgedGroup]:
    mixed = {place: list(_mixed_settings(each)) for place, each in grouped(experiments, _place).items()}
    return [judged_group(each, judge, mixed[_place(each)]) for each in experiments]


def _place(experiment: Experiment) -> tuple[str | None, float | None]:
    return experiment.name, experiment.usual_batch_size


def judged_group(experiment: Experiment, judge: Judge, more: Iterable[Finding] = ()) -> JudgedGroup:
    """A run whose value cannot be read is reported, and must not blind us to the others."""
    counted = experiment.only([run.file for run in experiment.runs if _counts(run)])
    judgement = judge(counted) if counted.runs else _nothing_yet(experiment, judge)
    verdict, findings = judgement.verdict, judgement.findings
    status, reason = verdict.status, verdict.reason
    if verdict.basis and len(counted.runs) > verdict.basis.curve.benchmark.runs:
        status, reason = _of_selected(counted, judge)
        findings = tuple(each for each in findings if not (isinstance(verdict, Invalid) and each is verdict.cause))
    return JudgedGroup(experiment, judgement, status, reason, gravest_first([*findings, *experiment.faults, *more]))


def _counts(run: Run) -> bool:
    return not (run.fault or isinstance(run.outcome, DeadLaunch))


def _nothing_yet(experiment: Experiment, judge: Judge) -> Judgement:
    empty = Experiment(path=experiment.path, name=experiment.name, ruleset=experiment.ruleset)
    return Judgement(empty, judge.options, Waiting("No run counts so far."), None, ())


def _of_selected(experiment: Experiment, judge: Judge) -> tuple[Status, str]:
    try:
        chosen = median_window(experiment, judge).judgement
    except UsageError:
        reason = "It has more runs than a result needs, and no verdict until `rcp-tool select` can choose among them."
        return "incomplete", reason
    which = f"That is for the {len(chosen.runs)} runs that `rcp-tool select` takes."
    return chosen.status, f"{chosen.verdict.reason} {which}"


def _mixed_settings(siblings: Sequence[Experiment]) -> Iterator[Finding]:
    """The groups of a sweep differ on purpose, so only those that seem to be meant as one result get a warning."""
    if len(siblings) > 1 and (benchmark := siblings[0].benchmark) and _meant_as_one(siblings, benchmark.runs):
        together = replace(siblings[0], runs=tuple(run for each in siblings for run in each.runs))
        for finding in differing_settings(together, benchmark):
            yield replace(finding, message=f"{finding.message} So they stand in separate groups here.")


def _meant_as_one(siblings: Sequence[Experiment], required_runs: int) -> bool:
    """They are the result files of one folder, or a set of runs from which a few stray."""
    files = [os.path.split(run.file) for each in siblings for run in each.runs]
    if len({folder for folder, _ in files}) == 1 and all(RESULT_NAME.fullmatch(name) for _, name in files):
        return True
    largest = max(len(each.runs) for each in siblings)
    strays = len(files) - largest
    return 2 * strays <= largest and (strays == 1 or len(files) <= required_runs)
