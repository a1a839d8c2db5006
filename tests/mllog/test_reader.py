"""Which of several events counts: settings, launches, ranks' starts, kinds of eval, and fields of a metric."""

import json
import re

import pytest

from rcp_checker.mllog import reader
from rcp_checker.mllog.eval_spec import EvalSpec, Target
from rcp_checker.mllog.evals import evals_of
from rcp_checker.mllog.metric import last_value
from rcp_checker.mllog.reader import read_log
from tests.mllog.logs import request
from tests.support import START_MS, STEP, event, run_lines, write_lines

START = event("run_start")


def read(tmp_path, lines):
    return read_log(request(write_lines(tmp_path / "log", lines)))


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
    assert last_value(request(write_lines(tmp_path / "log", lines)).source, "log", "stats.rate") == 2


@pytest.mark.parametrize(("ms", "attempts"), [(-59_000, 1), (59_000, 1), (61_000, 2)])
def test_an_init_start_long_after_the_start_is_a_relaunch(tmp_path, ms, attempts):
    log = read(tmp_path, [START, event("init_start", None, START_MS + ms)])
    assert (log.attempts, log.attempt.start is None) == (attempts, attempts == 2)


@pytest.mark.parametrize(
    "before", [rate(1), event("seed", 1), event("cache_clear", True)], ids=["setting", "seed", "cache"]
)
def test_a_relaunch_inherits_nothing(tmp_path, before):
    attempt = read(tmp_path, [before, START, event("run_start", None, START_MS + 999_000)]).attempt
    assert (attempt.settings, attempt.seeds, attempt.cache_cleared) == ({}, {}, None)


def test_the_last_sound_batch_size_counts(tmp_path):
    sizes = [event("global_batch_size", size) for size in (8, 16, 32)]
    assert read(tmp_path, [*sizes[:2], sizes[2][:-9], START]).declared["global_batch_size"].value == 16


def test_a_seed_keeps_its_source(tmp_path):
    (seed,) = read(tmp_path, [event("seed", 918_273, file="train.py", lineno=7), START]).attempt.seeds
    assert seed == ("918273", "train.py:7")


def test_any_event_is_a_sign_of_life(tmp_path):
    losses = [event("train_loss", 4, START_MS + minute * 60_000) for minute in range(1, 6)]
    assert read(tmp_path, [START, *losses, "other output"]).last_ms == START_MS + 300_000


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_kinds_of_eval_at_one_position_the_targets_own_counts(tmp_path, order):
    kinds = [("eval_accuracy", [0.5]), ("eval_error", 0.1)][::order]
    lines = [event(key, value, epoch_num=epoch) for epoch in (1, 2, 3) for key, value in kinds]
    evals = evals_of(
        read(tmp_path, [START, *lines]).attempt.evals,
        None,
        EvalSpec("epoch_num", (Target("accuracy", "at_least", 0.9),)),
    )
    assert [(each.position, each.qualities) for each in evals] == [(1, (0.5,)), (2, (0.5,)), (3, (0.5,))]


def test_large_events_count_towards_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_KEPT_CHARACTERS", 1 << 20)
    fault = read(tmp_path, [event("eval_accuracy", 4, samples_count=at, note="x" * 100_000) for at in range(12)]).fault
    assert fault.code == "too-large" and "or 1 MiB" in fault.message
