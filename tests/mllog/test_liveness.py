"""How long a log without a run_stop may be silent before its job is taken for dead."""

import pytest

from rcp_checker.mllog.liveness import Clock, wait_for_first_eval_ms
from tests.mllog.logs import START, at, evaluated, log_of, ms


@pytest.mark.parametrize(
    ("lines", "last_minute"),
    [
        ([at(0, "init_start")], 60),
        ([START], 60),
        ([START, evaluated(1, 100)], 1 + 10),
        ([START, evaluated(20, 100), evaluated(21, 200)], 21 + 3 * 20),
    ],
    ids=["an hour to start", "an hour to the first eval", "ten minutes at least", "three times the longest gap"],
)
def test_the_silence_that_is_allowed(lines, last_minute):
    log = log_of(*lines)
    assert [Clock(ms(last_minute) + extra, None).is_live(log) for extra in (0, 1)] == [True, False]


def test_a_jobs_clock_may_be_a_day_ahead():
    assert [Clock(ms(-24 * 60) - extra, None).is_live(log_of(START)) for extra in (0, 1)] == [True, False]


def test_a_run_begins_at_its_run_start_and_a_launch_at_its_init_start():
    assert log_of(at(-5, "init_start"), START).started_ms == ms(0)
    assert log_of(at(-5, "init_start"), at(None, "run_start")).started_ms == ms(-5)


@pytest.mark.parametrize(
    ("lines", "wait_ms"),
    [
        ([START, evaluated(2, 100), evaluated(3, 200)], 120_000),
        ([START, evaluated(1 / 60, 0), evaluated(2, 100)], 120_000),
        ([START], None),
        ([evaluated(2, 100)], None),
    ],
)
def test_the_wait_for_the_first_eval_ignores_one_before_training(lines, wait_ms):
    assert wait_for_first_eval_ms(log_of(*lines)) == wait_ms
