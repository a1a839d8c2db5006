"""Verdicts and findings at the very edge of the rule that decides them."""

import pytest

from tests.support import (
    FAILING,
    PASSING,
    START_MS,
    STEP,
    check_one,
    codes,
    edit,
    event,
    finding,
    run_lines,
    write_lines,
    write_result,
)


def without_last(count):
    return lambda lines: lines[:-count]


@pytest.mark.parametrize("values", [PASSING, FAILING])
def test_there_is_no_verdict_while_an_extra_run_is_live(tmp_path, values):
    write_lines(write_result(tmp_path, values) / "result_10.txt", run_lines(15 * STEP, 10)[:-2])
    result = check_one(tmp_path, running=True)
    assert (result.status, result.provisional, result.exit_code()) == ("incomplete", True, 1)
    assert "1 of its 11 runs is still going" in result.reason


@pytest.mark.parametrize(
    ("failures", "words"),
    [(1, "the mean would be 184,320 samples, and the verdict pass."), (2, "the result would still be invalid")],
)
def test_a_lost_run_stop_can_mend_a_result_with_as_many_failures_as_are_allowed(tmp_path, failures, words):
    write_result(tmp_path, [15 * STEP] * (10 - failures) + [None] * failures)
    edit(tmp_path / "result_0.txt", without_last(1))
    result = check_one(tmp_path)
    assert result.status == "invalid" and words in finding(result, "uncounted-convergence").message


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
