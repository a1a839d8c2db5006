"""Nobody should believe that other RCPs were used than those that were."""

from collections.abc import Sequence

from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.words import listed
from rcp_checker.compliance.location import package_folder
from rcp_checker.judging.assessment import Assessment
from rcp_checker.reference.catalog import Catalog, differing_file
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.installed import installed_folder


class RcpSources:
    """The notes on where some results' RCPs came from. It raises UsageError if no result used those of --rcps."""

    def __init__(self, assessments: Sequence[Assessment], catalog: Catalog, checkout: str | None = None) -> None:
        self._own = listed(sorted({f"{name} in {ruleset}" if ruleset else name for name, ruleset in catalog.custom}))
        curves = {each.basis.curve for each in assessments if each.basis}
        others = {curve for curve in curves if not catalog.custom_file(curve.benchmark.name, curve.ruleset)}
        if catalog.custom and curves and others == curves:
            found = listed(sorted({f"{curve.benchmark.name} in {curve.ruleset}" for curve in curves}))
            raise UsageError(f"--rcps holds RCPs for {self._own}, but the results need {found}.")
        folder = package_folder(checkout) if checkout else installed_folder()
        self._notes = {curve: self._notes_on(curve, folder) for curve in others}

    def notes(self, assessment: Assessment) -> list[Finding]:
        return self._notes.get(assessment.basis.curve, []) if assessment.basis else []

    def _notes_on(self, curve: Curve, folder: str | None) -> list[Finding]:
        notes = []
        if self._own:
            message = f"The RCPs of {curve.source.release} were used, as --rcps holds only {self._own}."
            notes.append(Finding.of("shipped-rcps", message))
        if folder and (file := differing_file(curve, folder)):
            message = (
                f"Your mlperf_logging has other RCPs for {curve.benchmark.name} in {curve.ruleset} than the shipped "
                f"ones, which were used, so the official verdict may differ. To judge by those, give --rcps {file}."
            )
            notes.append(Finding.of("installed-rcps", message))
        return notes
