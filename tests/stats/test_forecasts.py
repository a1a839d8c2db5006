"""Forecasts and intervals where they have a closed form."""

import math

import numpy as np
import pytest
from scipy import stats

from rcp_checker.mllog.eval_spec import Target
from rcp_checker.stats.censored_forecast import FAULT_CHANCE, Done, Open, Population, crossings
from rcp_checker.stats.change import difference_interval, first_run_offset, summarise
from rcp_checker.stats.grid import Grid
from rcp_checker.stats.progress import Curves, PaceEstimate, Trace
from rcp_checker.stats.risk import RcpTest, runs_needed_at
from rcp_checker.stats.sampling import interval_of_evals
from rcp_checker.stats.speedup import speedup_interval

CENTRE = math.log(100)


def test_a_run_that_is_still_going_ends_as_a_truncated_normal():
    drawn = np.log(crossings(Population(CENTRE, 0.1, 1e-4), [], [Open(105)], 0)[:, 0])
    truth = stats.truncnorm(math.log(1.05) / 0.1, np.inf, CENTRE, 0.1)
    assert drawn.min() > math.log(105) and drawn.mean() == pytest.approx(truth.mean(), abs=0.006)


def test_a_run_not_yet_started_has_the_spread_within_and_between_results():
    drawn = np.log(crossings(Population(CENTRE, 0.04, 0.03), [], [Open()] * 2, 0))
    assert (drawn.mean(), drawn[:, 0].std()) == pytest.approx((CENTRE, 0.05), abs=0.002)


def test_finished_runs_and_slow_open_ones_move_those_to_come():
    def expected(done, runs, fault_chance=0):
        drawn = crossings(Population(CENTRE, 0.04, 0.04), done, [Open(), *runs], fault_chance)
        return math.exp(np.log(drawn[:, 0]).mean())

    assert expected([Done(95.5, 96.5)] * 3, []) == pytest.approx(
        97, abs=0.3
    )  # Three runs weigh three times as much as the prior.
    assert expected([], [Open(108)] * 5) > 106
    assert expected([Done(74.5, 75.5)] * 3, [], FAULT_CHANCE) == pytest.approx(75, abs=1.5)


def test_one_odd_run_among_usual_ones_does_not_move_the_rest():
    done = [Done(99, 101)] * 3 + [Done(49, 51)]
    assert np.median(crossings(Population(CENTRE, 0.03, 0.02), done, [Open()], FAULT_CHANCE)) == pytest.approx(
        100, abs=1
    )


def test_a_pace_counts_before_the_first_eval_as_far_as_it_is_sharp():
    def median(spread):
        runs = [Open(0, PaceEstimate(math.log(0.9), spread))] * 3
        return np.median(crossings(Population(CENTRE, 0.02, 0.02), [], runs, FAULT_CHANCE))

    assert median(0.01) == pytest.approx(90, abs=0.5) and median(0.5) > 98


def power_law(crossing, until=None):
    positions = range(10, (until or math.ceil(crossing / 10) * 10) + 1, 10)
    return Trace(tuple(positions), tuple(math.sqrt(crossing / position) - 1 for position in positions))


@pytest.mark.parametrize("crossing", [150, 201, 270])
def test_a_curve_of_the_peers_shape_is_read_rightly(crossing):
    curves = Curves([[power_law(195 + 4 * run + result) for run in range(4)] for result in range(3)])
    sign = curves.estimate_pace(power_law(crossing, until=100))
    assert sign.lead == pytest.approx(math.log(crossing / 202), abs=0.01)
    assert sign.slope == pytest.approx(1, abs=0.05) and sign.spread == pytest.approx(0.028, abs=0.005)
    assert math.exp(curves.centre) == pytest.approx(202, abs=0.3)


@pytest.mark.parametrize(("direction", "short"), [("at_least", 0.25), ("above", 0.25), ("at_most", 1), ("below", 1)])
def test_the_distance_to_a_target_is_positive_until_it_is_met(direction, short):
    target = Target("quality", direction, 0.5)
    assert target.distance(short) == abs(short - 0.5) and target.quality_at(target.distance(short)) == short


def test_how_many_remaining_runs_must_reach_an_eval():
    assert runs_needed_at(15, [14] * 4, Grid(1), RcpTest(10, 1, 14.6, 14.3)) == 4


def test_without_trimming_a_speedups_interval_is_the_t_interval_of_small_changes():
    submitted, reference = [1000, 1004, 1001, 1003], [1002, 1008, 1003, 1009, 1005]
    low, high = stats.ttest_ind(reference, submitted).confidence_interval()
    assert speedup_interval(1005.4 / 1002, submitted, reference, 0) == pytest.approx(
        (1 + low / 1002, 1 + high / 1002), abs=5e-5
    )


def test_sides_without_spread():
    assert difference_interval(summarise([2, 2, 2]), summarise([5, 5, 5])) == (3, 3)
    low, high = difference_interval(summarise([2, 2, 2]), summarise([4, 5, 6]))
    assert (low, high) == pytest.approx(stats.ttest_1samp([2, 3, 4], 0).confidence_interval())


@pytest.mark.parametrize(("share", "apart"), [(0.98, False), (1.02, True)])
def test_a_first_run_is_apart_outside_the_prediction_interval(share, apart):
    reach = share * stats.t.ppf(0.995, 2) * 2 * math.sqrt(4 / 3)
    assert first_run_offset([100 + reach, 98, 100, 102]) == (pytest.approx(reach / 100) if apart else None)


@pytest.mark.parametrize(
    ("counts", "ends"),
    [
        ([8, 46, 45, 1], (1, 2)),
        ([1, 45, 46, 8], (1, 2)),
        ([30, 40, 30], (0, 2)),
        ([6, 94], (1, 1)),
        ([100], (0, 0)),
    ],
)
def test_an_interval_of_coarse_evals_holds_as_near_to_its_share_as_it_can(counts, ends):
    assert interval_of_evals(np.repeat(np.arange(len(counts), dtype=float), counts), 0.9) == ends
