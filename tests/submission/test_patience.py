"""How long the jobs of a folder may be silent, going by each other and by the benchmark."""

from rcp_checker.mllog.liveness import Clock
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.patience import patient
from tests.mllog.logs import START, evaluated, log_of, stopped
from tests.support import HOUR_MS

BY_TIME = Clock(running=None)
WAITING = log_of(START)


def test_there_is_nothing_to_guess_if_the_user_has_said_or_all_jobs_have_ended():
    assert patient(Clock(running=True), [WAITING], None) == Clock(running=True)
    assert patient(BY_TIME, [log_of(START, stopped(1))], None) == BY_TIME


def test_a_first_eval_may_take_three_hours_or_three_times_as_long_as_in_the_slowest_other_job():
    others = [log_of(START, evaluated(minutes, 100)) for minutes in (30, 120)]
    assert patient(BY_TIME, [WAITING], None).before_evals_ms == 3 * HOUR_MS
    assert patient(BY_TIME, [WAITING, *others], None).before_evals_ms == 6 * HOUR_MS


def test_only_checkpoints_that_are_evaluated_later_may_wait_for_a_day():
    benchmarks = [Catalog().benchmark(name) for name in ("stable_diffusion", "llama31_8b")]
    clocks = [patient(BY_TIME, [log_of(START, evaluated(1, 100))], each) for each in benchmarks]
    assert [clock.after_evals_ms for clock in clocks] == [24 * HOUR_MS, 0]
