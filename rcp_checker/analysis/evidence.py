"""The statistics around a verdict, and the outlook of an unfinished result. None of it changes the verdict."""

import math
from dataclasses import replace

from rcp_checker.analysis.band import against_peers
from rcp_checker.analysis.forecast import expected_grid, fit_at, forecast, rcp_test
from rcp_checker.analysis.leads import unusual_settings
from rcp_checker.analysis.prospects import Model, grid_at, model_at, rcp_test_at, reference_population
from rcp_checker.analysis.simulation import simulate
from rcp_checker.judging.evidence import EvalShares, Explanation, Outlook
from rcp_checker.judging.result import Result
from rcp_checker.reference.curve import Curve, Limit
from rcp_checker.reference.peers import Peers
from rcp_checker.stats import official
from rcp_checker.stats.fit import Unfittable, eval_shares
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.risk import Test, needed_value, runs_needed_at
from rcp_checker.stats.speedup import permutation_p, speedup_interval


def explain(result: Result, eval_interval: float | None, peers: Peers) -> Explanation | None:
    """None for a result that has no limit to be measured against."""
    curve, limit = result.curve, result.limit
    if curve is None or limit is None or result.batch_size is None:
        return None
    grid = expected_grid(curve, result.batch_size, eval_interval, result.grid)
    reference, test = forecast(curve, result.batch_size, grid), rcp_test(curve, limit)
    explanation = Explanation(
        reference=reference,
        outlook=_outlook(result, curve, result.batch_size, eval_interval, peers)
        if result.status == "incomplete"
        else None,
        unusual_settings=unusual_settings(result.settings, curve, result.batch_size, peers),
        peers=against_peers(result, peers),
    )
    values = [run.value for run in result.runs]
    if len(values) <= 2 * test.trim or not result.mean or any(run.live for run in result.runs):
        return explanation
    reference_runs = _reference_runs(limit)
    speedup = limit.mean / result.mean
    p_value = official.p_value(result.mean, limit.mean, limit.stdev, limit.count, test.runs)
    return replace(
        explanation,
        p_value=None if result.provisional else p_value,
        speedup=speedup,
        speedup_interval=speedup_interval(speedup, values, reference_runs, test.trim),
        permutation_p_value=permutation_p(values, reference_runs, test.trim),
        notes=tuple(_notes(limit)),
    )


def _reference_runs(limit: Limit) -> list[float]:
    """Between two points, the runs of both, each set scaled to the interpolated mean."""
    return [run * (limit.mean / point.mean) for point in limit.points for run in point.record.runs]


def _notes(limit: Limit) -> list[str]:
    notes = []
    if limit.match == "interpolated":
        notes.append("The interval and the permutation test use both neighbours' runs, scaled to this batch size.")
    if not limit.stdev:
        notes.append("The reference has no spread, so the t-test has no p-value.")
    if limit.min_mean < limit.without_allowance:
        notes.append("The p-values take no account of the allowance.")
    return notes


def _outlook(result: Result, curve: Curve, batch_size: float, interval: float | None, peers: Peers) -> Outlook:
    grid, test = grid_at(curve, batch_size, interval, result.grid), rcp_test_at(curve, batch_size)
    known = expected_grid(curve, batch_size, interval, result.grid)
    outlook = _needed(result, known, replace(test, runs=max(test.runs, len(result.runs))))
    if not outlook.can_pass:
        return outlook
    runs = sorted(result.runs, key=lambda run: run.start_order)
    reference = Model(replace(reference_population(curve, batch_size, grid), between=1e-4), None, fault_chance=0)
    own, as_reference = (
        simulate(runs, curve.benchmark, model, grid, test).ending
        for model in (model_at(curve, batch_size, peers, grid), reference)
    )
    return replace(
        outlook,
        pass_probability=own.chance_to_pass,
        pass_probability_as_reference=as_reference.chance_to_pass,
        expected_score_minutes=own.score_minutes,
        score_interval=own.score_interval,
    )


def _needed(result: Result, grid: Grid | None, test: Test) -> Outlook:
    done = [run.value for run in result.runs if not run.live]
    needed = needed_value(done, test)
    possible = math.isfinite(needed)
    needed_eval = grid.round_up(needed) if grid and possible and needed else None
    return Outlook(
        remaining_runs=test.runs - len(done),
        can_pass=possible,
        needed_value=needed if possible else None,
        needed_eval=needed_eval,
        runs_at_needed_eval=runs_needed_at(needed_eval, done, grid, test) if grid and needed_eval else None,
        pass_probability=None if possible else 0.0,
        pass_probability_as_reference=None if possible else 0.0,
    )


def expected_shares(result: Result, eval_interval: float | None) -> EvalShares | None:
    if result.curve is None or result.batch_size is None:
        return None
    grid = expected_grid(result.curve, result.batch_size, eval_interval, result.grid)
    try:
        fit = fit_at(result.curve, result.batch_size)
    except Unfittable:
        return None
    return EvalShares(fit, *eval_shares(fit, grid)) if grid else None
