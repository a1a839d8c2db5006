"""Absurd positions, times and qualities in a log must not make a forecast overflow."""

import contextlib
import json

import pytest

from rcp_checker import UsageError, plan, runs
from tests.support import job_lines, write_jobs, write_lines, write_result

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def scaled(lines, field, factor):
    """The job's times count from its run_start, so that they can be scaled too."""
    events = [json.loads(line.partition(" ")[2]) for line in lines]
    start = next(each["time_ms"] for each in events if each["key"] == "run_start")
    for each in events:
        each["time_ms"] -= start
        holder = each["metadata"] if field == "samples_count" else each
        if each["key"] == "eval_accuracy" or (each["key"], field) == ("run_stop", "time_ms"):
            holder[field] *= factor
    return [":::MLLOG " + json.dumps(each) for each in events]


@pytest.mark.parametrize("seen", [7, None])
@pytest.mark.parametrize("factor", [5e-324, 1e-305, 1e-7, 1e11])
@pytest.mark.parametrize("field", ["samples_count", "time_ms", "value"])
def test_no_forecast_overflows(tmp_path, field, factor, seen):
    log = write_lines(write_jobs(tmp_path, {"seen": 5}) / "odd.out", scaled(job_lines(1, seen=seen), field, factor))
    assert len(runs(tmp_path, ruleset="5.1", running=True).to_dataframe()) == 2
    with contextlib.suppress(UsageError):
        assert 0 < plan("llama31_8b", from_=log, ruleset="5.1").options[0].expected_score_minutes < 1e30


def test_a_position_near_zero_gives_no_speed(tmp_path):
    sound = runs(write_jobs(tmp_path, {"seen": 5}), ruleset="5.1", running=True).groups[0]
    log = write_lines(tmp_path / "odd.out", scaled(job_lines(1, seen=7), "samples_count", 1e-305))
    (group,) = runs(tmp_path, ruleset="5.1", running=True).groups
    assert group.expected_score_minutes == pytest.approx(sound.expected_score_minutes, rel=0.05)
    with pytest.raises(UsageError, match="No speed can be measured"):
        plan("llama31_8b", from_=log, ruleset="5.1")


def test_a_set_that_converges_near_zero_has_no_chance(tmp_path):
    write_result(tmp_path, [1e-320] * 9, step=0)
    (group,) = runs(tmp_path, ruleset="5.1").groups
    assert group.chance_to_pass == 0
