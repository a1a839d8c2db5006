"""One benchmark's curve as `rcp-tool show` presents it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.check.engine import assumed_ruleset, require_interval
from rcp_checker.check.inputs import Options
from rcp_checker.reference.catalog import Catalog, Round, shipped_name
from rcp_checker.reference.curve import Curve, Point, Source
from rcp_checker.reference.faults import record_errors
from rcp_checker.stats.official import Method

if TYPE_CHECKING:
    from rcp_checker.check.forecast import Forecast


@dataclass(frozen=True)
class Listing:
    source: str
    rulesets: tuple[Round, ...]
    custom: tuple[str, ...]
    """Benchmarks that --rcps supplies for any ruleset."""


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


@dataclass(frozen=True, kw_only=True)
class Overview:
    benchmark: str
    usage: str
    ruleset: str
    unit: str
    required_runs: int
    target: str
    method: Method
    rcp_source: Source
    points: tuple[PointView, ...]
    at: "tuple[Forecast, ...]"
    findings: tuple[Finding, ...]
    curve: Curve = field(repr=False)


def listing(catalog: Catalog, ruleset: str | None) -> Listing:
    wanted = catalog.parse_ruleset(ruleset)
    rounds = tuple(each for each in catalog.rounds() if wanted in (None, each.ruleset))
    return Listing(shipped_name(), rounds, tuple(sorted(name for name, held_for in catalog.custom if not held_for)))


def overview(name: str, catalog: Catalog, options: Options, batch_sizes: Sequence[int]) -> Overview:
    require_interval(options.eval_interval)
    ruleset, assumed = catalog.ruleset_for(catalog.benchmark(name).name, options.ruleset)
    curve = catalog.curve(name, ruleset, options.method, options.prune)
    if catalog.custom and curve.source.shipped:
        raise UsageError(f"--rcps holds no RCPs for {name} in {ruleset}.")
    benchmark = curve.benchmark
    errors = [error for point in curve.points for error in record_errors(point.record, benchmark)]
    findings = [Finding("faulty-rcp", "warning", f"Lint error {error.code}. {error.message}") for error in errors]
    return Overview(
        benchmark=name,
        usage=benchmark.usage,
        ruleset=ruleset,
        unit=benchmark.unit,
        required_runs=benchmark.runs,
        target=benchmark.reading.goal,
        method=curve.method,
        rcp_source=curve.source,
        points=tuple(_view(point, curve) for point in curve.points),
        at=tuple(_forecast(curve, size, options.eval_interval) for size in batch_sizes),
        findings=(*findings, *([assumed_ruleset(ruleset)] if assumed else [])),
        curve=curve,
    )


def _view(point: Point, curve: Curve) -> PointView:
    record, limit = point.record, curve.limit_of(point).min_mean
    pruning = (bool(point.pruned_by), point.pruned_by)
    return PointView(
        record.name, point.batch_size, record.runs, point.mean, point.stdev, limit, *pruning, record.hyperparameters
    )


def _forecast(curve: Curve, batch_size: int, eval_interval: float | None) -> "Forecast":
    from rcp_checker.check.forecast import expected_grid, forecast  # scipy.stats takes a second to import.

    return forecast(curve, batch_size, expected_grid(curve, batch_size, eval_interval))
