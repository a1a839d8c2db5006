"""Audits of scaling.json. The file of a result that does not pass is the committee's, and is left in peace."""

from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.judging.audits.kinds import Case, of_verdict
from rcp_checker.submission.scaling import SCALING_NAME, agrees


@of_verdict
def scaling_mismatch(case: Case) -> Iterator[Finding]:
    result, filed = case.result, case.experiment.package.filed
    if result.status != "pass" or not case.experiment.whole or result.scaling_factor is None or filed is None:
        return
    if filed.factor is None or not agrees(filed.factor, result.scaling_factor):
        found = "no factor" if filed.factor is None else f"{filed.factor:.6g}"
        message = (
            f"The file holds {found}, and the logs give {result.scaling_factor:.6g}. {filed.problem}".strip()
            + " Unless the review committee set the file, mend it with `rcp-check --write-scaling --force`."
        )
        yield Finding.of("scaling-mismatch", message, SCALING_NAME)


@of_verdict
def scaling_missing(case: Case) -> Iterator[Finding]:
    result, package, factor = case.result, case.experiment.package, case.result.scaling_factor or 1
    submitted = package.organisation and case.experiment.whole and len(result.runs) == result.required_runs
    due = result.status == "pass" and result.scaled and not result.weak_scaling and not agrees(1, factor)
    if submitted and due and package.filed is None:
        message = (
            f"The logs give the factor {factor:.6g}, and the folder has no {SCALING_NAME}, from which the summarizer "
            "takes it. `rcp-check --write-scaling` writes the file."
        )
        yield Finding.of("scaling-missing", message)
