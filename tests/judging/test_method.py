"""The RCP test itself, on curves small enough to work out on paper."""

import pytest

from rcp_checker.stats.official import prune
from tests.support import PASSING, STEP, check_one, record, write_rcps, write_result

RESNET = {"benchmark": "resnet", "position": "epoch_num", "step": 1, "qualities": (0.7, 0.76)}


@pytest.fixture
def worked_example(tmp_path):
    rcps = write_rcps(
        tmp_path / "rcps.json",
        record(128, [16, 14, 16, 17, 16, 16, 15, 16, 15, 16], "resnet"),
        record(256, [20, 21, 21, 20, 22, 22, 21, 21, 20, 20], "resnet"),
    )

    def judge(values, batch_size, method="official"):
        folder = write_result(tmp_path / "result", values, batch_size=batch_size, **RESNET)
        return check_one(folder, "4.0", rcps=rcps, method=method)

    return judge


@pytest.mark.parametrize(
    ("method", "batch_size", "figures"),
    [
        ("rules", 128, (15.75, 0.43, 15.21)),
        ("rules", 256, (20.75, 0.66, 19.93)),
        ("official", 128, (15.75, 0.78, 14.78)),
        ("official", 256, (20.75, 0.75, 19.82)),
    ],
)
def test_figures_of_the_worked_example(worked_example, method, batch_size, figures):
    result = worked_example([20] * 5, batch_size, method)
    assert (result.rcp_mean, result.rcp_stdev, result.min_mean) == pytest.approx(figures, abs=0.005)


@pytest.mark.parametrize("method", ["official", "rules"])
@pytest.mark.parametrize(
    ("values", "batch_size", "status", "match"),
    [
        ([15, 15, 15, 16, 16], 128, "pass", "exact"),
        ([19, 19, 19, 20, 21], 256, "fail", "exact"),
        ([17, 18, 18, 18, 20], 192, "pass", "interpolated"),
        ([30, 30, 30, 30, 30], 512, "missing-rcp", "above"),
        ([16, 16, 16, 16, 16], 64, "pass", "below"),
        ([12, 12, 12, 12, 12], 64, "missing-rcp", "below"),
    ],
)
def test_verdicts_of_the_worked_example(worked_example, method, values, batch_size, status, match):
    result = worked_example(values, batch_size, method)
    assert (result.status, result.match) == (status, match)


def test_score_is_time_times_factor(worked_example):
    result = worked_example([15, 15, 15, 16, 16], 128)
    assert result.scaling_factor == pytest.approx(15.75 / (46 / 3))
    assert (result.minutes, result.score_minutes) == pytest.approx((10, 10 * result.scaling_factor))
    assert worked_example([17] * 5, 128).scaling_factor == 1


def test_one_run_may_fail_to_converge(worked_example):
    result = worked_example([15, 16, None, 17, 18], 128)
    assert (result.status, result.mean) == ("pass", 17)
    assert [run.trimmed for run in result.runs] == [True, False, True, False, False]
    assert worked_example([15, 16, None, None, 18], 128).status == "invalid"


def test_official_pruning_does_not_step_back():
    points = [(1, 11), (2, 10), (3, 14), (4, 19), (5, 16)]
    assert prune(points, "official") == {0: (1,), 3: (2, 4)}
    assert prune(points, "rules") == {0: (1,), 3: (2, 4), 2: (1, 4)}


def test_no_prune_keeps_every_point(tmp_path):
    write_result(tmp_path, [8_388_608] * 10, benchmark="flux1", batch_size=1024, qualities=(0.6, 0.5))
    assert check_one(tmp_path, "6.1").rcp_batch_sizes == (512, 2048)
    assert check_one(tmp_path, "6.1", prune=False).rcp_batch_sizes == (1024,)


def test_a_mean_equal_to_a_limit_without_spread_passes(tmp_path):
    rcps = write_rcps(tmp_path / "rcps.json", record(128, [0.7] * 10, "resnet"))
    folder = write_result(tmp_path / "result", [0.7] * 5, batch_size=128, **RESNET | {"step": 0.1})
    assert check_one(folder, "4.0", rcps=rcps).status == "pass"


@pytest.mark.parametrize(("ruleset", "rules_status"), [("5.0", "pass"), ("5.1", "fail")])
def test_the_written_rules_grant_the_allowance_in_one_round(tmp_path, ruleset, rules_status):
    rcps = write_rcps(tmp_path / "rcps.json", record(1152, [322_560] * 6, "llama31_405b"))
    folder = write_result(tmp_path / "r", [276_480] * 3, benchmark="llama31_405b", batch_size=1152)
    assert check_one(folder, ruleset, rcps=rcps).min_mean == 322_560 - 46_080
    assert check_one(folder, ruleset, rcps=rcps, method="rules").status == rules_status


def test_too_few_runs_give_provisional_figures(tmp_path):
    result = check_one(write_result(tmp_path, PASSING[:7]))
    assert (result.status, result.provisional, result.exit_code()) == ("incomplete", True, 1)
    assert result.mean == pytest.approx(14.8 * STEP)
