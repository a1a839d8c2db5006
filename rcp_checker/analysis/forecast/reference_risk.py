"""What awaits an implementation that converges like the reference, at any batch size."""

import math

from rcp_checker.base.structs import replace
from rcp_checker.base.words import figure
from rcp_checker.judging.evidence import Forecast
from rcp_checker.reference.curve import Curve, Limit, Point, neighbours
from rcp_checker.reference.faults import record_errors
from rcp_checker.stats.fit import Fit, Unfittable, between, fit_runs
from rcp_checker.stats.grid import Grid, grid_of_values
from rcp_checker.stats.official import passing_floor
from rcp_checker.stats.risk import FIT_DRAWS, RcpTest, risk_of
from rcp_checker.stats.sampling import resampled_failure


def forecast(curve: Curve, batch_size: float, grid: Grid | None) -> Forecast:
    """`grid` is where the submitter's evals will be."""
    limit, schedule = curve.limit_at(batch_size), curve.benchmark.evals_at(batch_size)
    if limit is None:
        note = f"The largest RCP is at batch size {curve.points[-1].batch_size:,}. Ask for one here before the runs."
        return Forecast(batch_size=batch_size, schedule=schedule, notes=(note,))
    test, own = rcp_test(curve, limit), curve.point_at(batch_size)
    resampled = resampled_failure(own.record.runs, test.runs, test.trim, test.limit, FIT_DRAWS) if own else None
    known = Forecast(
        batch_size=batch_size,
        schedule=schedule,
        match=limit.match,
        rcp_batch_sizes=tuple(point.batch_size for point in limit.points),
        rcp_mean=limit.mean,
        min_mean=limit.min_mean,
        eval_interval=grid.step if grid else None,
        first_passing_eval=grid.round_up(passing_floor(limit.min_mean)) if grid else None,
        fail_probability_resampled=resampled,
        notes=tuple(_caveats(curve, batch_size, limit)),
    )
    try:
        return _with_risk(known, fit_at(curve, batch_size), grid, test)
    except Unfittable as error:
        return replace(known, notes=(*known.notes, f"The reference cannot be fitted: {error}."))


def rcp_test(curve: Curve, limit: Limit) -> RcpTest:
    return RcpTest(curve.benchmark.runs, curve.benchmark.trim, limit.mean, limit.min_mean)


def _with_risk(known: Forecast, fit: Fit, grid: Grid | None, test: RcpTest) -> Forecast:
    risk = risk_of(fit, grid or Grid(fit.step), test)
    assumed = "The reference's runs fall on just two evals, so their stdev is assumed: a quarter of an interval."
    return replace(
        known,
        fit=fit,
        expected_mean=risk.expected_mean,
        expected_scaling_factor=risk.expected_scaling_factor,
        fail_probability=risk.fail_averaged,
        fail_probability_interval=risk.fail_interval,
        fail_probability_averaged=risk.fail_averaged,
        notes=(*known.notes, assumed) if fit.stdev_assumed else known.notes,
    )


def _caveats(curve: Curve, batch_size: float, limit: Limit) -> list[str]:
    notes = [
        f"The RCP at {point.batch_size:,} has the lint error {error.code}, which distorts these figures."
        for point in curve.points
        if point in limit.points or point in _measured_near(curve, batch_size)
        for error in record_errors(point.record, curve.benchmark)
    ]
    if (own := curve.point_at(batch_size)) and own.pruned_by:
        notes.append(f"The RCP at {own.batch_size:,} is pruned: its runs give the risk, and other points the limit.")
    if batch_size < (smallest := curve.points[0].batch_size):
        notes.append(
            f"The reference has no runs below batch size {smallest:,}, so these figures assume that it converges as it "
            "does there. Smaller batches tend to converge sooner, which raises the risk."
        )
    notes += filter(None, [curve.first_eval_fails(batch_size)])
    if limit.match == "below":
        notes.append(f"A mean below {figure(limit.min_mean)} gives missing-rcp here, and not fail.")
    return notes


def _measured_near(curve: Curve, batch_size: float) -> list[Point]:
    """Pruning bears on the limit alone. A pruned point is still how the reference behaves."""
    low, high = neighbours(curve.points, batch_size)
    return [point for point in (low, None if high is low else high) if point]


def fit_at(curve: Curve, batch_size: float) -> Fit:
    """Below the smallest batch size, that one's fit, as its limit applies too. Raises Unfittable."""
    if batch_size > curve.points[-1].batch_size:
        raise Unfittable("it has no runs at so large a batch size")
    ends = [(point.batch_size, _fit_point(point)) for point in _measured_near(curve, batch_size)]
    return ends[0][1] if len(ends) == 1 else between(batch_size, ends)


def _fit_point(point: Point) -> Fit:
    grid = grid_of_values(point.record.runs)
    try:
        return fit_runs(point.record.runs, grid.step if grid else None)
    except Unfittable as error:
        raise Unfittable(f"at batch size {point.batch_size:,}, {error}") from error


def expected_grid(curve: Curve, batch_size: float, interval: float | None, logged: Grid | None = None) -> Grid | None:
    """The submitter's evals: as stated, else as logged, else as the rules say, else like those of the nearest RCP."""
    if interval is not None:
        return logged if logged and math.isclose(logged.step, interval) else Grid(interval)
    if logged:
        return logged
    if rule := curve.benchmark.evals_at(batch_size):
        return rule.grid
    for point in curve.by_nearness(batch_size):
        if grid := grid_of_values(point.record.runs):
            after_whole_batches = curve.benchmark.unit == "samples" and grid.step % point.batch_size == 0
            if after_whole_batches and grid.step % batch_size:
                return Grid(math.ceil(grid.step / batch_size) * batch_size)
            return grid
    return None
