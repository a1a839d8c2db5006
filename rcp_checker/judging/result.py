"""The outcome of checking one result."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, get_args

from rcp_checker.base.findings import Finding, any_blocking
from rcp_checker.base.registry import SEVERITIES
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Curve, Limit, Match, Source
from rcp_checker.reference.rulesets import version_key
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.official import Method
from rcp_checker.submission.experiment import Experiment

if TYPE_CHECKING:
    from rcp_checker.judging.evidence import Band, EvalShares, Explanation, Lead

Status = Literal["pass", "skipped", "incomplete", "missing-rcp", "fail", "invalid", "error"]
STATUSES: tuple[Status, ...] = get_args(Status)
FIRST_SCALED = (2, 1)
JUDGED: tuple[Status, ...] = ("pass", "missing-rcp", "fail")


@dataclass(frozen=True, kw_only=True)
class Result:
    """A verdict with its figures. docs/json.md describes each field; one that is unknown is None."""

    path: str
    usage: str | None = None
    ruleset: str | None = None
    benchmark: str | None = None
    batch_size: float | None = None
    unit: str | None = None
    status: Status = "error"
    bypassed: bool = False
    reason: str = ""
    match: Match | None = None
    mean: float | None = None
    rcp_mean: float | None = None
    rcp_stdev: float | None = None
    min_mean: float | None = None
    margin_percent: float | None = None
    margin_evals: float | None = None
    eval_interval: float | None = None
    scaling_factor: float | None = None
    minutes: float | None = None
    score_minutes: float | None = None
    filed_factor: float | None = None
    filed_score_minutes: float | None = None
    time_to_train_all: float | None = None
    number_of_models: int | None = None
    provisional: bool = False
    required_runs: int | None = None
    method: Method = "official"
    pruned: bool = True
    rcp_batch_sizes: tuple[int, ...] = ()
    rcp_source: Source | None = None
    organisation: str | None = None
    system: str | None = None
    division: str | None = None
    weak_scaling: bool = False
    settings: dict[str, Any] = field(default_factory=dict, hash=False)
    shared_with: tuple[str, ...] = ()
    runs: tuple[Run, ...] = ()
    findings: tuple[Finding, ...] = ()
    leads: "tuple[Lead, ...]" = ()
    explanation: "Explanation | None" = None

    # What plots and later steps build on. Not part of the public interface.
    curve: Curve | None = field(default=None, repr=False, compare=False)
    limit: Limit | None = field(default=None, repr=False, compare=False)
    grid: Grid | None = field(default=None, repr=False, compare=False)
    experiment: Experiment | None = field(default=None, repr=False, compare=False)
    expected_shares: "EvalShares | None" = field(default=None, repr=False, compare=False)
    band: "Band | None" = field(default=None, repr=False, compare=False)

    def exit_code(self, strict: bool = False) -> int:
        """0 if all is well, 1 if the result is not acceptable, 2 if it could not be checked."""
        if self.status == "error":
            return 2
        return 0 if self.accepted and not any_blocking(self.findings, strict) else 1

    @property
    def accepted(self) -> bool:
        """Whether the RCP test lets it through, whatever its findings."""
        return self.status in ("pass", "skipped") or self.bypassed

    @property
    def scaled(self) -> bool:
        """Whether its round scaled scores at all."""
        return self.ruleset is None or version_key(self.ruleset) >= FIRST_SCALED

    @property
    def needs_attention(self) -> bool:
        return self.bypassed or self.exit_code(strict=True) > 0


def with_findings(result: Result, findings: Iterable[Finding]) -> Result:
    """The gravest first."""
    if not (added := tuple(findings)):
        return result
    merged = sorted((*result.findings, *added), key=lambda finding: SEVERITIES.index(finding.severity))
    return replace(result, findings=tuple(merged))
