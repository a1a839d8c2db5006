"""Where a run converged, and when damage or a lost eval leaves that unknown."""

import pytest

from rcp_checker.base.structs import replace
from rcp_checker.mllog.eval_spec import EvalSpec, Target
from rcp_checker.mllog.value_policy import ValuePolicy
from tests.mllog.logs import MET, SPEC, START, at, damaged, evaluated, run_of, stopped

TWO_METRICS = EvalSpec("samples_count", (Target("A", "at_most", 3), Target("B", "at_most", 3)), metric_key="metric")


def answer(*lines, spec=SPEC):
    """The run's value, or else the code and the line of the reason why it has none."""
    run = run_of(*lines, spec=spec)
    return (run.fault.code, run.fault.line) if run.fault else run.value


@pytest.mark.parametrize(
    ("stop", "expected"),
    [
        (stopped(25), 200),
        (stopped(25.0001), ("no-eval", 4)),
        (stopped(20, samples_count=250), 200),
        (stopped(20, samples_count=251), ("no-eval", 4)),
        (stopped(None), 200),
    ],
)
def test_a_success_lost_its_eval_if_it_trained_on_for_over_half_an_interval(stop, expected):
    assert answer(START, evaluated(10, 100), evaluated(20, 200), stop) == expected


def test_without_a_start_the_time_does_not_show_a_lost_eval():
    assert answer(evaluated(10, 100), stopped(99)) == 100


@pytest.mark.parametrize(("position", "expected"), [(0, 0), (-1, ("missing-key", 2))])
def test_a_run_may_converge_at_position_zero_but_not_below(position, expected):
    assert answer(START, evaluated(1, position, MET), stopped(1)) == expected


@pytest.mark.parametrize(("minutes", "expected"), [(1, 100), (2, ("damaged-event", 3))])
def test_a_damaged_eval_after_a_success_is_harmless_only_as_another_ranks_copy(minutes, expected):
    assert answer(START, evaluated(1, 100, MET), damaged(evaluated(minutes, 100)), stopped(2)) == expected


def test_a_damaged_stop_matters_only_if_there_is_no_sound_one():
    lines = [START, evaluated(1, 100, MET), damaged(stopped(1))]
    assert (answer(*lines), answer(*lines, stopped(1))) == (("damaged-event", 3), 100)


def test_a_last_eval_that_is_damaged_may_have_met_the_target():
    lines = [START, damaged(evaluated(1, 100))]
    assert (answer(*lines), answer(*lines, stopped(1, "done"))) == (("damaged-event", 2), ("unknown-status", 3))


def test_an_unknown_status_is_quoted():
    assert "the status 'done'" in run_of(START, evaluated(1, 100, MET), stopped(1, "done")).fault.message


def test_of_several_damaged_events_the_one_beside_the_lone_metric_is_named():
    both = [evaluated(3, 200, MET, metric=name) for name in "AB"]
    lines = [START, damaged(evaluated(1, 50)), "", evaluated(2, 100, MET, metric="A"), damaged(evaluated(2, 100))]
    assert answer(*lines, *both, stopped(3), spec=TWO_METRICS) == ("damaged-event", 5)


@pytest.mark.parametrize(("count", "expected"), [(0, 0), (-1, ("damaged-event", 2)), ("many", ("damaged-event", 2))])
def test_a_logged_count_of_samples_must_be_a_number_from_zero_up(count, expected):
    spec = replace(SPEC, samples_event="train_samples")
    assert answer(START, at(1, "train_samples", count), stopped(1), spec=spec) == expected


def test_an_eval_has_its_time_since_the_start_and_a_rounded_position():
    (only,) = run_of(START, evaluated(90, 1.26), spec=replace(SPEC, decimals=1)).evals
    assert (only.minutes, only.position) == (90, 1.3)


@pytest.mark.parametrize(("direction", "short"), [("at_least", 2), ("above", 2), ("at_most", 4), ("below", 4)])
def test_the_distance_from_a_target_is_positive_until_it_is_met(direction, short):
    target = Target("x", direction, 3)
    assert (target.distance(short), target.quality_at(1), target.met_by(short)) == (1, short, False)
    assert target.met_by(3) == direction.startswith("at_")


def test_checkpoints_are_evaluated_later_if_in_any_order_or_metric_by_metric():
    assert [spec.evaluates_later for spec in (SPEC, replace(SPEC, any_order=True), TWO_METRICS)] == [False, True, True]


@pytest.mark.parametrize(
    ("any_order", "first_quality", "earlier"), [(False, MET, 100), (False, 9, None), (True, MET, None)]
)
def test_a_run_trained_past_the_target_only_if_its_evals_come_in_order(any_order, first_quality, earlier):
    spec = replace(SPEC, any_order=any_order)
    run = run_of(START, evaluated(1, 100, first_quality), evaluated(2, 200, MET), stopped(2), spec=spec)
    found = ValuePolicy(spec).earlier_success(run)
    assert (found and found.position) == earlier


def test_a_met_target_is_uncounted_only_if_no_run_stop_follows():
    lines = [START, evaluated(1, 100, MET)]
    assert run_of(*lines).outcome.uncounted.position == 100
    assert run_of(*lines, stopped(1, "aborted")).outcome.uncounted is None


def test_a_tidy_log_has_nothing_that_the_official_tools_refuse():
    lines = [START, evaluated(1, 100, MET)]
    tidy = run_of(at(0, "submission_benchmark", "generated"), *lines, stopped(1))
    odd = run_of(at(0, "submission_benchmark", "Generated"), *lines, stopped(1, "Success"), name="log.gz")
    assert (tidy.anomalies.quirks, odd.anomalies.quirks) == ({}, {"compressed": None, "name": 1, "status": 4})
