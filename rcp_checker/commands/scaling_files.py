"""Bring scaling.json files into line with results, when the user asks for it."""

import os
from dataclasses import replace

from rcp_checker.base.files import require_writable
from rcp_checker.base.findings import Finding
from rcp_checker.base.registry import Severity
from rcp_checker.judging.result import Result, with_findings
from rcp_checker.submission.scaling import SCALING_NAME, agrees, remove_scaling, scaling_path, write_scaling


def factor_to_file(result: Result) -> float | None:
    """The factor that a result's scaling.json must hold, or None if the result needs no such file."""
    due = result.status == "pass" and not result.weak_scaling and (result.scaling_factor or 1) > 1
    return result.scaling_factor if due else None


def with_scaling_written(result: Result, force: bool) -> Result:
    """A passing result with a factor above 1 gets the file. One that differs may be the committee's.

    That of a result that does not pass is the committee's for sure, and is never touched.
    """
    if result.status != "pass" or result.weak_scaling or result.experiment is None:
        return result
    factor = factor_to_file(result)
    if not result.experiment.whole:
        message = "The logs named are not a whole result folder, so no file is written. Name the folder."
        return _noted(result, "scaling-not-written", message) if factor else result
    if len(result.runs) != result.required_runs:
        message = "The factor depends on which runs are submitted, so no file is written. Run `rcp-tool select` first."
        return _noted(result, "scaling-not-written", message)
    filed = result.experiment.package.filed
    if factor is None if filed is None else filed.factor is not None and agrees(filed.factor, factor or 1):
        return result
    if filed and not force:
        step = f"set it to {factor:.6g}" if factor else "remove it"
        message = f"The file differs and is kept, as the review committee may have set it. Give --force to {step}."
        return _noted(result, "scaling-not-written", message)
    return _written(result, factor)


def _written(result: Result, factor: float | None) -> Result:
    try:
        if not os.path.islink(path := scaling_path(result.path)):
            require_writable(path)
        if factor:
            write_scaling(result.path, factor)
        else:
            remove_scaling(result.path)
    except OSError as error:
        return _noted(result, "scaling-not-written", f"It cannot be written: {error.strerror}.", "error")
    findings = tuple(f for f in result.findings if f.code not in ("scaling-mismatch", "scaling-missing"))
    score = result.score_minutes if factor else None
    result = replace(result, findings=findings, filed_factor=factor, filed_score_minutes=score)
    message = f"Wrote the factor {factor:.6g}." if factor else "Removed, as no factor applies."
    return _noted(result, "scaling-written", message)


def _noted(result: Result, code: str, message: str, severity: Severity | None = None) -> Result:
    return with_findings(result, [Finding.of(code, message, SCALING_NAME, severity=severity)])
