"""An Assessment as programs and reports see it: a flat record with the names of the JSON report."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import ShownInNotebooks, json_keys
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.verdict import Invalid, Measured, Status, Unchecked
from rcp_checker.mllog.digest import EventsDigest
from rcp_checker.mllog.run import Eval, Run, State
from rcp_checker.reference.curve import Curve, Limit, Match, RcpSource
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.stats.official import Method
from rcp_checker.submission.disclosure import Seals, seals_of
from rcp_checker.submission.experiment import Experiment

if TYPE_CHECKING:
    from rcp_checker.judging.donors import Borrowing, Donor
    from rcp_checker.judging.evidence import Evidence, Explanation, Lead


@json_keys("file converged value minutes trimmed start_ms stop_ms seeds events_digest")
@dataclass(frozen=True)
class RunRecord:
    """One run of a result. The library exports it as `Run`."""

    file: str
    converged: bool
    value: float
    """How far it trained before it converged. That is infinite if it did not."""
    minutes: float | None
    trimmed: bool
    """Whether the olympic mean leaves this run's value out."""
    start_ms: float | None
    stop_ms: float | None
    seeds: tuple[str, ...]
    evals: tuple[Eval, ...] = field(repr=False, compare=False)
    final_eval: Eval | None = field(repr=False, compare=False)
    state: State = field(repr=False, compare=False)
    digest: EventsDigest | None = field(default=None, repr=False, compare=False)

    @property
    def events_digest(self) -> str | None:
        """It changes with any event of the log. The log is read for it when it is first asked for."""
        return self.digest.value if self.digest else None

    @property
    def live(self) -> bool:
        return self.state in ("starting", "running")


@json_keys(
    "path usage ruleset benchmark batch_size unit status bypassed reason match mean rcp_mean rcp_stdev min_mean",
    "margin_percent margin_evals eval_interval scaling_factor minutes score_minutes filed_factor filed_score_minutes",
    "time_to_train_all number_of_models provisional required_runs method pruned rcp_batch_sizes rcp_source",
    "organisation system division weak_scaling settings shared_with runs findings leads explanation",
    "not_compliant seeds_accepted official_score_minutes energy_joules system_description runs_fingerprint",
    "rules_source seals donors",
)
@dataclass(frozen=True, kw_only=True)
class Result(ShownInNotebooks):
    """A verdict with its figures. docs/reference/json.md describes each field, and one that is unknown is None."""

    path: str
    usage: str | None
    ruleset: str | None
    benchmark: str | None
    batch_size: float | None
    unit: str | None
    status: Status
    bypassed: bool
    reason: str
    match: Match | None
    mean: float | None
    rcp_mean: float | None
    rcp_stdev: float | None
    min_mean: float | None
    margin_percent: float | None
    margin_evals: float | None
    eval_interval: float | None
    scaling_factor: float | None
    minutes: float | None
    score_minutes: float | None
    filed_factor: float | None
    filed_score_minutes: float | None
    time_to_train_all: float | None
    number_of_models: int | None
    provisional: bool
    required_runs: int | None
    method: Method
    pruned: bool
    rcp_batch_sizes: tuple[int, ...]
    rcp_source: RcpSource | None
    organisation: str | None
    system: str | None
    division: str | None
    weak_scaling: bool
    settings: dict[str, Any] = field(hash=False)
    shared_with: tuple[str, ...]
    runs: tuple[RunRecord, ...]
    findings: tuple[Finding, ...]
    leads: "tuple[Lead, ...]"
    explanation: "Explanation | None"
    not_compliant: tuple[str, ...] | None
    seeds_accepted: bool | None
    official_score_minutes: float | None
    energy_joules: float | None

    # Reports draw on these. They are not public.
    assessment: Assessment = field(repr=False, compare=False)
    evidence: "Evidence | None" = field(repr=False, compare=False)
    borrowing: "Borrowing | None" = field(default=None, repr=False, compare=False)

    def exit_code(self, strict: bool = False) -> int:
        """0 if all is well, 1 if the result is not acceptable, and 2 if it could not be checked."""
        return self.assessment.exit_code(strict)

    @property
    def accepted(self) -> bool:
        """Whether the RCP test lets it through, whatever its findings."""
        return self.assessment.lets_through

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
        description = self.experiment.package.description
        return None if description is None else dict(description)

    @property
    def runs_fingerprint(self) -> str | None:
        """A decision that names this holds only for as long as the runs stay the same."""
        return self.experiment.fingerprint.of_events if self.runs else None

    @property
    def donors(self) -> "tuple[Donor, ...] | None":
        """Whose hyperparameters would improve the score, best first. It is None unless that was asked."""
        return self.borrowing.donors if self.borrowing else None

    @property
    def seals(self) -> Seals:
        """What lets a later `--since` compare the settings that are not shown."""
        return seals_of(self.assessment.runs)

    @property
    def rules_source(self) -> str | None:
        """The release or the checkout whose compliance rules were applied."""
        return log.source if (log := self.experiment.compliance) else None

    @property
    def experiment(self) -> Experiment:
        return self.assessment.experiment

    @property
    def curve(self) -> Curve | None:
        return self.assessment.basis.curve if self.assessment.basis else None

    @property
    def limit(self) -> Limit | None:
        return self.assessment.basis.limit if self.assessment.basis and self.match else None


