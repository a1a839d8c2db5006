"""The kinds of audit. A function becomes one by its decorator, and yields findings."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from rcp_checker.base.findings import Finding
from rcp_checker.judging.result import Result
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.curve import Curve
from rcp_checker.submission.experiment import Experiment


class Case(NamedTuple):
    """A result that has a mean, with what it rests on."""

    result: Result
    experiment: Experiment
    curve: Curve
    batch_size: float
    mean: float


RunAudit = Callable[[Experiment, Benchmark], Iterator[Finding]]
ResultAudit = Callable[[Result, Curve, float], Iterator[Finding]]
VerdictAudit = Callable[[Case], Iterator[Finding]]

RUN_AUDITS: list[RunAudit] = []
RESULT_AUDITS: list[ResultAudit] = []
VERDICT_AUDITS: list[VerdictAudit] = []


def of_runs(audit: RunAudit) -> RunAudit:
    """It needs no verdict, so it also applies to runs that are still going."""
    RUN_AUDITS.append(audit)
    return audit


def of_any_result(audit: ResultAudit) -> ResultAudit:
    """It also applies where too few runs converged to give a mean. Its last argument is the batch size."""
    RESULT_AUDITS.append(audit)
    return audit


def of_verdict(audit: VerdictAudit) -> VerdictAudit:
    VERDICT_AUDITS.append(audit)
    return audit
