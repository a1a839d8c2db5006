"""Findings beside a verdict. None changes a status."""

from rcp_checker.base.findings import Finding
from rcp_checker.judging.audits import official, runs, scaling, schedule, seeds, verdict  # noqa: F401 (importing them lists their audits)
from rcp_checker.judging.audits.kinds import RESULT_AUDITS, RUN_AUDITS, VERDICT_AUDITS, Case
from rcp_checker.judging.result import Result
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment


def audit_runs(experiment: Experiment, benchmark: Benchmark) -> list[Finding]:
    return [finding for audit in RUN_AUDITS for finding in audit(experiment, benchmark)]


def audit_verdict(result: Result) -> list[Finding]:
    if not (result.experiment and result.curve and result.batch_size):
        return []
    found = [finding for audit in RESULT_AUDITS for finding in audit(result, result.curve, result.batch_size)]
    if result.mean is None:
        return found
    case = Case(result, result.experiment, result.curve, result.batch_size, result.mean)
    return found + [finding for audit in VERDICT_AUDITS for finding in audit(case)]
