"""What tells a relaunch from another rank's output, and what each attempt keeps."""

import pytest

from rcp_checker.base.findings import InputError
from rcp_checker.mllog import reader
from rcp_checker.mllog.run import RunIdentity
from tests.mllog.logs import MET, START, at, damaged, evaluated, log_of, ms, run_of, stopped


@pytest.mark.parametrize(
    ("between", "second_start", "attempts"),
    [
        ([], 1, 1),
        ([], None, 1),
        ([evaluated(0.5, 100)], 0.5, 1),
        ([evaluated(0.5, 100)], 0.6, 2),
        ([evaluated(0.5, 100), at(0.5, "global_batch_size", 8)], 0.4, 1),
    ],
)
def test_a_second_start_is_another_ranks_within_a_minute_and_not_after_progress(between, second_start, attempts):
    assert log_of(START, *between, at(second_start, "run_start"), evaluated(2, 200)).attempts == attempts


@pytest.mark.parametrize("launch", [at(0.3, "init_start"), at(0.3, "submission_benchmark", "generated")])
def test_a_start_that_follows_a_new_launch_is_a_relaunch_whatever_its_time(launch):
    assert log_of(START, evaluated(0.5, 100), launch, at(0.4, "run_start"), evaluated(2, 200)).attempts == 2


def test_a_job_was_launched_at_its_first_init_start():
    assert log_of(at(-2, "init_start"), at(-1, "init_start")).started_ms == ms(-2)


@pytest.mark.parametrize(("first_eval", "kept"), [(evaluated(1, 100), True), (damaged(evaluated(1, 100)), False)])
def test_an_earlier_attempt_is_kept_only_if_it_has_a_sound_eval(first_eval, kept):
    assert (log_of(START, first_eval, at(9, "run_start")).earlier is not None) == kept


def test_ranks_files_joined_end_to_end_leave_one_attempt_and_no_earlier_one():
    rank = [START, evaluated(1, 100, MET), stopped(1)]
    log = log_of(*rank, at(-1, "init_start"), *rank)
    assert (log.attempts, log.earlier) == (1, None)


def test_a_run_stays_started_when_its_relaunch_dies():
    assert log_of(START, at(9, "init_start")).began_training and not log_of(at(9, "init_start")).began_training


def test_evals_after_the_stop_are_kept_apart():
    run = run_of(START, evaluated(1, 100, MET), stopped(1), evaluated(2, 200, MET))
    assert (run.value, [each.position for each in run.anomalies.late_evals]) == (100, [200])


@pytest.mark.parametrize(("before", "expected"), [([1, 2], 2), ([], 3)])
def test_a_counter_is_the_last_before_the_stop_or_else_the_first_after_it(before, expected):
    lines = [*(at(1, "count", each) for each in before), stopped(1), at(2, "count", 3), at(2, "count", 4)]
    assert log_of(START, *lines, counters=["count"]).attempt.counters["count"].value == expected


def test_the_first_damaged_line_is_remembered():
    assert log_of(START, damaged(evaluated(1, 100)), damaged(evaluated(2, 200))).damaged_line == 2


def test_settings_past_the_limit_are_dropped():
    log = log_of(*(at(0, f"setting_{number}", 1) for number in range(reader.MOST_SETTINGS)))
    assert len(log.attempt.settings) == reader.MOST_SETTINGS - len(reader.PROGRESS_KEYS)


def test_the_limit_on_events_holds_for_each_attempt_and_counts_no_settings(monkeypatch):
    monkeypatch.setattr(reader, "MAX_KEPT_EVENTS", 2)
    lines = [START, evaluated(1, 1), at(9, "run_start"), at(9, "dropout", 1), evaluated(10, 1), evaluated(11, 2)]
    assert log_of(*lines).attempts == 2
    with pytest.raises(InputError, match="more than the limit"):
        log_of(*lines, evaluated(12, 3))


@pytest.mark.parametrize(("stop", "minutes"), [(90, 90), (0, 0), (-1, None), (None, None)])
def test_the_time_to_train_needs_a_stop_that_is_not_before_the_start(stop, minutes):
    assert run_of(START, stopped(stop, "aborted")).minutes == minutes


def test_a_copy_is_known_by_both_times_and_a_launch_by_its_start_or_its_seeds():
    assert [RunIdentity(*times, ()).times for times in [(1, 2), (1, None), (None, 2)]] == [(1, 2), None, None]
    launches = [RunIdentity(start, None, seeds).launch for start, seeds in [(1, ()), (None, ("7",)), (None, ())]]
    assert launches == [(1, ()), (None, ("7",)), None]


def test_runs_are_ordered_by_their_start_and_those_without_one_come_last():
    runs = [run_of(at(minutes, "run_start"), name=name) for name, minutes in [("a", None), ("b", 2), ("c", 1)]]
    assert [run.file for run in sorted(runs, key=lambda run: run.start_order)] == ["c", "b", "a"]


def test_a_run_whose_value_is_unknown_counts_as_converged_only_if_it_says_so():
    assert run_of(START, stopped(1)).converged and not run_of(START, damaged(stopped(1))).converged
