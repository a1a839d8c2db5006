"""Lines, times and cut events are found alike wherever a log is split into chunks."""

import pytest

from tests.mllog.logs import START, at, evaluated, log_of, ms, stopped

SIZES = pytest.mark.parametrize("size", [1, 7, 200, 10_000])


@SIZES
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_numbered_as_grep_numbers_them(ending, size):
    lines = ["", "Output.", START, "", "", "x" * 1500, "0: " + evaluated(1, 100), "Output.", stopped(2)]
    attempt = log_of(*lines, ending=ending, size=size).attempt
    assert [each.line for each in (attempt.start, *attempt.evals, attempt.stop)] == [3, 7, 9]


@SIZES
def test_a_progress_bar_adds_no_lines(size):
    assert log_of("10%\r20%\r30%", START, "40%\r50%", stopped(2), size=size).attempt.stop.line == 4


@SIZES
def test_the_last_time_is_that_of_the_last_event_that_has_one(size):
    assert log_of(START, at(5, "train_loss", 1), at(None, "train_loss", 1), size=size).last_ms == ms(5)


@SIZES
def test_a_stop_that_lost_its_token_is_damage_only_after_the_last_event(size):
    stray = stopped(2).replace("MLLOG", "ML")
    found = log_of(START, "Output.", stray, size=size).attempt.damaged_stop
    assert (found.line, found.damaged) == (3, True)
    assert log_of(START, stray, evaluated(3, 100), size=size).attempt.damaged_stop is None
    assert log_of(START, 'Waiting for "run_stop".', size=size).attempt.damaged_stop is None
