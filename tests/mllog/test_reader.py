"""Which of several events counts: settings, ranks' starts, and fields of a metric."""

import json
import re

import pytest

from rcp_checker.mllog.metric import last_value
from rcp_checker.mllog.reader import read_log
from tests.support import START_MS, STEP, event, run_lines, write_lines

START = event("run_start")


def read(tmp_path, lines):
    return read_log(str(write_lines(tmp_path / "log", lines)), "log")


def rate(value):
    return event("opt_base_learning_rate", value)


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        ([rate(1), rate(2), START], 2),
        ([rate(1), START, rate(2)], 1),
        ([START, rate(3), rate(3)], 3),
        ([START, rate(3), rate(4)], None),
        ([rate("0.5"), START], 0.5),
    ],
    ids=["the last before the start", "not a later one", "first logged in training", "a measurement", "as text"],
)
def test_the_value_of_a_setting(tmp_path, lines, value):
    assert read(tmp_path, lines).attempt.settings.get("opt_base_learning_rate") == value


@pytest.mark.parametrize(("trained_between", "attempts"), [(False, 1), (True, 2)])
def test_without_times_a_second_start_is_a_relaunch_only_after_training(tmp_path, trained_between, attempts):
    untimed = re.sub(r'"time_ms": \d+, ', "", START)
    between = [event("eval_accuracy", 4, samples_count=STEP)] * trained_between
    assert read(tmp_path, [untimed, *between, untimed]).attempts == attempts


def test_a_start_a_minute_later_is_a_relaunch(tmp_path):
    assert [read(tmp_path, [START, event("run_start", None, START_MS + ms)]).attempts for ms in (59_000, 61_000)] == [
        1,
        2,
    ]


def test_jobs_that_ran_at_once_and_evaluated_elsewhere_are_not_one_jobs_ranks(tmp_path):
    first, second = run_lines(15 * STEP), run_lines(14 * STEP + 96)
    later = [
        ":::MLLOG " + json.dumps((body := json.loads(line[9:])) | {"time_ms": body["time_ms"] + 120_000})
        for line in "\n".join(second).splitlines()
    ]
    assert read(tmp_path, [*first, *later]).attempts == 2


def test_a_field_of_a_metric_comes_from_the_last_event_that_has_it(tmp_path):
    lines = [
        event("stats", {"rate": 1}),
        event("stats", {"rate": 2}),
        event("stats", {"loss": 3}),
        event("other", {"rate": 4}),
    ]
    assert last_value(str(write_lines(tmp_path / "log", lines)), "log", "stats.rate") == 2
