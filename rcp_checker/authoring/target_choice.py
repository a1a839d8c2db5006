"""The points that the same logs would make for each of several targets."""

from collections.abc import Sequence
from dataclasses import dataclass

from rcp_checker.analysis.forecast.reference_risk import forecast
from rcp_checker.authoring.reference_runs import PointRuns, ReferenceLogs, misses, require_sound, too_few
from rcp_checker.authoring.reference_values import went_past
from rcp_checker.authoring.study import Study, grid_of, heading_of
from rcp_checker.base.outcome import DataFrame, dataframe_of, json_keys
from rcp_checker.base.structs import replace
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.reference.curve import RcpSource, build_curve
from rcp_checker.reference.records import Record


@json_keys(
    "batch_size target runs converged past_target mean stdev min_mean fail_probability",
    "fail_probability_averaged fail_probability_interval fail_probability_resampled",
)
@dataclass(frozen=True)
class TargetOutcome:
    """It has no figures unless every run met the target: those that did are the faster ones."""

    batch_size: int
    target: str
    runs: int
    converged: int
    past_target: int
    mean: float | None = None
    stdev: float | None = None
    min_mean: float | None = None
    fail_probability: float | None = None
    fail_probability_averaged: float | None = None
    fail_probability_interval: tuple[float, float] | None = None
    fail_probability_resampled: float | None = None


@json_keys("benchmark ruleset unit table_target reference_runs findings points")
@dataclass(frozen=True, kw_only=True)
class TargetChoice(Study):
    points: tuple[TargetOutcome, ...]

    def to_dataframe(self) -> DataFrame:
        """One row for each batch size and target."""
        return dataframe_of(self.points, TargetOutcome)


def compare_targets(logs: ReferenceLogs, specs: Sequence[EvalSpec]) -> TargetChoice:
    points, findings = [], []
    for spec in specs:
        groups = logs.groups(spec)
        require_sound(groups, list(too_few(groups, logs.benchmark, with_missed=True)))
        points += [_candidate(group, spec, logs) for group in groups if group.batch_size]
        findings += [replace(each, severity="warning") for group in groups for each in misses(group, spec, 3)]
        findings += [note for group in groups for note in group.notes if note.severity != "note"]
    return TargetChoice(**heading_of(logs, findings), points=tuple(sorted(points, key=lambda each: each.batch_size)))


def _candidate(group: PointRuns, spec: EvalSpec, logs: ReferenceLogs) -> TargetOutcome:
    """The point by itself, as no other need be for this target."""
    benchmark, size, converged = logs.benchmark, group.batch_size, len(group.runs)
    counts = TargetOutcome(size, spec.goal, converged + len(group.missed), converged, sum(map(went_past, group.runs)))
    if group.missed or min(group.values) <= 0:
        return counts
    record = Record("", benchmark.name, size, group.values, benchmark.runs_key, {})
    curve = build_curve(benchmark, str(logs.experiment.ruleset), [record], RcpSource("", "", shipped=False))
    expected = forecast(curve, size, grid_of(group, benchmark))
    return replace(
        counts,
        mean=expected.rcp_mean,
        stdev=curve.points[0].stdev,
        min_mean=expected.min_mean,
        fail_probability=expected.fail_probability,
        fail_probability_averaged=expected.fail_probability_averaged,
        fail_probability_interval=expected.fail_probability_interval,
        fail_probability_resampled=expected.fail_probability_resampled,
    )
