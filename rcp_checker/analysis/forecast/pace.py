"""What runs at one batch size are expected to do, going by the reference, and a run's pace against its peers."""

import math
import statistics
from typing import Literal, NamedTuple

from rcp_checker.analysis.forecast.reference_risk import expected_grid, fit_at, rcp_test
from rcp_checker.analysis.peers.loss import pace_by_loss
from rcp_checker.analysis.peers.traces import peer_curves, trace_of
from rcp_checker.mllog.run import Run
from rcp_checker.reference.curve import Curve, times_apart
from rcp_checker.reference.peers import Peers
from rcp_checker.stats.censored_forecast import FAULT_CHANCE, Population
from rcp_checker.stats.fit import ASSUMED_STDEV, Unfittable
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.progress import OTHER_SHAPE, Curves, PaceEstimate
from rcp_checker.stats.risk import RcpTest

Pace = Literal["ahead", "usual", "behind"]

EARLIEST = 0.2
"""Before this share of the peers' way, warm-up decides a curve."""
WIDEST = 0.25
"""Where the peers' own leads spread more than this, a lead tells nothing."""
STDEVS = 1.7
LEAST_LEAD = 0.05
BETWEEN_RESULTS = 0.02
"""Sound implementations end about this far from the reference."""
OTHER_BATCH_SIZE = 0.1
"""A curve bends differently at another batch size. Its pace errs by this much for each factor of e between the two."""


class Model(NamedTuple):
    """Runs at one batch size. Without faults and peers, they converge as the reference does."""

    curve: Curve
    batch_size: float
    grid: Grid
    test: RcpTest
    population: Population
    fault_chance: float = 0
    peers: Peers | None = None
    curves: Curves | None = None
    other_shape: float = 0
    """The stdev of the error that a pace has because the peers ran at another batch size."""

    @property
    def peers_centre(self) -> float:
        return self.curves.centre if self.curves else self.population.centre


def grid_at(curve: Curve, batch_size: float, interval: float | None = None, logged: Grid | None = None) -> Grid:
    """Where nothing tells when the evals are, they are taken to be frequent."""
    return expected_grid(curve, batch_size, interval, logged) or Grid(curve.typical_at(batch_size) / 100)


def rcp_test_at(curve: Curve, batch_size: float) -> RcpTest:
    """Above the largest RCP nothing passes, and no time is scaled."""
    limit = curve.limit_at(batch_size)
    return rcp_test(curve, limit) if limit else RcpTest(curve.benchmark.runs, curve.benchmark.trim, 0, math.inf)


def model_at(curve: Curve, batch_size: float, peers: Peers, grid: Grid) -> Model:
    """Runs of some other code than the reference's, whose paces are held against these peers."""
    near = peers.near(curve.benchmark, batch_size)
    apart = statistics.median(math.log(times_apart(peer.batch_size, batch_size)) for peer in near) if near else 0
    model = reference_model(curve, batch_size, grid, max(BETWEEN_RESULTS, curve.benchmark.spread_between_results))
    curves = peer_curves(curve, batch_size, near)
    return model._replace(fault_chance=FAULT_CHANCE, peers=peers, curves=curves, other_shape=OTHER_BATCH_SIZE * apart)


def reference_model(curve: Curve, batch_size: float, grid: Grid, between: float = 0) -> Model:
    """`between` is the stdev between results, beyond what is unknown about the reference."""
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
    between = math.hypot(between, max(within / math.sqrt(runs), 0.003), beyond / 2)
    population = Population(math.log(mean) + beyond - within**2 / 2, within, between)
    return Model(curve, batch_size, grid, rcp_test_at(curve, batch_size), population)


def is_stalled(estimate: PaceEstimate | None) -> bool:
    """It has come less than half as far as its peers by now."""
    return estimate is not None and estimate.lead > max(math.log(2), 4 * estimate.spread)


def estimate_pace(run: Run, model: Model) -> PaceEstimate | None:
    """The evals decide where a run ends, so the training loss counts only until they give a pace."""
    if model.peers is None:
        return None
    return _by_evals(run, model) or pace_by_loss(run, model.curve, model.batch_size, model.peers)


def _by_evals(run: Run, model: Model) -> PaceEstimate | None:
    """None where the peers' own curves tell too little, unless the run is so far behind that this does not matter."""
    trace = trace_of(run, model.curve.benchmark.eval_spec.targets[0])
    if model.curves is None or (estimate := model.curves.estimate_pace(trace)) is None:
        return None
    early = trace.positions[-1] < EARLIEST * math.exp(model.peers_centre + min(estimate.lead, 0))
    if (early or estimate.spread > WIDEST) and not is_stalled(estimate):
        return None
    return estimate._replace(spread=math.hypot(estimate.spread, OTHER_SHAPE, model.other_shape))


def pace_of(estimate: PaceEstimate, model: Model) -> Pace:
    """`ahead` is clearly ahead of the peers, and on course for an eval before the reference's mean."""
    margin = max(STDEVS * estimate.spread, LEAST_LEAD)
    if estimate.lead < -margin:
        value = model.grid.round_up(math.exp(model.peers_centre + estimate.lead))
        return "ahead" if value < (model.test.rcp_mean or math.inf) else "usual"
    return "behind" if estimate.lead > margin else "usual"
