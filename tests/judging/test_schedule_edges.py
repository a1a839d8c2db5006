"""How far evals may be off the schedule before that is a finding."""

import itertools

import pytest

from tests.support import (
    START_MS,
    STEP,
    check_one,
    codes,
    event,
    finding,
    run_lines,
    write_lines,
    write_result,
)


def evaluated_at(folder, positions, runs=range(10), **settings):
    """The last position is where these runs converge. The other runs keep the schedule."""
    write_result(folder, **settings)
    for number in runs:
        lines = run_lines(15 * STEP, number, **settings)
        qualities = [3.5] * (len(positions) - 1) + [3.2]
        evals = [
            event("eval_accuracy", q, START_MS, samples_count=p) for q, p in zip(qualities, positions, strict=True)
        ]
        write_lines(folder / f"result_{number}.txt", [*lines[:-3], *evals, lines[-1]])
    return check_one(folder)


def from_first(first, count=15):
    return [round(first * STEP) + STEP * index for index in range(count)]


@pytest.mark.parametrize(
    ("first", "words"),
    [
        (0.25, "The first eval is at 3,072 samples, and the rules say 12,288. Earlier evals can stop a run sooner"),
        (0.94, "Earlier evals can stop a run sooner"),
        (1.06, "A later first eval saves time"),
    ],
)
def test_a_first_eval_that_is_too_early_or_too_late(tmp_path, first, words):
    found = finding(evaluated_at(tmp_path, from_first(first)), "eval-schedule")
    assert words in found.message and "every run" in found.message and found.place == "result_0.txt:8"


@pytest.mark.parametrize("first", [0.96, 1.04])
def test_a_first_eval_within_five_percent_keeps_the_schedule(tmp_path, first):
    assert "eval-schedule" not in codes(evaluated_at(tmp_path, from_first(first)))


@pytest.mark.parametrize(("count", "reported"), [(4, False), (5, True)])
def test_a_late_first_eval_is_reported_once_half_of_the_runs_have_it(tmp_path, count, reported):
    assert ("eval-schedule" in codes(evaluated_at(tmp_path, from_first(2), range(count)))) == reported


@pytest.mark.parametrize(("first", "reported"), [(STEP - 1024, False), (STEP - 1025, True), (STEP + 1024, True)])
def test_a_first_eval_may_be_one_batch_low_even_if_that_is_over_five_percent(tmp_path, first, reported):
    result = evaluated_at(tmp_path, from_first(first / STEP), batch_size=1024)
    assert ("eval-schedule" in codes(result)) == reported


@pytest.mark.parametrize(
    ("gaps", "words"),
    [
        ([0.96] * 4, None),
        ([1.04] * 4, None),
        ([0.94] * 4, "More frequent evals"),
        ([1.06] * 4, "Rarer evals"),
        ([2], None),
        ([2, 2], "Rarer evals"),
        ([1, 1, 2, 2], None),
        ([1, 2, 2], "Rarer evals"),
        ([1, 0.5], None),
    ],
)
def test_one_run_is_off_the_schedule_if_most_of_its_gaps_are_and_at_least_two(tmp_path, gaps, words):
    result = evaluated_at(tmp_path, [round(each * STEP) for each in itertools.accumulate([1, *gaps])], [3])
    said = [each.message for each in result.findings if each.code == "eval-schedule"]
    assert [words in each and "result_3.txt" in each for each in said] == ([True] if words else [])


def test_a_single_gap_counts_where_no_run_keeps_the_schedule(tmp_path):
    assert "24,576 samples apart" in finding(evaluated_at(tmp_path, [STEP, 3 * STEP]), "eval-schedule").message


def test_an_eval_before_training_is_not_the_first_eval(tmp_path):
    assert "eval-schedule" not in codes(evaluated_at(tmp_path, [STEP // 5, *from_first(1)]))
