"""`rcp-tool show`."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

from rcp_checker.authoring.coverage import Coverage, coverage_of, left_out
from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.outcome import DataFrame, Outcome, dataframe, dataframe_of, json_keys
from rcp_checker.commands import options
from rcp_checker.commands.options import Option, as_batch_sizes, require_interval
from rcp_checker.commands.session import Session
from rcp_checker.commands.submitted import submitted
from rcp_checker.reference.catalog import Round, shipped_name
from rcp_checker.reference.curve import Curve, Point, RcpSource
from rcp_checker.reference.faults import record_errors
from rcp_checker.reference.rulesets import assumed_ruleset, facts_of
from rcp_checker.reference.targets import target_faults
from rcp_checker.stats.official import Method

if TYPE_CHECKING:
    from rcp_checker.judging.evidence import Forecast

NEEDS_BENCHMARK = "--batch-size, --eval-interval, --results and --plot need a BENCHMARK. `rcp-tool show` lists them."


@json_keys("source rulesets custom")
@dataclass(frozen=True)
class Listing(Outcome):
    source: str
    rulesets: tuple[Round, ...]
    custom: tuple[str, ...]
    """Benchmarks that --rcps supplies for any ruleset."""

    def to_dataframe(self) -> DataFrame:
        """One row for each ruleset and benchmark."""
        rows = (vars(each) | {"benchmark": name} for each in self.rulesets for name in each.benchmarks)
        return dataframe(rows, ("usage", "ruleset", "benchmark"))


@json_keys("name batch_size runs mean stdev min_mean pruned pruned_by hyperparameters")
@dataclass(frozen=True)
class PointView:
    name: str
    batch_size: int
    runs: tuple[float, ...]
    mean: float
    stdev: float
    min_mean: float
    """The limit that this point sets, or would set if it were not pruned."""
    pruned: bool
    pruned_by: tuple[int, ...]
    hyperparameters: dict[str, Any]


@json_keys("benchmark usage ruleset unit required_runs target method rcp_source points at notes findings coverage")
@dataclass(frozen=True, kw_only=True)
class Overview(Outcome):
    benchmark: str
    usage: str
    ruleset: str
    unit: str
    required_runs: int
    target: str
    method: Method
    rcp_source: RcpSource
    points: tuple[PointView, ...]
    at: "tuple[Forecast, ...]"
    notes: tuple[str, ...]
    findings: tuple[Finding, ...]
    curve: Curve = field(repr=False)
    coverage: Coverage | None = None
    """How the RCPs served the results that were given, if any were."""

    def to_dataframe(self) -> DataFrame:
        """One row for each point."""
        return dataframe_of(self.points, PointView)


def show(
    benchmark: Annotated[
        str | None, Option("BENCHMARK", "Leave it out to list the benchmarks of each ruleset.")
    ] = None,
    *,
    batch_size: Annotated[
        int | Iterable[int] | None,
        Option("--batch-size B", "Show the limit and the risk at this batch size.", parse=int, repeats=True),
    ] = None,
    results: Annotated[
        PathLike | None,
        Option("--results ROUND", "Show how the RCPs served this round, and which point to measure next."),
    ] = None,
    ruleset: options.Ruleset = None,
    method: options.MethodName = "official",
    rcps: options.Rcps = None,
    benchmarks: options.Benchmarks = None,
    prune: options.Prune = True,
    bert_train_samples: options.TrainSamples = False,
    eval_interval: options.EvalInterval = None,
    jobs: int = 1,
) -> Overview | Listing:
    """Show a benchmark's RCPs, the risk at each `batch_size`, and how the RCPs served the round at `results`.

    Without a benchmark, the outcome lists the rulesets and their benchmarks.
    """
    require_interval(eval_interval)
    session = Session.of(locals(), any_round=benchmark is not None)
    catalog, sizes = session.catalog, as_batch_sizes(batch_size)
    if benchmark is not None:
        if results is None:
            return _overview(*session.curve(benchmark), None, sizes, eval_interval)
        return _overview(*_with_results(session, benchmark, os.fspath(results)), sizes, eval_interval)
    if sizes or eval_interval is not None or results is not None:
        raise UsageError(NEEDS_BENCHMARK)
    rounds = tuple(each for each in catalog.rounds() if session.reading.ruleset in (None, each.ruleset))
    return Listing(shipped_name(), rounds, tuple(sorted(name for name, held_for in catalog.custom if not held_for)))


def _with_results(session: Session, benchmark: str, tree: str) -> tuple[Curve, list[Finding], Coverage]:
    found = submitted(session, tree, session.catalog.benchmark(benchmark).name)
    curve, _ = session.under(found.ruleset).curve(benchmark)
    assessments = list(map(session.judge, found.experiments))
    assumed = [assumed_ruleset(found.ruleset)] if found.ruleset_assumed else []
    coverage = coverage_of(curve, tree, assessments, facts_of(found.ruleset).scales_scores)
    return curve, [*found.findings, *left_out(assessments), *assumed], coverage


def _overview(
    curve: Curve,
    notes: Sequence[Finding],
    coverage: Coverage | None,
    batch_sizes: Sequence[int],
    eval_interval: float | None,
) -> Overview:
    benchmark = curve.benchmark
    errors = [error for point in curve.points for error in record_errors(point.record, benchmark)]
    findings = [
        Finding.of("faulty-rcp", f"A point has the lint error {error.code}. {error.message}") for error in errors
    ]
    findings += [fault for point in curve.points for fault in target_faults(point.record, benchmark)]
    return Overview(
        benchmark=benchmark.name,
        usage=benchmark.usage,
        ruleset=curve.ruleset,
        unit=benchmark.unit,
        required_runs=benchmark.runs,
        target=benchmark.eval_spec.goal,
        method=curve.method,
        rcp_source=curve.source,
        points=tuple(_view(point, curve) for point in curve.points),
        at=tuple(_forecast(curve, size, eval_interval) for size in batch_sizes),
        notes=tuple(
            filter(
                None, (curve.first_eval_fails(p.batch_size) for p in curve.points if p.batch_size not in batch_sizes)
            )
        ),
        findings=(*findings, *notes),
        curve=curve,
        coverage=coverage,
    )


def _view(point: Point, curve: Curve) -> PointView:
    record, limit = point.record, curve.limit_of(point).min_mean
    pruning = (bool(point.pruned_by), point.pruned_by)
    return PointView(
        record.name, point.batch_size, record.runs, point.mean, point.stdev, limit, *pruning, record.hyperparameters
    )


def _forecast(curve: Curve, batch_size: int, eval_interval: float | None) -> "Forecast":
    from rcp_checker.analysis.forecast.reference_risk import (  # scipy.stats takes a second to import.
        expected_grid,
        forecast,
    )

    return forecast(curve, batch_size, expected_grid(curve, batch_size, eval_interval))
