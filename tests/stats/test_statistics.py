"""The statistics against known distributions. scripts/calibrate.py measures the same at length."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from rcp_checker.stats import risk
from rcp_checker.stats.fit import Fit, Unfittable, between, fit_runs
from rcp_checker.stats.grid import Grid, grid_of_evals, grid_of_values
from rcp_checker.stats.official import olympic_mean, reference_stdev
from rcp_checker.stats.sampling import generator
from rcp_checker.stats.speedup import permutation_p
from scripts.calibrate import Truth, calibrate


@pytest.mark.parametrize(("family", "stdev"), [("normal", 0.6), ("normal", 6), ("log-normal", 9)])
def test_the_fit_sees_through_the_eval_grid(family, stdev):
    step, truth = 1000, Truth(family, stdev).at(30.3)
    fit = fit_runs(tuple(step * np.ceil(truth.rvs(2000, np.random.default_rng(1)))), step)
    assert fit.mean / step == pytest.approx(30.3, abs=0.07 * stdev)
    assert fit.stdev / step == pytest.approx(stdev, rel=0.06)
    assert fit.goodness[0].max_cdf_gap < 0.03
    assert stdev < 1 or fit.family == family.replace("-", "")


@pytest.mark.parametrize(("values", "cause"), [((5.0,) * 20, "no spread"), ((4.0, 5.0, 6.0), "3 runs")])
def test_what_cannot_be_fitted(values, cause):
    with pytest.raises(Unfittable, match=cause):
        fit_runs(values, 1.0)


def test_fits_interpolate_linearly():
    fit = between(40, [(32, Fit("normal", 100, 4, 20, 1)), (64, Fit("lognormal", 200, 8, 20, 1))])
    assert (fit.family, fit.mean, fit.stdev) == ("normal", 125, 5)


def test_the_chance_of_failing_where_it_has_a_closed_form():
    """With three runs the olympic mean is the median, which fails if two runs or more converge at eval 10 or before."""
    early = stats.norm.cdf(10, 10.4, 1)
    forecast = risk.risk_of(Fit("normal", 10.4, 1, 20, 1), Grid(1), risk.RcpTest(3, 1, 11, 10.5))
    assert forecast.fail_probability == pytest.approx(stats.binom.sf(1, 3, early), abs=0.005)


def test_calibration():
    measured = calibrate(Truth("normal", 0.6), trials=40)
    assert abs(measured.mean_error) < 0.08 and 0.85 < measured.stdev_ratio < 1.1
    assert measured.filter(like="covered").min() >= 0.85
    assert measured.averaged_risk == pytest.approx(measured.true_risk, abs=0.03)
    assert measured.permutation_alarm <= 0.1


def test_ties_count_against_the_permutation_test():
    assert permutation_p([5] * 10, [5] * 20, 1) == 1
    assert permutation_p([4] * 10, [5] * 20, 1) < 0.001


def test_grids():
    assert grid_of_values([1200, 1500, 1500, 2100]) == Grid(300)
    late_start = grid_of_evals([[1000, 1300, 1600], [1000, 1300]])
    assert [late_start.round_up(position) for position in (1, 1300, 1301)] == [1000, 1300, 1600]


@given(st.lists(st.floats(0.001, 1e9), min_size=3, max_size=400), st.integers(0, 300))
def test_means_and_stdevs_equal_numpys_to_the_bit(values, more):
    values = sorted(values + [values[0] / (3 + n) for n in range(more)])
    assert olympic_mean(values, 1) == np.mean(values[1:-1])
    assert reference_stdev(values, 1, "official") == (np.std(values) if values[0] != values[-1] else 0)


@pytest.mark.parametrize("sizes", [(3, 6), (10, 20)])
def test_the_permutation_test_is_scipys(sizes):
    rng = np.random.default_rng(3)
    sides = [np.sort(rng.integers(10, 16, size) + shift).astype(float) for shift, size in enumerate(sizes)]

    def difference(first, second, axis):
        return np.sort(first)[..., 1:-1].mean(axis) - np.sort(second)[..., 1:-1].mean(axis)

    wanted = stats.permutation_test(sides, difference, n_resamples=9999, alternative="less", rng=generator()).pvalue
    assert 0.001 < permutation_p(*sides, 1) == pytest.approx(wanted, abs=2e-4)
