"""The headline, `too_fast`, the colour and the gate all follow from the one chance."""

import pytest

import rcp_checker
from rcp_checker.report.views.runs import runs_blocks
from tests.jobs import write_jobs

FAST = {"needed": 11.9}


def looked_at(folder, *jobs, **options):
    outcome = rcp_checker.runs(write_jobs(folder, *jobs), ruleset="5.1", **options)
    return outcome, outcome.groups[0]


def tones(outcome):
    blocks = runs_blocks(outcome)
    return blocks[0].tone, {row.tone for block in blocks for row in getattr(block, "rows", ()) if hasattr(row, "tone")}


def test_the_first_of_ten_parallel_runs_to_end_raises_no_alarm(tmp_path):
    outcome, group = looked_at(tmp_path, FAST, *[{"needed": 14.8, "seen": 12}] * 9)
    assert group.mean < group.min_mean and group.chance_to_pass > 0.9
    assert (group.too_fast, group.leads, outcome.decision.answer, tones(outcome)[0]) == (False, (), "wait", "strong")


def test_one_run_that_is_ahead_of_usual_ones_is_not_red(tmp_path):
    outcome, group = looked_at(tmp_path, FAST | {"seen": 7}, *[{"seen": 7}] * 9)
    assert [run.pace for run in group.runs].count("ahead") == 1 and not group.too_fast
    assert tones(outcome) == ("strong", {None})


def test_parallel_runs_that_are_all_ahead_raise_the_alarm_and_stop_the_gate(tmp_path):
    outcome, group = looked_at(tmp_path, *[FAST | {"seen": 7}] * 10)
    assert (group.too_fast, outcome.decision.cause, tones(outcome)) == (True, "chance", ("bad", {"bad"}))


def test_the_alarm_and_the_gate_turn_at_the_same_chance(tmp_path):
    jobs = [{"needed": 13.5}] * 3
    percent = 100 * looked_at(tmp_path, *jobs)[1].chance_to_pass
    assert 1 < percent < 99
    for stop_below, alarm in ((percent - 0.5, False), (percent + 0.5, True)):
        outcome, group = looked_at(tmp_path, *jobs, stop_below=stop_below)
        assert (group.too_fast, outcome.gate == "stop", tones(outcome)[0] == "bad") == (alarm,) * 3


@pytest.mark.parametrize(("count", "gate"), [(1, "go"), (2, "stop")])
def test_one_runs_value_may_raise_the_alarm_but_never_stops_the_set(tmp_path, count, gate):
    outcome, group = looked_at(tmp_path, *[{"needed": 10}] * count)
    assert (group.too_fast, outcome.gate) == (True, gate)


def test_a_set_that_is_narrowly_too_fast_is_stopped_by_half_way(tmp_path):
    outcome, group = looked_at(tmp_path, *({"needed": needed} for needed in (13.5, 12.5, 13.5, 13.5, 12.5)))
    assert 0.93 < group.mean / group.min_mean < 0.97 and outcome.decision.cause == "chance"


def test_stalled_runs_are_not_called_too_fast(tmp_path):
    outcome, group = looked_at(tmp_path, *[{"needed": 100, "seen": 7}] * 2)
    assert (group.chance_to_pass, group.too_fast, outcome.gate) == (0, False, "stop")
