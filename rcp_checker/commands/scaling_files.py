"""Bring scaling.json files into line with results, when the user asks for it."""

from rcp_checker.base.findings import Finding, Severity
from rcp_checker.base.structs import replace
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.verdict import Tested
from rcp_checker.submission.scaling import SCALING_NAME, Filed
from rcp_checker.submission.writer import write_scaling


def factor_to_file(assessment: Assessment) -> float | None:
    """The factor that a result's scaling.json must hold, or None if the result needs no such file."""
    verdict = assessment.verdict
    if isinstance(verdict, Tested) and verdict.status == "pass" and not assessment.experiment.weak_scaling:
        return verdict.scaling_factor if verdict.scaling_factor > 1 else None
    return None


def file_scaling(assessment: Assessment, judge: Judge, force: bool) -> Assessment:
    """Write or remove a passing result's file. It returns the assessment as it then stands, with what was done.

    The file of a result that does not pass was set by the review committee, and is never touched.
    """
    experiment, factor = assessment.experiment, factor_to_file(assessment)
    if assessment.status != "pass" or experiment.weak_scaling or experiment.benchmark is None:
        return assessment
    if not experiment.whole:
        message = "The logs named are not a whole result folder, so no file is written. Name the folder."
        return assessment.adding(_not_written(message) if factor else ())
    if len(experiment.runs) != experiment.benchmark.runs:
        message = "The factor depends on which runs are submitted, so no file is written. Run `rcp-tool select` first."
        return assessment.adding(_not_written(message))
    filed = experiment.package.filed
    if factor is None if filed is None else filed.fits(factor):
        return assessment
    if filed and not force:
        step = f"set it to {factor:.6g}" if factor else "remove it"
        message = f"The file differs and is kept, as the review committee may have set it. Give --force to {step}."
        return assessment.adding(_not_written(message))
    try:
        write_scaling(experiment.path, factor)
    except OSError as error:
        return assessment.adding(_not_written(f"It cannot be written: {error.strerror}.", "error"))
    package = replace(experiment.package, filed=Filed(factor) if factor else None)
    message = f"Wrote the factor {factor:.6g}." if factor else "Removed, as no factor applies."
    return judge(replace(experiment, package=package)).adding([Finding.of("scaling-written", message, SCALING_NAME)])


def _not_written(message: str, severity: Severity | None = None) -> tuple[Finding]:
    return (Finding.of("scaling-not-written", message, SCALING_NAME, severity=severity),)
