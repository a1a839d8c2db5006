"""Take one experiment to its Assessment."""

import functools
import itertools
from collections.abc import Container, Iterator, Sequence
from typing import TYPE_CHECKING, get_args

from msgspec import Struct

from rcp_checker.base.findings import Finding, InputError, UsageError, gravest_first
from rcp_checker.base.structs import replace
from rcp_checker.base.words import listed, quoted, unknown
from rcp_checker.judging.assessment import Assessment, Case, JudgingOptions, Verification
from rcp_checker.judging.audits import audit
from rcp_checker.judging.score import Score, olympic_minutes, weak_score
from rcp_checker.judging.verdict import (
    Invalid,
    Measured,
    Skipped,
    Tested,
    Unchecked,
    Verdict,
    Waiting,
    apply_value_policy,
    rcp_verdict,
    still_going,
)
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import assumed_ruleset
from rcp_checker.stats.official import Method
from rcp_checker.submission.experiment import Experiment, LackingKey, MixedRuns
from rcp_checker.submission.params import BYPASS, PARAMS_NAME

if TYPE_CHECKING:
    from rcp_checker.judging.verify.script import VerifyScript


class Judge(Struct, frozen=True, dict=True):
    catalog: Catalog
    options: JudgingOptions = JudgingOptions()

    def __post_init__(self) -> None:
        if self.options.method not in get_args(Method):
            raise UsageError(unknown("method", self.options.method, get_args(Method)))

    @functools.cached_property
    def script(self) -> "VerifyScript":
        from rcp_checker.judging.verify.script import VerifyScript  # A plain check need not load it.

        return VerifyScript(self.catalog, self.options.rules)

    def __call__(self, experiment: Experiment) -> Assessment:
        case = Case(experiment, self.options, self._verdict(experiment))
        script = self.script(case, log.usage, log.ruleset) if (log := experiment.compliance) else None
        logs, found = {run.file for run in experiment.runs}, [*_findings(case), *(script.findings if script else ())]
        findings = gravest_first(_with_log(each, logs) for each in dict.fromkeys(found))
        return Assessment(experiment, self.options, case.verdict, _score(case, script), findings, script)

    def _verdict(self, experiment: Experiment) -> Verdict:
        if experiment.fault:
            return _unchecked(experiment, [InputError.about(experiment.fault)])
        if reason := _exemption(experiment):
            return _unchecked(experiment, errors) if (errors := experiment.read_errors) else Skipped(reason)
        batch_size = None
        try:
            name = self._benchmark_name(experiment)
            batch_size = experiment.one_batch_size()
            curve = self.catalog.curve(name, str(experiment.ruleset), self.options.method, self.options.prune)
        except MixedRuns as error:
            return Invalid(error.finding.message, error.finding)
        except InputError as error:
            if isinstance(error, LackingKey) and error.may_yet_come and (reason := still_going(experiment.runs)):
                return Waiting(reason)
            return _unchecked(experiment, [error if self.options.usage else _with_file(error, experiment)], batch_size)
        if experiment.faults:
            return _unchecked(experiment, [InputError.about(fault) for fault in experiment.faults], batch_size)
        return rcp_verdict(apply_value_policy(experiment, self.options.method), curve, batch_size)

    def _benchmark_name(self, experiment: Experiment) -> str:
        benchmark, usage = self.catalog.benchmark(experiment.one_benchmark(), experiment.ruleset), self.options.usage
        if usage and usage != benchmark.usage:
            message = f"{benchmark.name} belongs to {benchmark.usage}, not {usage}. Leave out --rcp_usage."
            raise InputError("not-in-ruleset", message)
        return benchmark.name


def _with_log(finding: Finding, logs: Container[str]) -> Finding:
    """A finding that points into a log, and names no others, is about that log."""
    file = finding.file
    return finding.concerning(finding.subject, [file]) if file and file in logs and not finding.logs else finding


def _score(case: Case, script: Verification | None) -> Score | None:
    """The verify script's score comes first. Where that gives none, the logs tell what it would be."""
    experiment, verdict = case.experiment, case.verdict
    factor = verdict.scaling_factor if isinstance(verdict, Measured) else None
    if script and script.score:
        return replace(script.score, factor=factor)
    if experiment.weak_scaling:
        return weak_score(experiment.runs)
    if not isinstance(verdict, Measured):
        return None
    minutes = olympic_minutes([run for run in experiment.runs if not run.live], verdict.basis.curve.benchmark.trim)
    return None if minutes is None else Score(minutes, factor, filed=experiment.filed_factor)


