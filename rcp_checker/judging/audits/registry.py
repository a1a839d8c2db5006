"""The lists of audits. An audit is a function that yields findings, and its decorator adds it to one list."""

from collections.abc import Callable, Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.verdict import Basis, Measured
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.submission.experiment import Experiment

ExperimentAudit = Callable[[Experiment], Iterator[Finding]]
RunAudit = Callable[[Experiment, Benchmark], Iterator[Finding]]
BasisAudit = Callable[[Case, Basis], Iterator[Finding]]
MeanAudit = Callable[[Case, Measured], Iterator[Finding]]

EXPERIMENT_AUDITS: list[ExperimentAudit] = []
RUN_AUDITS: list[RunAudit] = []
BASIS_AUDITS: list[BasisAudit] = []
MEAN_AUDITS: list[MeanAudit] = []


def of_every_experiment(audit: ExperimentAudit) -> ExperimentAudit:
    """The audit needs no RCPs, so it also applies to the open division and to runs that cannot be judged."""
    EXPERIMENT_AUDITS.append(audit)
    return audit


def of_runs(audit: RunAudit) -> RunAudit:
    """The audit needs no verdict, so it also applies to runs that are still going."""
    RUN_AUDITS.append(audit)
    return audit


def of_any_result(audit: BasisAudit) -> BasisAudit:
    """The audit needs the RCPs, and also applies where too few runs converged to give a mean."""
    BASIS_AUDITS.append(audit)
    return audit


def of_verdict(audit: MeanAudit) -> MeanAudit:
    """The audit needs a mean, which may be provisional."""
    MEAN_AUDITS.append(audit)
    return audit
