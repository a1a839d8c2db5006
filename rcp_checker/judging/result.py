"""A Judgement as programs and reports see it: a flat record with the released names.

`result_of` builds it, once. No decision rests on it, and nothing changes it afterwards.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from rcp_checker.base.findings import Finding, any_blocking, gravest_first
from rcp_checker.base.outcome import ShownInNotebooks, json_keys
from rcp_checker.judging.judgement import Judgement
from rcp_checker.judging.score import Score, TimeToTrain, WeakScaling
from rcp_checker.judging.verdict import Basis, Invalid, Measured, Status, Unchecked, Verdict
from rcp_checker.mllog.run import Eval, Run, State
from rcp_checker.reference.curve import Curve, Limit, Match, Source
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.stats.official import Method
from rcp_checker.submission.experiment import Experiment

if TYPE_CHECKING:
    from rcp_checker.judging.evidence import Evidence, Explanation, Lead
    from rcp_checker.judging.pipeline.answer import OfficialAnswer


@json_keys("file converged value minutes trimmed start_ms stop_ms seeds")
@dataclass(frozen=True)
class RunRecord:
    """One run of a result. The library exports it as `Run`."""

    file: str
    converged: bool
    value: float = math.inf
    """How far it trained before it converged. That is infinite if it did not."""
    minutes: float | None = None
    trimmed: bool = False
    """Whether the olympic mean leaves this run's value out."""
    start_ms: float | None = None
    stop_ms: float | None = None
    seeds: tuple[str, ...] = ()
    evals: tuple[Eval, ...] = field(default=(), repr=False, compare=False)
    final_eval: Eval | None = field(default=None, repr=False, compare=False)
    state: State = field(default="died", repr=False, compare=False)

    @property
    def live(self) -> bool:
        return self.state in ("starting", "running")


@json_keys(
    "path usage ruleset benchmark batch_size unit status bypassed reason match mean rcp_mean rcp_stdev min_mean",
    "margin_percent margin_evals eval_interval scaling_factor minutes score_minutes filed_factor filed_score_minutes",
    "time_to_train_all number_of_models provisional required_runs method pruned rcp_batch_sizes rcp_source",
    "organisation system division weak_scaling settings shared_with runs findings leads explanation",
    "not_compliant seeds_accepted official_score_minutes energy_joules system_description runs_fingerprint",
)
@dataclass(frozen=True, kw_only=True)
class Result(ShownInNotebooks):
    """A verdict with its figures. docs/json.md describes each field, and one that is unknown is None."""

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
    runs: tuple[RunRecord, ...] = ()
    findings: tuple[Finding, ...] = ()
    leads: "tuple[Lead, ...]" = ()
    explanation: "Explanation | None" = None
    not_compliant: tuple[str, ...] | None = None
    seeds_accepted: bool | None = None
    official_score_minutes: float | None = None
    energy_joules: float | None = None

    # Reports draw on these two. They are not public, and are None in a Result that a program made itself.
    judgement: Judgement | None = field(default=None, repr=False, compare=False)
    evidence: "Evidence | None" = field(default=None, repr=False, compare=False)

    def exit_code(self, strict: bool = False) -> int:
        """0 if all is well, 1 if the result is not acceptable, and 2 if it could not be checked."""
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
        return facts_of(self.ruleset).scales_scores

    @property
    def needs_attention(self) -> bool:
        """A bypass needs attention too, through its warning, until the committee settles that."""
        return self.exit_code(strict=True) > 0

    @property
    def system_description(self) -> dict[str, Any] | None:
        description = self.experiment.package.description if self.experiment else None
        return None if description is None else dict(description)

    @property
    def runs_fingerprint(self) -> str | None:
        """A decision that names this holds only for as long as the runs stay the same."""
        return self.experiment.fingerprint if self.experiment and self.runs else None

    @property
    def experiment(self) -> Experiment | None:
        return self.judgement.experiment if self.judgement else None

    @property
    def official(self) -> "OfficialAnswer | None":
        return self.judgement.official if self.judgement else None

    @property
    def curve(self) -> Curve | None:
        return self.judgement.basis.curve if self.judgement and self.judgement.basis else None

    @property
    def limit(self) -> Limit | None:
        basis = _applied_basis(self.judgement.verdict) if self.judgement else None
        return basis.limit if basis else None


