"""The statistics around a verdict, and the outlook of an unfinished result. None of it changes the verdict."""

import math
from dataclasses import replace

import numpy as np

from rcp_checker.analysis.forecast import expected_grid, fit_at, forecast, rcp_test
from rcp_checker.judging.evidence import EvalShares, Explanation, Outlook
from rcp_checker.judging.result import Result
from rcp_checker.reference.curve import Limit
from rcp_checker.stats import official
from rcp_checker.stats.fit import Fit, Unfittable, eval_shares
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.risk import TAILS, Test, completed_means, needed_value, remaining_runs, runs_needed_at
from rcp_checker.stats.sampling import Floats, failing, generator
from rcp_checker.stats.speedup import permutation_p, speedup_interval


def explain(result: Result, eval_interval: float | None) -> Explanation | None:
    """None for a result that has no limit to be measured against."""
    curve, limit = result.curve, result.limit
    if curve is None or limit is None or result.batch_size is None:
        return None
    grid = expected_grid(curve, result.batch_size, eval_interval, result.grid)
    reference, test = forecast(curve, result.batch_size, grid), rcp_test(curve, limit)
    outlook = _outlook(result, reference.fit, grid, test) if result.status == "incomplete" else None
    explanation = Explanation(reference=reference, outlook=outlook)
    values = [run.value for run in result.runs]
    if len(values) <= 2 * test.trim or not result.mean:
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


def _outlook(result: Result, fit: Fit | None, grid: Grid | None, test: Test) -> Outlook:
    done = [run.value for run in result.runs]
    needed = needed_value(done, test)
    possible = math.isfinite(needed)
    decided = None if possible and needed else float(possible)
    needed_eval = grid.round_up(needed) if grid and decided is None else None
    outlook = Outlook(
        remaining_runs=test.runs - len(done),
        can_pass=possible,
        needed_value=needed if possible else None,
        needed_eval=needed_eval,
        runs_at_needed_eval=runs_needed_at(needed_eval, done, grid, test) if grid and needed_eval else None,
        pass_probability=decided,
        pass_probability_as_reference=decided,
    )
    if fit is None or grid is None or not possible:
        return outlook
    own, as_reference = (remaining_runs(done, fit, grid, test, like_done) for like_done in (True, False))

    def chance(remaining: Floats) -> float:
        return float(1 - failing(completed_means(done, remaining, test.trim), test.limit).mean())

    outlook = replace(outlook, pass_probability=chance(own), pass_probability_as_reference=chance(as_reference))
    return _with_score(outlook, result, own, test)


def _with_score(outlook: Outlook, result: Result, remaining: Floats, test: Test) -> Outlook:
    """The remaining runs each train at the pace of one of those so far."""
    paces = [run.minutes / run.value for run in result.runs if run.converged and run.minutes and run.value]
    if result.minutes is None or not paces:
        return outlook
    minutes = [run.minutes or 0 if run.converged else math.inf for run in result.runs]
    times = completed_means(minutes, remaining * generator().choice(paces, remaining.shape), test.trim)
    scores = times * test.factors(completed_means([run.value for run in result.runs], remaining, test.trim))
    low, high = np.quantile(scores, TAILS)
    return replace(outlook, expected_score_minutes=float(scores.mean()), score_interval=(float(low), float(high)))


def expected_shares(result: Result, eval_interval: float | None) -> EvalShares | None:
    if result.curve is None or result.batch_size is None:
        return None
    grid = expected_grid(result.curve, result.batch_size, eval_interval, result.grid)
    try:
        fit = fit_at(result.curve, result.batch_size)
    except Unfittable:
        return None
    return EvalShares(fit, *eval_shares(fit, grid)) if grid else None
