"""What the plots draw is the outcome's own data."""

import pytest

import rcp_checker
from rcp_checker.report.plot.changes import comparison_figure
from rcp_checker.report.plot.figures import diff_figure, review_figure
from tests.support import SAMPLES, STEP, check_one, record, write_rcps


def drawn(axes, label):
    """The points of each line with this label."""
    return [list(map(tuple, line.get_xydata().tolist())) for line in axes.lines if line.get_label() == label]


@pytest.fixture(scope="module")
def result():
    return check_one(SAMPLES / "too_fast", pictures=True)


def test_the_curve_has_the_limit_and_the_mean_at_each_batch_size(result):
    axes = review_figure([result]).axes[0]
    (limit,), (mean,) = drawn(axes, "limit"), drawn(axes, "reference mean")
    assert (dict(limit)[32], dict(mean)[32]) == pytest.approx((173_650, 178_859), abs=1)
    assert all(value == result.curve.limit_at(size).min_mean for size, value in limit)
    assert [point for (point,) in drawn(axes, "RCP")] == [(p.batch_size, p.mean) for p in result.curve.kept]


def test_the_runs_stand_against_the_limit(result):
    axes = review_figure([result]).axes[1]
    assert {y for _, y in drawn(axes, "limit")[0]} == {result.min_mean} != {result.rcp_mean}
    assert {y for _, y in drawn(axes, "reference mean")[0]} == {result.rcp_mean}
    for label, trimmed in (("run", False), ("trimmed run", True)):
        assert [y for ((_, y),) in drawn(axes, label)] == [run.value for run in result.runs if run.trimmed == trimmed]


def test_every_eval_of_every_run_is_drawn_as_logged(result):
    lines = drawn(review_figure([result]).axes[2], "run that converged")
    assert [[x for x, _ in line] for line in lines] == [list(range(STEP, run.value + 1, STEP)) for run in result.runs]
    assert all(line[0][1] > 5 and line[-2][1] > 3.3 >= line[-1][1] > 3.2 for line in lines)


def test_each_metric_has_its_own_axes():
    *_, fid, clip = review_figure([check_one(SAMPLES / "stable_diffusion", "4.0", pictures=True)]).axes
    assert all(60 < line[-1][1] <= 90 for line in drawn(fid, "run that converged")) and fid.get_ylabel() == "FID"
    assert (
        all(0.15 <= line[-1][1] < 0.2 for line in drawn(clip, "run that converged"))
        and len(drawn(clip, "run that converged")) == 10
    )


def test_a_diff_draws_the_old_limit_and_the_new(tmp_path):
    new = write_rcps(tmp_path / "new.json", record(32, [20 * STEP] * 20))
    (axes,) = diff_figure(rcp_checker.diff(new, ruleset="5.1")).axes
    old_limit, new_limit = (dict(drawn(axes, label)[0])[32] for label in ("old limit", "new limit"))
    assert (old_limit, new_limit) == pytest.approx((173_650, 20 * STEP), abs=1)


def test_a_comparison_draws_each_sides_runs():
    comparison = rcp_checker.compare(SAMPLES / "llama31_8b", SAMPLES / "too_fast")
    for axes, change in zip(comparison_figure(comparison).axes, comparison.pairs[0].metrics, strict=True):
        points = [y for line in axes.lines for y in line.get_ydata()]
        points += [y for each in axes.collections for _, y in each.get_offsets().tolist()]
        assert {*change.base.values, *change.candidate.values} <= set(points)
