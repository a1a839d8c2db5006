"""The package checker's walk through one organisation's submission."""

import os
from collections.abc import Iterator, Mapping

from msgspec import Struct

from rcp_checker.base.findings import Finding
from rcp_checker.judging.judgement import Judgement
from rcp_checker.judging.pipeline.answer import unknown_folder
from rcp_checker.judging.pipeline.folders import CheckerFlags, folder_refusals
from rcp_checker.judging.pipeline.steps import Refusal, Remarks
from rcp_checker.judging.pipeline.systems import system_refusals, system_warnings
from rcp_checker.submission.organisation import SYSTEMS, Organisation, Place
from rcp_checker.submission.requirements import Requirements
from rcp_checker.submission.system import System


class PackageChecker(Struct, frozen=True):
    requirements: Requirements
    restricts_status: bool
    flags: CheckerFlags

    def check(self, organisation: Organisation, judgements: Mapping[str, Judgement]) -> list[Remarks]:
        """The remarks on the system descriptions, then those on each folder. `judgements` are by path."""
        folders = (self._folder(organisation, place, judgements.get(place.path)) for place in organisation.places)
        return [self._systems(organisation), *folders]

    def _systems(self, organisation: Organisation) -> Remarks:
        refusals, warnings = list[Refusal](), list[Finding]()
        for system in organisation.systems.values():
            if isinstance(system, System):
                refusals += system_refusals(system, self.requirements, self.restricts_status)
                warnings += system_warnings(system)
            else:
                refusals.append(_unreadable(system))
        return Remarks(os.path.join(organisation.path, SYSTEMS), refusals, warnings)

    def _folder(self, organisation: Organisation, place: Place, judgement: Judgement | None) -> Remarks:
        system = organisation.systems.get(place.system)
        refusals = list(_before_the_logs(organisation, place, system))
        closed = isinstance(system, System) and system.fields.get("division") == "closed"
        warnings = [each for each in judgement.findings if each.severity == "warning"] if judgement else []
        if (required := self.requirements.run_counts.get(place.name)) is None:
            if not (judgement and judgement.official):
                warnings.append(unknown_folder(place.name, self.requirements.run_counts))
        elif judgement:
            refusals += folder_refusals(place, judgement, required, closed, self.flags)
        else:
            message = f"The folder holds no result_*.txt files, and needs {required}. Add them, or remove the folder."
            refusals.append(Refusal(Finding.of("package-refused", message), unfinished=closed))
        return Remarks(place.path, refusals, warnings)


def _before_the_logs(organisation: Organisation, place: Place, system: System | Finding | None) -> Iterator[Refusal]:
    """The package checker needs these even for a folder that it then skips."""
    if place.scaling not in (None, "strong", "weak"):
        message = f'An HPC result must lie in a folder named "strong" or "weak", and this one lies in {place.scaling}.'
        yield Refusal(Finding.of("package-refused", message), unfinished=True)
    if system is None:
        message = (
            f"The file is missing, and the results in results/{place.system} need it. Add it, or rename the folder."
        )
        yield Refusal(Finding.of("bad-system", message, organisation.system_path(place.system)), unfinished=True)
    elif isinstance(system, Finding):
        yield _unreadable(system)._replace(evident=True)
    elif "division" not in system.fields:
        yield Refusal(Finding.of("bad-system", 'It has no "division".', system.path), unfinished=True, evident=True)


def _unreadable(cause: Finding) -> Refusal:
    return Refusal(Finding.of("bad-system", cause.message, cause.file, cause.line), unfinished=True)


def misplaced_folder(usage: str) -> Finding:
    layout = "results/SYSTEM/strong/BENCHMARK or results/SYSTEM/weak/BENCHMARK" if usage == "hpc" else None
    message = "The official tools do not look in this folder, so it gets no score: a result's logs must lie in"
    return Finding.of("unknown-folder", f"{message} {layout or 'results/SYSTEM/BENCHMARK'}. Move them there.")