def result_of(assessment: Assessment, shared_with: Iterable[str] = (), evidence: "Evidence | None" = None) -> Result:
    experiment, verdict, basis = assessment.experiment, assessment.verdict, assessment.basis
    benchmark, trimmed = experiment.benchmark, verdict.trimmed if isinstance(verdict, Measured) else ()
    digests = experiment.fingerprint.digests
    return Result(
        path=experiment.path,
        usage=benchmark.usage if benchmark else None,
        ruleset=experiment.ruleset,
        benchmark=experiment.name,
        batch_size=basis.batch_size if basis else verdict.batch_size if isinstance(verdict, Unchecked) else None,
        unit=benchmark.unit if benchmark else None,
        status=verdict.status,
        bypassed=assessment.bypassed,
        reason=verdict.reason,
        filed_factor=experiment.filed_factor,
        provisional=verdict.status == "incomplete",
        required_runs=benchmark.runs if benchmark else None,
        method=assessment.options.method,
        pruned=assessment.options.prune,
        rcp_source=basis.curve.source if basis else None,
        organisation=experiment.package.organisation,
        system=experiment.package.system,
        division=experiment.division,
        weak_scaling=experiment.weak_scaling,
        settings=assessment.settings,
        shared_with=tuple(shared_with),
        runs=tuple(_run_record(run, run.file in trimmed, digests[run.file]) for run in assessment.runs),
        findings=assessment.findings,
        leads=evidence.leads if evidence else (),
        explanation=evidence.explanation if evidence else None,
        assessment=assessment,
        evidence=evidence,
        **_test_fields(assessment),
        **_score_fields(assessment),
    )


def _run_record(run: Run, trimmed: bool, digest: EventsDigest) -> RunRecord:
    figures = (run.converged, run.value, run.minutes, trimmed)
    return RunRecord(run.file, *figures, *run.identity, run.evals, run.final_eval, run.state, digest)


def _test_fields(assessment: Assessment) -> dict[str, Any]:
    """An invalid result is held against no limit."""
    verdict = assessment.verdict
    basis, measured = None if isinstance(verdict, Invalid) else verdict.basis, isinstance(verdict, Measured) and verdict
    limit, grid = (basis.limit, basis.grid) if basis else (None, None)
    return {
        "eval_interval": grid.step if grid else None,
        "match": limit.match if limit else "above" if basis else None,
        "rcp_mean": limit.mean if limit else None,
        "rcp_stdev": limit.stdev if limit else None,
        "min_mean": limit.min_mean if limit else None,
        "rcp_batch_sizes": tuple(point.batch_size for point in limit.points) if limit else (),
        "mean": measured.mean if measured else None,
        "scaling_factor": measured.scaling_factor if measured else None,
        "margin_percent": measured.margin_percent if measured else None,
        "margin_evals": measured.margin / grid.step if measured and measured.margin is not None and grid else None,
    }


def _score_fields(assessment: Assessment) -> dict[str, Any]:
    score, script = assessment.score, assessment.verification
    strong = score if score and score.models is None else None
    official = script.score if script else None
    return {
        "minutes": strong.minutes if strong else None,
        "score_minutes": assessment.score_minutes,
        "filed_score_minutes": strong.times(assessment.experiment.filed_factor) if strong else None,
        "time_to_train_all": score.minutes if score and not strong else None,
        "number_of_models": score.models if score else None,
        "not_compliant": script.not_compliant if script else None,
        "seeds_accepted": script.seeds_accepted if script else None,
        "official_score_minutes": official.times(official.filed) if official else None,
        "energy_joules": official.energy(official.filed) if official else None,
    }
