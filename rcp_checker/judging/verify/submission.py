"""The answer for one organisation, from the assessments of its results and the check of its other files."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec import Struct

from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import json_keys
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.verify.organisation import OrganisationCheck
from rcp_checker.submission.discovery import SYSTEMS


@json_keys("path passed errors warnings")
@dataclass(frozen=True)
class Step:
    """What the verify script says of the system descriptions, of one result's folder, or of the whole tree."""

    path: str
    passed: bool | None
    """This is None if the step cannot be carried out."""
    errors: tuple[str, ...]
    warnings: tuple[str, ...] = ()


class Submission(Struct, frozen=True):
    files: OrganisationCheck
    assessments: Sequence[Assessment]
    disagreements: Sequence[Finding] = ()
    """How MLCommons' own tools answer otherwise, if they were asked."""

    @property
    def path(self) -> str:
        return self.files.organisation.path

    @property
    def findings(self) -> list[Finding]:
        """Those that belong to no one result."""
        remarks = dict.fromkeys(each for found in self.files.remarks.values() for each in found)
        return [*self.disagreements, *(each.finding for each in self.files.refusals), *remarks]

    @property
    def refusals(self) -> list[Finding]:
        """Why the verify script will not accept it."""
        general = [each.finding for each in self.files.refusals]
        return [*general, *(found for each in self.assessments for found in each.refusals if found not in general)]

    def exit_code(self, strict: bool = False) -> int:
        """Once the script is known to refuse it, a part that cannot be checked leaves the answer as it is."""
        if self.refusals or self.disagreements:
            return 1
        return max((each.exit_code(strict) for each in self.assessments), default=0)

    @property
    def steps(self) -> list[Step]:
        """The system descriptions, then each folder, and last the whole tree if something is wrong with that."""
        by_path = {each.experiment.path: each for each in self.assessments}
        paths = [os.path.join(self.path, SYSTEMS), *(place.path for place in self.files.organisation.places)]
        tree = self._step(self.path, None)
        return [*(self._step(path, by_path.get(path)) for path in paths), *([] if tree.passed else [tree])]

    def _step(self, path: str, assessment: Assessment | None) -> Step:
        errors = [each.finding for each in self.files.refusals if each.step == path]
        if assessment is None:
            return Step(path, not errors, _texts(errors))
        errors += (each for each in assessment.refusals if each not in self.findings)
        warnings = (each for each in assessment.findings if each.severity == "warning")
        unread = any(run.compliance is None or run.compliance.fault for run in assessment.experiment.runs)
        return Step(path, False if errors else None if unread else True, _texts(errors), _texts(warnings))


def _texts(findings: Iterable[Finding]) -> tuple[str, ...]:
    return tuple(map(str, findings))
