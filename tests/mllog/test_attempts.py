"""When a run took up from a checkpoint, as its own log shows or as the other runs suggest."""

import pytest

from rcp_checker.mllog.attempts import continues, seem_resumed
from tests.mllog.logs import START, at, evaluated, run_of


@pytest.mark.parametrize(
    ("earlier", "later", "expected"),
    [
        ([100, 200], [300, 400], True),
        ([100, 200], [400, 500], True),
        ([100, 200], [410, 510], False),
        ([100, 200], [100, 200], False),
        ([100], [200], True),
        ([96], [200, 300], True),
        ([90], [200, 300], False),
        ([10, 100], [100, 200], False),
        ([], [100], False),
        ([100], [], False),
    ],
)
def test_an_attempt_continues_one_that_trained_for_an_interval_and_ended_at_most_two_before(earlier, later, expected):
    assert continues(earlier, later) == expected


def run(*evals, name="usual", before=(), batch_size=8):
    """Each eval is a time in minutes and a position."""
    lines = [*before, at(-1, "global_batch_size", batch_size), START, *(evaluated(*each) for each in evals)]
    return run_of(*lines, name=name)


USUAL = [(0.5, 0.5), (1, 1), (1.5, 1.5)]


def is_suspected(*evals, others=2, **options):
    runs = [*[run(*USUAL)] * others, run(*evals, name="odd", **options), run()]
    return [each.file for each in seem_resumed(runs)] == ["odd"]


@pytest.mark.parametrize(
    ("evals", "expected"),
    [
        ([(0.5, 0.8)], True),
        ([(0.5, 0.75)], False),
        ([(0.1, 0.52)], False),
        ([(0.1, 0.53)], True),
        ([(0.5, 2), (1, 2.5)], True),
        ([(0.5, 2), (1, 3.4)], False),
        ([(0, 2)], False),
        ([(None, 2)], False),
    ],
    ids=["fast", "plausible", "usual first eval", "late first eval", "slows down", "fast node", "at once", "no time"],
)
def test_a_run_seems_resumed_if_it_reaches_a_late_first_eval_impossibly_fast(evals, expected):
    assert is_suspected(*evals) == expected


def test_a_resume_is_guessed_only_from_two_runs_or_more_with_the_same_batch_size():
    assert not is_suspected((0.5, 2), others=1) and not is_suspected((0.5, 2), batch_size=16)


def test_a_relaunch_is_suspect_even_at_the_usual_first_eval():
    assert is_suspected((0.1, 0.5), before=[at(-60, "run_start")])


def test_a_resume_that_the_log_shows_is_not_guessed_as_well():
    assert not is_suspected((0.5, 1.5), before=[at(-60, "run_start"), evaluated(-50, 0.5), evaluated(-40, 1)])
