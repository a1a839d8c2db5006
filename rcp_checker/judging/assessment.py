"""All that is decided about one experiment: whether it will be accepted, why not, and what it scores.

`Judge` builds it. Every command and every report takes its answer from here, and `Result` is its export.
"""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from rcp_checker.base.findings import Finding, any_blocking, gravest_first
from rcp_checker.base.structs import replace
from rcp_checker.judging.score import Score
from rcp_checker.judging.verdict import Basis, Measured, Status, Verdict, apply_value_policy, lets_through
from rcp_checker.mllog.events import PRECISION_PREFIX
from rcp_checker.mllog.run import Run
from rcp_checker.stats.official import Method
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.params import BYPASS
from rcp_checker.submission.scaling import agrees
from rcp_checker.submission.settings import usual_settings

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import Compliance


class JudgingOptions(Struct, frozen=True):
    """Each has the name of the commands' keyword."""

    method: Method = "official"
    prune: bool = True
    bypass: bool = False
    usage: str | None = None
    rules: str | None = None


class Case(Struct, frozen=True, dict=True):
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
    def software(self) -> dict[str, str]:
        """Its framework and its precision, as far as they are stated."""
        declared = (key for key in self.settings if key.startswith(PRECISION_PREFIX))
        precision = ", ".join(f"{key.removeprefix(PRECISION_PREFIX)} {self.settings[key]}" for key in declared)
        stated = {"framework": self.experiment.package.described.text("framework"), "precision": precision}
        return {key: value for key, value in stated.items() if value}

    @property
    def bypass_source(self) -> str | None:
        """The file or the option that grants a bypass, whether or not the result needs it."""
        return self.experiment.package.flags.get(BYPASS) or ("--bypass" if self.options.bypass else None)

    @property
    def bypassed(self) -> bool:
        return self.bypass_source is not None and self.status in ("fail", "missing-rcp")

    @property
    def lets_through(self) -> bool:
        return lets_through(self.status, self.bypassed)

    @property
    def in_other_unit(self) -> bool:
        return isinstance(self.verdict, Measured) and self.verdict.in_other_unit

    @property
    def ruleset_assumed(self) -> bool:
        """An assumed ruleset makes no difference to a result that is skipped."""
        return self.experiment.ruleset_assumed and self.status != "skipped"


class Convergence(NamedTuple):
    """What the summarizer's detailed table says of a result's RCP test."""

    batch_size: float | None = None
    mean: float | None = None
    answer: str | None = None
    """In the summarizer's words, and before any bypass."""


class Verification(Struct, frozen=True):
    """What MLCommons' verify script will say of one result."""

    logs: "Mapping[str, Compliance]"
    """How each log stands against the rule files."""
    findings: tuple[Finding, ...]
    """Each error among them is a refusal."""
    evident: tuple[Finding, ...] = ()
    """The refusals that only repeat the result's status, and so are no findings."""
    score: Score | None = None
    seeds_accepted: bool | None = None
    """The seed checker's answer before any bypass. It is None where seeds are not checked."""
    in_table: bool = False
    """Whether the summarizer has a column for it."""
    is_seen: bool = True
    """This is False for a folder in which the script does not look."""
    convergence: Convergence | None = None

    @property
    def not_compliant(self) -> tuple[str, ...]:
        return tuple(sorted(file for file, log in self.logs.items() if not log.complies))

    @property
    def precisions(self) -> dict[str, str]:
        """The lowest precision that the logs declare for "linear", "attn" and "comm". If they differ, all are named."""
        values: dict[str, set[str]] = {}
        for log in self.logs.values():
            for key, value in log.facts.declared.items():
                if key.startswith(PRECISION_PREFIX):
                    values.setdefault(key.removeprefix(PRECISION_PREFIX), set()).add(str(value))
        return {part: " or ".join(sorted(each)) for part, each in values.items()}


class Assessment(Case, frozen=True):
    score: Score | None
    findings: tuple[Finding, ...]
    """The most severe come first."""
    verification: Verification | None = None
    """This is None unless the runs were held against the compliance rules."""

    @property
    def refusals(self) -> tuple[Finding, ...]:
        """Why the verify script will not accept the result, as far as it was followed."""
        script = self.verification
        return (*(each for each in script.findings if each.severity == "error"), *script.evident) if script else ()

    def exit_code(self, strict: bool = False) -> int:
        """0 if it will be accepted, 1 if not, and 2 if it could not be checked. With `strict`, a warning gives 1."""
        if self.verification and not self.verification.is_seen:
            return int(any_blocking(self.findings if strict else self.refusals, strict))
        if self.status == "error":
            return 2
        return 0 if self.lets_through and not any_blocking(self.findings, strict) else 1

    @property
    def factor(self) -> float | None:
        """The verify script's factor if that accepts the result, and otherwise the one that the logs give."""
        if (score := self.score) is None or score.models is not None:
            return None
        return score.verified if score.factor is None or not (score.verified is None or self.refusals) else score.factor

    @property
    def score_minutes(self) -> float | None:
        return self.score.times(self.factor) if self.score else None

    @property
    def other_filed_minutes(self) -> float | None:
        """The score with scaling.json as it is filed, if that is another. Rounding to four digits makes none."""
        score, factor = self.score, self.factor
        is_filed = self.experiment.filed_factor is not None or (self.verification and self.verification.in_table)
        if is_filed and score and score.filed and factor and not agrees(score.filed, factor):
            return score.times(score.filed)
        return None

    def adding(self, findings: Iterable[Finding]) -> "Assessment":
        """With what a command has learnt beyond this one experiment."""
        return replace(self, findings=gravest_first([*self.findings, *findings]))

    def settled(self, note_for: Callable[[Finding], str | None]) -> "Assessment":
        """With the review committee's note on each finding that it has decided."""
        return replace(self, findings=tuple(replace(each, decision=note_for(each)) for each in self.findings))
