"""Audits of scaling.json. If a result does not pass, the review committee sets its factor, so that is not audited."""

from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.audits.registry import of_verdict
from rcp_checker.judging.verdict import Measured
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.submission.scaling import SCALING_NAME, agrees


@of_verdict
def scaling_mismatch(case: Case, verdict: Measured) -> Iterator[Finding]:
    factor, filed = verdict.scaling_factor, case.experiment.package.filed
    if case.status != "pass" or not case.experiment.whole or filed is None:
        return
    if not filed.fits(factor):
        found = "no factor" if filed.factor is None else f"{filed.factor:.6g}"
        message = (
            f"The file holds {found}, and the logs give {factor:.6g}. {filed.problem}".strip()
            + " Unless the review committee set this factor, rewrite the file with `rcp-check --write-scaling --force`."
        )
        yield Finding.of("scaling-mismatch", message, SCALING_NAME).concerning(found)


@of_verdict
def scaling_missing(case: Case, verdict: Measured) -> Iterator[Finding]:
    experiment, package, factor = case.experiment, case.experiment.package, verdict.scaling_factor
    submitted = package.organisation and experiment.whole and len(experiment.runs) == verdict.basis.curve.benchmark.runs
    due = (
        case.status == "pass"
        and facts_of(experiment.ruleset).scales_scores
        and not experiment.weak_scaling
        and not agrees(1, factor)
    )
    if submitted and due and package.filed is None:
        message = (
            f"The logs give the scaling factor {factor:.6g}, but the folder has no {SCALING_NAME}, from which the "
            "official summarizer reads it. Write the file with `rcp-check --write-scaling`."
        )
        yield Finding.of("scaling-missing", message)
