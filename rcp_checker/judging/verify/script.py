"""Follow the verify script through one result.

How much is looked at depends on the runs. Any that were held against the compliance rules take the steps about logs.
A whole folder also takes those about its other files, and a folder in a submission those about the organisation.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from rcp_checker.base.findings import Finding
from rcp_checker.base.structs import replace
from rcp_checker.judging.assessment import Case, Verification
from rcp_checker.judging.audits.seeds import seeds_accepted
from rcp_checker.judging.verify import package_checker
from rcp_checker.judging.verify.folder import SeenFolder
from rcp_checker.judging.verify.organisation import OrganisationCheck, check_organisation
from rcp_checker.judging.verify.power import power_objections
from rcp_checker.judging.verify.rcp_step import RcpStep, misread_lines, rcp_step
from rcp_checker.judging.verify.summarizer import summary, wrong_folder
from rcp_checker.judging.written.power import power_findings
from rcp_checker.judging.written.settings import forbidden_settings
from rcp_checker.judging.written.system import other_size
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.discovery import RESULTS, SYSTEMS
from rcp_checker.submission.power_logs import Power, as_summarized, read_power
from rcp_checker.submission.requirements import Requirements, read_requirements


class VerifyScript(Struct, frozen=True):
    catalog: Catalog
    checkout: str | None
    _submissions: dict[str, str] = {}
    _organisations: dict[tuple[str, str, str], OrganisationCheck] = {}

    def take_for_submissions(self, paths: Iterable[str]) -> None:
        """Any folder may be named `results`, so otherwise it takes `systems` beside it to make a submission."""
        self._submissions.update((os.path.abspath(path), path) for path in paths)

    def organisation(self, path: str, requirements: Requirements) -> OrganisationCheck:
        """Each organisation is walked once, however many results it has."""
        if (key := (os.path.abspath(path), requirements.usage, requirements.ruleset)) not in self._organisations:
            given = self._submissions.get(key[0])
            self._organisations[key] = check_organisation(given or path, requirements, is_whole=given is not None)
        return self._organisations[key]

    def __call__(self, case: Case, usage: str, ruleset: str) -> Verification:
        """The usage and the ruleset are those that the logs were held against."""
        experiment, requirements = case.experiment, read_requirements(usage, ruleset, self.checkout)
        root = (experiment.package.root or _root_above(experiment.path)) if experiment.whole else None
        submitted = root and (os.path.abspath(root) in self._submissions or os.path.isdir(f"{root}/{SYSTEMS}"))
        folder = SeenFolder(case, requirements, self.organisation(root, requirements) if root and submitted else None)
        if folder.organisation and len(experiment.package.folder) != (3 if usage == "hpc" else 2):
            refusals = (each.finding for each in folder.organisation.refusals if _is_above(each.step, experiment.path))
            return Verification(folder.logs, (*refusals, _misplaced(usage)), is_seen=False)
        power = read_power(experiment.path, folder.logs) if experiment.whole else None
        found = self._steps(folder, power)
        return replace(found, findings=(*found.findings, *_written_rules(folder, power)))

    def _steps(self, folder: SeenFolder, power: Power | None) -> Verification:
        logs, organisation = folder.logs, folder.organisation
        general = organisation.against(folder.experiment.package.system) if organisation else []
        if organisation and folder.required_runs is None:
            return Verification(logs, (*general, *wrong_folder(folder)))
        if len(logs) < len(folder.runs) or not logs or folder.experiment.fault:
            of_files = (package_checker.folders_for_files, package_checker.broken_links, package_checker.wrong_count)
            return Verification(logs, (*(each for step in of_files for each in step(folder)), *general))
        return _of_logs(folder, power, rcp_step(folder, self.catalog), general)


def _root_above(path: str) -> str | None:
    """The organisation's folder, for logs that lie too high or too deep in its results to have a system."""
    folders = (Path(path), *Path(path).parents)
    return next((str(each.parent) for each in folders if each.name == RESULTS), None)


def _is_above(folder: str, path: str) -> bool:
    return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(folder))


def _of_logs(folder: SeenFolder, power: Power | None, rcps: RcpStep, general: Sequence[Finding]) -> Verification:
    objections = power_objections(power) if power else []
    score, stops = summary(folder, power and as_summarized(folder.experiment.path, power), rcps.factor)
    findings = [
        *(each.finding for each in objections),
        *(package_checker.failed_runs(folder, objections) if folder.is_due else ()),
        *package_checker.bad_seeds(folder),
        *stops,
        *misread_lines(folder, rcps),
        *package_checker.misspelt_division(folder),
        *wrong_folder(folder),
        *package_checker.folders_for_files(folder, writes_scaling=rcps.factor is not None),
        *(general if folder.is_due else ()),
    ]
    evident: list[Finding] = []
    (findings if folder.case.lets_through else evident).extend(filter(None, [rcps.refusal]))
    (evident if folder.case.status == "incomplete" else findings).extend(package_checker.wrong_count(folder))
    return Verification(
        folder.logs,
        tuple(findings),
        tuple(evident),
        score,
        seeds_accepted=seeds_accepted(folder.runs) if folder.is_closed else None,
        in_table=bool(folder.organisation),
        convergence=rcps.convergence,
    )


def _written_rules(folder: SeenFolder, power: Power | None) -> Iterator[Finding]:
    """What the script lets through, and the committee may not."""
    experiment, organisation = folder.experiment, folder.organisation
    yield from forbidden_settings(folder.case)
    yield from power_findings(experiment, power or {})
    if organisation:
        remarks = organisation.remarks.get((str(experiment.package.system), str(folder.name)), ())
        yield from remarks
        if organisation.code and not any(each.code == "no-code" for each in remarks):
            yield from organisation.code.unknown_configs(experiment.runs)
        yield from other_size(experiment, experiment.package.described)


def _misplaced(usage: str) -> Finding:
    layout = "results/SYSTEM/strong/BENCHMARK or results/SYSTEM/weak/BENCHMARK" if usage == "hpc" else None
    message = "The official tools do not look in this folder, so it gets no score: a result's logs must lie in"
    return Finding.of("unknown-folder", f"{message} {layout or 'results/SYSTEM/BENCHMARK'}.", severity="warning")
