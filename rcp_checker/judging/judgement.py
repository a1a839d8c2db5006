"""All that is decided about one experiment. `Judge` builds it once, and `Result` shows it to programs and reports."""

import functools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rcp_checker.base.findings import Finding
from rcp_checker.judging.score import Score
from rcp_checker.judging.verdict import Basis, Measured, Status, Verdict, apply_value_policy
from rcp_checker.mllog.run import Run
from rcp_checker.stats.official import Method
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.package import BYPASS
from rcp_checker.submission.settings import usual_settings

if TYPE_CHECKING:
    from rcp_checker.judging.pipeline.answer import OfficialAnswer


@dataclass(frozen=True)
class JudgingOptions:
    """`rcp_checker.check` describes each of them."""

    method: Method = "official"
    prune: bool = True
    bypass: bool = False
    usage: str | None = None
    official_answer: bool = False
    """Whether to follow the rest of the official pipeline too. The runs must have been held against the rule files."""
    rules: str | None = None


@dataclass(frozen=True)
class Case:
    """An experiment with its verdict. This is what the audits of a verdict are given."""

    experiment: Experiment
    options: JudgingOptions
    verdict: Verdict

    @property
    def status(self) -> Status:
        return self.verdict.status

    @property
    def basis(self) -> Basis | None:
        return self.verdict.basis

    @property
    def runs(self) -> tuple[Run, ...]:
        """The runs with the values that the verdict rests on."""
        return apply_value_policy(self.experiment, self.options.method)

    @functools.cached_property
    def settings(self) -> dict[str, Any]:
        return usual_settings(self.experiment.runs, self.experiment.benchmark)

    @property
    def bypass_source(self) -> str | None:
        """The file or the option that grants a bypass, whether or not the result needs it."""
        return self.experiment.package.flags.get(BYPASS) or ("--bypass" if self.options.bypass else None)

    @property
    def bypassed(self) -> bool:
        return self.bypass_source is not None and self.status in ("fail", "missing-rcp")

    @property
    def in_other_unit(self) -> bool:
        return isinstance(self.verdict, Measured) and self.verdict.in_other_unit

    @property
    def ruleset_assumed(self) -> bool:
        """An assumed ruleset makes no difference to a result that is skipped."""
        return self.experiment.ruleset_assumed and self.status != "skipped"


@dataclass(frozen=True)
class Judgement(Case):
    score: Score | None
    findings: tuple[Finding, ...]
    """The most severe come first."""
    official: "OfficialAnswer | None" = None
