"""A step of the package check: the system descriptions of an organisation, or one result folder."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import json_keys


class Refusal(NamedTuple):
    """A reason why the package checker does not accept a step."""

    finding: Finding
    unfinished: bool = False
    """Whether the step cannot be carried out at all, as when a file that it needs is missing."""
    evident: bool = False
    """Whether the result's status or another step says the same, so that a report need not repeat it."""


@json_keys("path passed errors warnings")
@dataclass(frozen=True)
class Step:
    """What the package checker says of the system descriptions, or of one result folder."""

    path: str
    passed: bool | None
    """This is None if the step cannot be carried out."""
    errors: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def exit_code(self) -> int:
        return 2 if self.passed is None else int(not self.passed)


class Remarks(NamedTuple):
    """All that one step found."""

    path: str
    refusals: Sequence[Refusal]
    warnings: Sequence[Finding] = ()
    disagreement: Finding | None = None
    """How MLCommons' own checker answers otherwise, if it was asked."""

    @property
    def findings(self) -> list[Finding]:
        errors = [each.finding for each in self.refusals if not each.evident]
        return [*filter(None, [self.disagreement]), *errors, *self.warnings]

    @property
    def step(self) -> Step:
        passed = None if any(each.unfinished for each in self.refusals) else not self.refusals
        return Step(
            self.path, passed, tuple(str(each.finding) for each in self.refusals), tuple(map(str, self.warnings))
        )
