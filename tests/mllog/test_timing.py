"""A job's speed, the cost of its evals and its time to warm up, from a log that ends early."""

import pytest

from rcp_checker.mllog.events import Event
from rcp_checker.mllog.timing import Timing, timing_of


def timing(*events, evaluates_later=False):
    """Each event is a key, a time in seconds and, if it has one, a position."""
    made = [
        Event(key, 1, 5000 + 1000 * seconds, metadata={"at": position[0]} if position else {})
        for key, seconds, *position in [("run_start", 0), *events]
    ]
    return timing_of([*made, Event("eval_accuracy", 1, None, metadata={"at": 9999})], "at", evaluates_later)


def test_two_evals_tell_the_warm_up_from_the_training():
    assert timing(("eval_accuracy", 15, 100), ("eval_accuracy", 25, 200)) == Timing(10, None, 5, 2)


def test_one_eval_is_timed_from_the_start():
    assert timing(("eval_accuracy", 1, 0), ("eval_accuracy", 20, 0.5)) == Timing(0.025, None, 0, 1)


@pytest.mark.parametrize("end", ["eval_stop", "block_start", "epoch_start"])
def test_the_cost_of_evals_is_taken_out_of_the_rate(end):
    first = [("eval_start", 15), ("eval_start", 16), ("eval_accuracy", 17, 100), (end, 17), ("eval_stop", 19)]
    assert timing(*first, ("eval_start", 27), ("eval_accuracy", 29, 200), (end, 29)) == Timing(10, 2, 5, 2)


def test_without_evals_the_first_and_the_furthest_progress_give_the_rate():
    steps = [("train_loss", seconds, position) for seconds, position in [(1, 0), (6, 1), (7, 50), (8, 101), (9, 101)]]
    assert timing(*steps, ("eval_start", 9), ("tracked_stats", 10, 900)) == Timing(50, None, 5.98, 0)


def test_evals_of_checkpoints_say_nothing_of_the_rate():
    events = [("block_stop", 10, 100), ("block_stop", 20, 200), ("eval_accuracy", 99, 100)]
    assert timing(*events, evaluates_later=True) == Timing(10, None, 0, 2)


@pytest.mark.parametrize("events", [[], [("eval_accuracy", 0, 100)], [("run_stop", 1), ("eval_accuracy", 2, 100)]])
def test_a_log_without_progress_has_no_timing(events):
    assert timing(*events) is None
