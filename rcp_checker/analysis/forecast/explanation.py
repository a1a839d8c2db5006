"""The statistics around a verdict, and the outlook of an unfinished result. None of it changes the verdict."""

import math
from collections.abc import Sequence

from rcp_checker.analysis.forecast.pace import grid_at, reference_model
from rcp_checker.analysis.forecast.reference_risk import expected_grid, fit_at, forecast, rcp_test
from rcp_checker.analysis.forecast.set_forecast import forecast_set
from rcp_checker.analysis.forecast.simulation import simulate
from rcp_checker.analysis.peers.band import against_peers
from rcp_checker.analysis.peers.leads import leads_of
from rcp_checker.analysis.peers.loss import losses_of
from rcp_checker.analysis.peers.settings_beside import settings_beside
from rcp_checker.base.structs import replace
from rcp_checker.judging.assessment import Assessment, Case
from rcp_checker.judging.evidence import EvalShares, Explanation, Outlook
from rcp_checker.judging.verdict import Basis, Invalid, Measured, Tested
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Limit
from rcp_checker.reference.peers import Peers
from rcp_checker.stats import official
from rcp_checker.stats.fit import Unfittable, eval_shares
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.risk import RcpTest, needed_value, runs_needed_at
from rcp_checker.stats.speedup import permutation_p, speedup_interval

NO_SHIFT = 1e-4
"""As the stdev between results, this makes the runs converge just as the reference does. It cannot be 0."""


def explain(case: Assessment, eval_interval: float | None, peers: Peers, with_loss: bool) -> Explanation | None:
    """There is no explanation for a result that is not measured against a limit."""
    verdict, basis, runs = case.verdict, case.basis, case.runs
    if basis is None or (limit := basis.limit) is None or isinstance(verdict, Invalid):
        return None
    grid = expected_grid(basis.curve, basis.batch_size, eval_interval, basis.grid)
    test = rcp_test(basis.curve, limit)
    explanation = Explanation(
        reference=forecast(basis.curve, basis.batch_size, grid),
        outlook=None if isinstance(verdict, Tested) else _outlook(case, basis, eval_interval, peers),
        unusual_settings=leads_of(case, peers),
        peers=against_peers(runs, basis, peers),
        loss=losses_of(case, peers) if with_loss else None,
        loss_was_read=with_loss,
        settings=tuple(settings_beside(case, basis.curve.benchmark, limit.points, peers)),
    )
    values = [run.value for run in runs]
    if not (isinstance(verdict, Measured) and verdict.mean) or len(values) <= 2 * test.trim or case.experiment.live:
        return explanation
    reference_runs = _reference_runs(limit)
    speedup = limit.mean / verdict.mean
    p_value = official.p_value(verdict.mean, limit.mean, limit.stdev, limit.count, test.runs)
    return replace(
        explanation,
        p_value=p_value if isinstance(verdict, Tested) else None,
        speedup=speedup,
        speedup_interval=None if case.in_other_unit else speedup_interval(speedup, values, reference_runs, test.trim),
        permutation_p_value=permutation_p(values, reference_runs, test.trim),
        normalised_score_minutes=case.score.times(speedup) if case.score and not case.in_other_unit else None,
        notes=tuple(_notes(limit)),
    )


def _reference_runs(limit: Limit) -> list[float]:
    """Between two points, the runs of both, each set scaled to the interpolated mean."""
    return [run * (limit.mean / point.mean) for point in limit.points for run in point.record.runs]


def _notes(limit: Limit) -> list[str]:
    notes = []
    if limit.match == "interpolated":
        notes.append("The reference's runs are those of the RCPs on both sides, scaled to this batch size.")
    if not limit.stdev:
        notes.append("The reference has no spread, so the t-test has no p-value.")
    if limit.min_mean < limit.without_allowance:
        notes.append("A p-value takes no account of the allowance.")
    return notes


def _outlook(case: Case, basis: Basis, interval: float | None, peers: Peers) -> Outlook:
    curve, batch_size = basis.curve, basis.batch_size
    runs = sorted(case.runs, key=lambda run: run.start_order)
    model = reference_model(curve, batch_size, grid_at(curve, batch_size, interval, basis.grid))
    known = expected_grid(curve, batch_size, interval, basis.grid)
    outlook = _needed(runs, known, replace(model.test, runs=max(model.test.runs, len(runs))))
    if not outlook.can_pass:
        return outlook
    own = forecast_set(case, basis, peers, interval=interval)
    exactly = model._replace(population=replace(model.population, between=NO_SHIFT))
    return replace(
        outlook,
        pass_probability=own.chance_to_pass,
        pass_probability_as_reference=simulate(runs, exactly).ending.chance_to_pass,
        chance_basis=own.chance_basis,
        expected_score_minutes=own.score_minutes,
        score_interval=own.score_interval,
    )


def _needed(runs: Sequence[Run], grid: Grid | None, test: RcpTest) -> Outlook:
    done = [run.value for run in runs if not run.live]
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


def expected_shares(basis: Basis, eval_interval: float | None) -> EvalShares | None:
    grid = expected_grid(basis.curve, basis.batch_size, eval_interval, basis.grid)
    try:
        fit = fit_at(basis.curve, basis.batch_size)
    except Unfittable:
        return None
    return EvalShares(fit, *eval_shares(fit, grid)) if grid else None