def _exemption(experiment: Experiment) -> str | None:
    declared, benchmark = experiment.package.division, experiment.benchmark
    if experiment.division == "open":
        return "The open division has no RCP test."
    if declared and declared != "closed":
        return f"The system file's division is {quoted(declared)}, and only the closed division has an RCP test."
    return f"{benchmark.name} has no RCPs." if benchmark and not benchmark.has_rcps else None


def _with_file(error: InputError, experiment: Experiment) -> InputError:
    """The log that names a benchmark of another suite or round may be a stray one, so the error points to it."""
    if error.finding.code != "not-in-ruleset" or error.finding.file:
        return error
    message, folder = error.finding.message, experiment.package.folder
    if folder and not experiment.ruleset_assumed and (folder[-1] != experiment.name or len(experiment.runs) == 1):
        message = (
            f"The log is of {experiment.name}, which has no RCPs in {experiment.ruleset}. If it is of another suite or "
            "round, move it out of the submission."
        )
    return InputError("not-in-ruleset", message, next(run.file for run in experiment.runs if run.config.benchmark))


def _unchecked(experiment: Experiment, errors: Sequence[InputError], batch_size: float | None = None) -> Unchecked:
    first = errors[0].finding
    return Unchecked(first.message if first.file == experiment.path else str(first), tuple(errors), batch_size)


def _findings(case: Case) -> Iterator[Finding]:
    """The audits need a basis. The findings before them hold without one, and may be why there is none."""
    experiment, verdict = case.experiment, case.verdict
    yield from experiment.package.findings
    yield from _division_mismatch(experiment)
    yield from _passed_over(experiment)
    if isinstance(verdict, Unchecked):
        yield from (error.finding for error in verdict.errors)
    if isinstance(verdict, Invalid):
        yield verdict.cause
    yield from _bypass(case)
    if case.basis or isinstance(verdict, Waiting):
        yield from _still_running(experiment)
    yield from audit(case)
    if case.ruleset_assumed:
        yield assumed_ruleset(str(experiment.ruleset))


def _division_mismatch(experiment: Experiment) -> Iterator[Finding]:
    declared = experiment.package.division
    odd = [run for run in experiment.runs if (run.config.division or declared or "").lower() != declared]
    if declared and odd:
        message = (
            f"The system file says {quoted(declared)}, but {len(odd)} of {len(experiment.runs)} logs, such as "
            f"{odd[0].file}, say {quoted(odd[0].config.division)}. The system file decides whether the RCP "
            'test applies. Make both say "closed" or "open".'
        )
        yield Finding.of("division-mismatch", message, experiment.package.system_file).concerning(declared)


def _passed_over(experiment: Experiment) -> Iterator[Finding]:
    for reason, misses in itertools.groupby(experiment.near_misses, lambda each: each.reason):
        files = [each.file for each in misses]
        yield Finding.of("passed-over", f"Passed over, though named like a run: {listed(files)}. {reason}", files[0])


def _bypass(case: Case) -> Iterator[Finding]:
    source, file = case.bypass_source, case.experiment.package.flags.get(BYPASS)
    if case.bypassed:
        message = f"{_shortfall(case)}, and only {source} lets it through. The committee must review it."
        yield Finding.of("bypass-needed", message, file)
    elif source and case.status == "pass":
        step = f"Remove it from {PARAMS_NAME} if no other result needs it." if file else "Leave it out."
        yield Finding.of("bypass-unneeded", f"The result passes without the bypass from {source}. {step}", file)


def _shortfall(case: Case) -> str:
    if isinstance(verdict := case.verdict, Tested):
        return f"The mean is {-(verdict.margin_percent or 0):.1f}% below the limit, so the status is {case.status}"
    return f"The status is {case.status}"


def _still_running(experiment: Experiment) -> Iterator[Finding]:
    if not experiment.in_scratch and (files := [run.file for run in experiment.live]):
        message = (
            f"Still running: {listed(files)}. Fast runs finish first, so their mean is too low. `rcp-tool runs` "
            "follows them all. If the jobs are dead, `rcp-check --no-running` judges them so."
        )
        yield Finding.of("still-running", message, files[0]).concerning(logs=files)
