"""Judge each experiment of a scratch folder by the runs that count."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rcp_checker.analysis.selection import median_window
from rcp_checker.base.findings import Finding, UsageError, gravest_first
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.audits.runs import differing_platforms, differing_settings
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.verdict import Invalid, Waiting
from rcp_checker.submission.discovery import RESULT_NAME
from rcp_checker.submission.experiment import Experiment


class JudgedGroup(NamedTuple):
    experiment: Experiment
    """All its jobs, with the dead launches and the runs whose value cannot be read."""
    assessment: Assessment
    """This is of the runs that count."""
    submitted: Assessment
    """This is of the runs that would be submitted. With more than N, they are those that the rules select."""
    findings: tuple[Finding, ...]

    @property
    def reason(self) -> str:
        selected = len(runs := self.submitted.runs) < len(self.assessment.runs)
        return (
            self.submitted.verdict.reason
            + f" That is for the {len(runs)} runs that `rcp-tool select` takes." * selected
        )


def judged(experiments: Sequence[Experiment], judge: Judge) -> list[JudgedGroup]:
    mixed = {place: list(_why_apart(each)) for place, each in grouped(experiments, _place).items()}
    return [judged_group(each, judge, mixed[_place(each)]) for each in experiments]


def _place(experiment: Experiment) -> tuple[str | None, float | None]:
    return experiment.name, experiment.usual_batch_size


def judged_group(experiment: Experiment, judge: Judge, more: Iterable[Finding] = ()) -> JudgedGroup:
    """A run whose value cannot be read is reported, and must not blind us to the others."""
    counted = experiment.only([run.file for run in experiment.runs if not run.fault])
    assessment = submitted = judge(counted) if counted.runs else _nothing_yet(experiment, judge)
    findings: Iterable[Finding] = assessment.findings
    if assessment.basis and len(counted.runs) > assessment.basis.curve.benchmark.runs:
        submitted = _selected(assessment, judge)
        invalid = assessment.verdict.cause if isinstance(assessment.verdict, Invalid) else None
        errors = (each for each in submitted.findings if each.severity == "error")
        findings = dict.fromkeys([*(each for each in findings if each is not invalid), *errors])
    return JudgedGroup(experiment, assessment, submitted, gravest_first([*findings, *experiment.faults, *more]))


def _nothing_yet(experiment: Experiment, judge: Judge) -> Assessment:
    empty = Experiment(path=experiment.path, name=experiment.name, ruleset=experiment.ruleset)
    return Assessment(empty, judge.options, Waiting("No run counts so far."), None, ())


def _selected(everything: Assessment, judge: Judge) -> Assessment:
    """Runs that stand in a submission are submitted as they are."""
    if everything.verification and everything.verification.in_table and not everything.experiment.live:
        return everything
    try:
        return median_window(everything.experiment, judge).assessment
    except UsageError:
        reason = "It has more runs than a result needs, and no verdict until `rcp-tool select` can choose among them."
        return replace(everything, verdict=Waiting(reason), score=None, findings=())


def _why_apart(siblings: Sequence[Experiment]) -> Iterator[Finding]:
    """The groups of a sweep differ on purpose, so only those that seem to be meant as one result get a warning."""
    if len(siblings) > 1 and (benchmark := siblings[0].benchmark) and _meant_as_one(siblings, benchmark.runs):
        together = replace(siblings[0], runs=tuple(run for each in siblings for run in each.runs))
        for finding in (*differing_platforms(together), *differing_settings(together, benchmark)):
            yield replace(finding, message=f"{finding.message} So they stand in separate groups here.")


def _meant_as_one(siblings: Sequence[Experiment], required_runs: int) -> bool:
    """They are the result files of one folder, or a set of runs from which a few stray."""
    files = [os.path.split(run.file) for each in siblings for run in each.runs]
    if len({folder for folder, _ in files}) == 1 and all(RESULT_NAME.fullmatch(name) for _, name in files):
        return True
    largest = max(len(each.runs) for each in siblings)
    strays = len(files) - largest
    return 2 * strays <= largest and (strays == 1 or len(files) <= required_runs)
