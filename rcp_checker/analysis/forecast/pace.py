"""What runs at one batch size are expected to do, from the peers or the reference, and a run's pace against that."""

import math
import statistics
from dataclasses import replace
from typing import Literal, NamedTuple

from rcp_checker.analysis.forecast.reference_risk import expected_grid, fit_at, rcp_test
from rcp_checker.analysis.peers.traces import peer_curves
from rcp_checker.reference.curve import Curve, times_apart
from rcp_checker.reference.peers import Peer
from rcp_checker.stats import censored_forecast
from rcp_checker.stats.fit import ASSUMED_STDEV, Unfittable
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.official import passing_floor
from rcp_checker.stats.progress import Curves, PaceEstimate, Population
from rcp_checker.stats.risk import RcpTest

Pace = Literal["ahead", "usual", "behind"]

EARLIEST = 0.2
"""Before this share of the peers' way, warm-up decides a curve."""
WIDEST = 0.25
"""Where the peers' own leads spread more than this, a lead tells nothing."""
STDEVS = 1.7
LEAST_LEAD = 0.08
OTHER_SETTINGS = 0.06
"""Runs with settings that no peer has may end this much further from the peers, and from where their curves point."""
OTHER_BATCH_SIZE = 0.1
"""A curve bends differently at another batch size. Its pace errs by this much for each factor of e between the two."""


class Model(NamedTuple):
    population: Population
    curves: Curves | None
    """None where the population is the reference's, for want of peers."""
    fault_chance: float = censored_forecast.FAULT_CHANCE
    other_shape: float = 0
    """The stdev of an error that the paces of all runs share, because their curves bend unlike the peers'."""


def grid_at(curve: Curve, batch_size: float, interval: float | None = None, logged: Grid | None = None) -> Grid:
    """Where nothing tells when the evals are, they are taken to be frequent."""
    return expected_grid(curve, batch_size, interval, logged) or Grid(curve.typical_at(batch_size) / 100)


def rcp_test_at(curve: Curve, batch_size: float) -> RcpTest:
    """Above the largest RCP nothing passes, and no time is scaled."""
    limit = curve.limit_at(batch_size)
    return rcp_test(curve, limit) if limit else RcpTest(curve.benchmark.runs, curve.benchmark.trim, 0, math.inf)


def model_at(curve: Curve, batch_size: float, near: tuple[Peer, ...], grid: Grid, unusual: bool = False) -> Model:
    """`near` are the peers to go by. `unusual` says that the runs have a setting that none of them has."""
    curves = peer_curves(curve, batch_size, near)
    population = curves.population if curves else reference_population(curve, batch_size, grid)
    between = math.hypot(max(population.between, curve.benchmark.spread_between_results), OTHER_SETTINGS * unusual)
    apart = statistics.median(math.log(times_apart(peer.batch_size, batch_size)) for peer in near) if near else 0
    other_shape = math.hypot(OTHER_BATCH_SIZE * apart, OTHER_SETTINGS * unusual)
    return Model(replace(population, between=between), curves, other_shape=other_shape)


def reference_population(curve: Curve, batch_size: float, grid: Grid) -> Population:
    last = curve.points[-1]
    measured = min(batch_size, last.batch_size)
    try:
        fit = fit_at(curve, measured)
        mean, stdev, runs = fit.mean, fit.stdev, fit.runs
    except Unfittable:
        typical = curve.typical_at(measured)
        mean, stdev, runs = max(typical - grid.step / 2, typical / 2), ASSUMED_STDEV * grid.step, len(last.record.runs)
    within = math.sqrt(math.log1p((stdev / mean) ** 2))
    beyond = math.log(curve.typical_at(batch_size) / curve.typical_at(measured))
    unknown = math.hypot(max(within / math.sqrt(runs), 0.003), beyond / 2)
    return Population(math.log(mean) + beyond - within**2 / 2, within, unknown)


def is_stalled(estimate: PaceEstimate | None) -> bool:
    """It has come less than half as far as its peers by now."""
    return estimate is not None and estimate.lead > max(math.log(2), 4 * estimate.spread)


def pace_of(
    estimate: PaceEstimate | None, position: float, model: Model, grid: Grid, limit: float | None
) -> Pace | None:
    """`ahead` is clearly ahead of the peers, and on course for a value below the limit."""
    if estimate is None or estimate.spread > WIDEST:
        return None
    if position < EARLIEST * math.exp(min(model.population.centre, estimate.crossing)):
        return None
    margin = max(STDEVS * estimate.spread, LEAST_LEAD + model.other_shape / 2)
    if estimate.lead < -margin:
        on_course_for = grid.round_up(math.exp(model.population.centre + estimate.lead))
        return "ahead" if not limit or on_course_for < passing_floor(limit) else "usual"
    return "behind" if estimate.lead > margin else "usual"
