"""Take one experiment to its Result."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import get_args

from rcp_checker.base.findings import Finding, InputError, UsageError
from rcp_checker.base.words import listed, quoted, unknown
from rcp_checker.judging.audits import audit_runs, audit_verdict
from rcp_checker.judging.result import Result, Status, with_findings
from rcp_checker.judging.verdict import still_going, valued, with_verdict, with_weak_score
from rcp_checker.reference.catalog import Catalog
from rcp_checker.stats.official import Method
from rcp_checker.submission.experiment import MIXED_RUNS, Experiment
from rcp_checker.submission.package import BYPASS, PARAMS_NAME
from rcp_checker.submission.ruleset import assumed_ruleset
from rcp_checker.submission.settings import usual_settings


@dataclass(frozen=True)
class Judge:
    """How to judge. See `rcp_checker.check` for the fields."""

    catalog: Catalog
    method: Method = "official"
    prune: bool = True
    bypass: bool = False
    usage: str | None = None

    def __post_init__(self) -> None:
        if self.method not in get_args(Method):
            raise UsageError(unknown("method", self.method, get_args(Method)))

    def __call__(self, experiment: Experiment) -> Result:
        if experiment.fault:
            return _stopped(Result(path=experiment.path, experiment=experiment), "error", [experiment.fault])
        result = with_weak_score(self._described(experiment))
        if reason := _exemption(experiment):
            return replace(result, status="skipped", reason=reason)
        result = self._tested(result, experiment)
        return with_findings(result, [assumed_ruleset(str(result.ruleset))] if experiment.ruleset_assumed else [])

    def _described(self, experiment: Experiment) -> Result:
        package, benchmark = experiment.package, experiment.benchmark
        return Result(
            path=experiment.path,
            usage=benchmark.usage if benchmark else None,
            ruleset=experiment.ruleset,
            benchmark=experiment.name,
            unit=benchmark.unit if benchmark else None,
            required_runs=benchmark.runs if benchmark else None,
            method=self.method,
            pruned=self.prune,
            organisation=package.organisation,
            system=package.system,
            division=experiment.division,
            weak_scaling=experiment.weak_scaling,
            settings=usual_settings(experiment.runs, benchmark),
            filed_factor=package.filed.factor if package.filed and experiment.whole else None,
            runs=valued(experiment.runs, benchmark.reading, self.method) if benchmark else experiment.runs,
            findings=(*package.findings, *_division_mismatch(experiment), *_passed_over(experiment)),
            experiment=experiment,
        )

    def _tested(self, result: Result, experiment: Experiment) -> Result:
        try:
            benchmark = self.catalog.benchmark(experiment.one_benchmark(), experiment.ruleset)
            if self.usage and self.usage != benchmark.usage:
                message = f"{benchmark.name} belongs to {benchmark.usage}, not {self.usage}. Leave out --rcp_usage."
                raise InputError("not-in-ruleset", message)
            batch_size = experiment.one_batch_size()
            result = replace(result, batch_size=batch_size)
            curve = self.catalog.curve(benchmark.name, str(experiment.ruleset), self.method, self.prune)
        except InputError as error:
            if error.finding.code in ("missing-key", "bad-batch-size") and not error.finding.line and experiment.live:
                result = replace(result, status="incomplete", reason=still_going(result.runs), provisional=True)
                return with_findings(result, _still_running(experiment))
            return _stopped(result, "invalid" if error.finding.code == MIXED_RUNS else "error", [error.finding])
        if experiment.faults:
            return _stopped(result, "error", experiment.faults)
        result = with_verdict(result, curve, batch_size)
        result = self._with_bypass(result, experiment.package.flags.get(BYPASS))
        return with_findings(
            result, [*_still_running(experiment), *audit_runs(experiment, benchmark), *audit_verdict(result)]
        )

    def _with_bypass(self, result: Result, file: str | None) -> Result:
        if not (self.bypass or file):
            return result
        source = file or "--bypass"
        if result.status in ("fail", "missing-rcp"):
            message = f"The status is {result.status}, and only {source} lets it through. The committee must review it."
            return with_findings(replace(result, bypassed=True), [Finding.of("bypass-needed", message, file)])
        step = f"Remove it from {PARAMS_NAME} if no other result needs it." if file else "Leave it out."
        unneeded = Finding.of("bypass-unneeded", f"The result passes without the bypass from {source}. {step}", file)
        return with_findings(result, [unneeded] if result.status == "pass" else [])


def _exemption(experiment: Experiment) -> str | None:
    declared, benchmark = experiment.package.division, experiment.benchmark
    if experiment.division == "open":
        return "The open division has no RCP test."
    if declared and declared != "closed":
        return f"The system file's division is {quoted(declared)}, and only the closed division has an RCP test."
    return f"{benchmark.name} has no RCPs." if benchmark and not benchmark.has_rcps else None


def _division_mismatch(experiment: Experiment) -> Iterator[Finding]:
    """No audit, as it holds for a result that is skipped too."""
    declared = experiment.package.division
    odd = [run for run in experiment.runs if (run.division or declared or "").lower() != declared]
    if declared and odd:
        message = (
            f"The system file says {quoted(declared)}, but {len(odd)} of {len(experiment.runs)} logs, such as "
            f"{odd[0].file}, say {quoted(odd[0].division)}. The system file decides whether the RCP "
            'test applies. Make both say "closed" or "open".'
        )
        yield Finding.of("division-mismatch", message, experiment.package.system_file)


def _still_running(experiment: Experiment) -> Iterator[Finding]:
    """No audit, as a job that is starting may not have named its benchmark."""
    if files := [run.file for run in experiment.live]:
        message = (
            f"Still running: {listed(files)}. Fast runs finish first, so their mean is too low. `rcp-tool runs` "
            "follows them all. If the jobs are dead, `rcp-check --no-running` judges them so."
        )
        yield Finding.of("still-running", message, files[0])


def _passed_over(experiment: Experiment) -> Iterator[Finding]:
    """No audit, as it may be why a result cannot be judged."""
    for reason, misses in itertools.groupby(experiment.near_misses, lambda each: each.reason):
        files = [each.file for each in misses]
        yield Finding.of("passed-over", f"Not read, though named like a run: {listed(files)}. {reason}", files[0])


def _stopped(result: Result, status: Status, causes: list[Finding]) -> Result:
    """The first cause is the reason."""
    reason = str(causes[0]) if status == "error" and causes[0].file != result.path else causes[0].message
    return with_findings(replace(result, status=status, reason=reason), causes)
