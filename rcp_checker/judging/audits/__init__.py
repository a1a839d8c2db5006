"""The audits, which add findings to a verdict. None of them changes its status."""

from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.audits import compliance, consecutive, official, runs, scaling, schedule, seeds, verdict  # noqa: F401 (importing them lists their audits)
from rcp_checker.judging.audits.registry import BASIS_AUDITS, EXPERIMENT_AUDITS, MEAN_AUDITS, RUN_AUDITS
from rcp_checker.judging.verdict import Measured


def audit(case: Case) -> Iterator[Finding]:
    """Run every audit that the verdict has the figures for."""
    for of_experiment in EXPERIMENT_AUDITS:
        yield from of_experiment(case.experiment)
    if (basis := case.basis) is None:
        return
    for of_runs in RUN_AUDITS:
        yield from of_runs(case.experiment, basis.curve.benchmark)
    for of_basis in BASIS_AUDITS:
        yield from of_basis(case, basis)
    if isinstance(case.verdict, Measured):
        for of_mean in MEAN_AUDITS:
            yield from of_mean(case, case.verdict)