def result_of(
    judgement: Judgement,
    findings: Iterable[Finding] = (),
    shared_with: Iterable[str] = (),
    evidence: "Evidence | None" = None,
    decided: Mapping[str, str] | None = None,
) -> Result:
    """Build a Result. The further arguments are what a command has learnt beyond this one experiment.

    `decided` holds the committee's note for each code that it has settled.
    """
    experiment, verdict, basis = judgement.experiment, judgement.verdict, judgement.basis
    benchmark, trimmed = experiment.benchmark, verdict.trimmed if isinstance(verdict, Measured) else ()
    return Result(
        path=experiment.path,
        usage=benchmark.usage if benchmark else None,
        ruleset=experiment.ruleset,
        benchmark=experiment.name,
        batch_size=basis.batch_size if basis else verdict.batch_size if isinstance(verdict, Unchecked) else None,
        unit=benchmark.unit if benchmark else None,
        status=verdict.status,
        bypassed=judgement.bypassed,
        reason=verdict.reason,
        filed_factor=experiment.filed_factor,
        provisional=verdict.status == "incomplete",
        required_runs=benchmark.runs if benchmark else None,
        method=judgement.options.method,
        pruned=judgement.options.prune,
        rcp_source=basis.curve.source if basis else None,
        organisation=experiment.package.organisation,
        system=experiment.package.system,
        division=experiment.division,
        weak_scaling=experiment.weak_scaling,
        settings=judgement.settings,
        shared_with=tuple(shared_with),
        runs=tuple(_run_record(run, run.file in trimmed) for run in judgement.runs),
        findings=gravest_first(_settled([*judgement.findings, *findings], decided or {})),
        leads=evidence.leads if evidence else (),
        explanation=evidence.explanation if evidence else None,
        judgement=judgement,
        evidence=evidence,
        **_limit_fields(_applied_basis(verdict)),
        **_mean_fields(verdict),
        **_score_fields(judgement.score),
        **_official_fields(judgement.official),
    )


def _settled(findings: list[Finding], notes: Mapping[str, str]) -> list[Finding]:
    return [replace(each, decision=notes[each.code]) if each.code in notes else each for each in findings]


def _run_record(run: Run, trimmed: bool) -> RunRecord:
    figures = (run.converged, run.value, run.minutes, trimmed)
    return RunRecord(run.file, *figures, *run.identity, run.evals, run.final_eval, run.state)


def _applied_basis(verdict: Verdict) -> Basis | None:
    """An invalid result is held against no limit."""
    return None if isinstance(verdict, Invalid) else verdict.basis


def _limit_fields(basis: Basis | None) -> dict[str, Any]:
    if basis is None:
        return {}
    interval = {"eval_interval": basis.grid.step if basis.grid else None}
    if (limit := basis.limit) is None:
        return interval | {"match": "above"}
    return interval | {
        "match": limit.match,
        "rcp_mean": limit.mean,
        "rcp_stdev": limit.stdev,
        "min_mean": limit.min_mean,
        "rcp_batch_sizes": tuple(point.batch_size for point in limit.points),
    }


def _mean_fields(verdict: Verdict) -> dict[str, Any]:
    if not isinstance(verdict, Measured):
        return {}
    margin, limit, grid = verdict.margin, verdict.basis.limit, verdict.basis.grid
    return {
        "mean": verdict.mean,
        "scaling_factor": verdict.scaling_factor,
        "margin_percent": 100 * margin / limit.min_mean if margin is not None and limit and limit.min_mean else None,
        "margin_evals": margin / grid.step if margin is not None and grid else None,
    }


def _official_fields(official: "OfficialAnswer | None") -> dict[str, Any]:
    if official is None:
        return {}
    return {
        "not_compliant": official.not_compliant,
        "seeds_accepted": official.seeds_accepted,
        "official_score_minutes": official.score.minutes if official.score else None,
        "energy_joules": official.score.joules if official.score else None,
    }


def _score_fields(score: Score | None) -> dict[str, Any]:
    if isinstance(score, TimeToTrain):
        return {"minutes": score.minutes, "score_minutes": score.scaled, "filed_score_minutes": score.as_filed}
    if isinstance(score, WeakScaling):
        return {"time_to_train_all": score.minutes, "number_of_models": score.models}
    return {}
