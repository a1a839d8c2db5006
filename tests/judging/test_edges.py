"""Verdicts and findings at the very edge of the rule that decides them."""

import math
from types import SimpleNamespace

import pytest

from rcp_checker import Finding, Results, check
from rcp_checker.base.structs import replace
from rcp_checker.judging.attention import note_counts
from rcp_checker.judging.positions import constant_position
from rcp_checker.judging.verdict import apply_value_policy
from rcp_checker.mllog.run import Eval
from rcp_checker.mllog.value_policy import ValuePolicy
from rcp_checker.submission.experiment import Experiment
from tests.mllog import logs
from tests.support import (
    FAILING,
    PASSING,
    STEP,
    check_one,
    codes,
    edit,
    event,
    finding,
    run_lines,
    write_lines,
    write_result,
    write_submission,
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


@pytest.mark.parametrize(("count", "trimmed"), [(2, 0), (3, 2)])
def test_runs_are_trimmed_only_once_one_is_left_between_them(tmp_path, count, trimmed):
    result = check_one(write_result(tmp_path, [14 * STEP, 15 * STEP, 16 * STEP][:count]))
    assert sum(run.trimmed for run in result.runs) == trimmed


def test_a_result_that_waits_says_whether_runs_are_live_or_missing(tmp_path):
    write_lines(tmp_path / "result_0.txt", run_lines(15 * STEP)[:-2])
    live, dead = check_one(tmp_path, running=True), check_one(tmp_path, running=False)
    assert "still going" in live.reason and "still-running" in codes(live) and live.runs[0].live
    assert "only 1 of the 10 runs" in dead.reason and not dead.runs[0].live


def test_a_live_run_has_no_part_in_the_score(tmp_path):
    write_lines(write_result(tmp_path, minutes=7) / "result_10.txt", run_lines(15 * STEP, 10)[:-2])
    assert check_one(tmp_path, running=True).minutes == 7


@pytest.mark.parametrize(
    ("values", "batch_size", "status", "words"),
    [
        (PASSING, 32, "pass", "is not below the limit"),
        (FAILING, 32, "fail", "significantly faster"),
        ([5 * STEP] * 10, 1, "missing-rcp", "is below the smallest RCP"),
        (FAILING, 4096, "missing-rcp", "is above the largest RCP"),
    ],
)
def test_each_verdict_gives_its_own_reason(tmp_path, values, batch_size, status, words):
    result = check_one(write_result(tmp_path, values, batch_size=batch_size))
    assert result.status == status and words in result.reason


def test_the_margin_is_given_in_percent_and_in_evals(tmp_path):
    result = check_one(write_result(tmp_path, FAILING), bypass=True)
    short = result.min_mean - 13 * STEP
    assert result.margin_evals == pytest.approx(-short / STEP)
    assert result.margin_percent == pytest.approx(-100 * short / result.min_mean)
    assert "The mean is 8.0% below the limit" in finding(result, "bypass-needed").message


def test_a_result_without_an_rcp_is_not_scaled(tmp_path):
    result = check_one(write_result(tmp_path, batch_size=4096))
    assert (result.scaling_factor, result.score_minutes) == (1, 10)


def test_the_score_is_the_time_multiplied_by_the_computed_or_the_filed_factor(tmp_path):
    write_lines(write_result(tmp_path) / "scaling.json", ['{"scaling_factor": 1.5}'])
    result = check_one(tmp_path)
    assert result.score_minutes == pytest.approx(10 * result.rcp_mean / result.mean)
    assert result.filed_score_minutes == 15


@pytest.mark.parametrize(
    ("values", "expected"),
    [(PASSING, True), ([16 * STEP] * 10, False), (FAILING, False), ([*PASSING, 14 * STEP], False)],
    ids=["faster than the reference", "slower", "failed", "not yet selected"],
)
def test_scaling_json_is_missed_only_in_a_submitted_result_that_passes_with_a_factor(tmp_path, values, expected):
    assert ("scaling-missing" in codes(check_one(write_submission(tmp_path / "Org", values)))) == expected
    assert "scaling-missing" not in codes(check_one(write_result(tmp_path / "loose", values)))


@pytest.mark.parametrize(
    ("divisor", "words"), [(1, None), (32, "about the batch size"), (14, "right ruleset"), (80, "right ruleset")]
)
def test_logs_are_said_to_count_steps_only_if_they_are_off_by_about_the_batch_size(tmp_path, divisor, words):
    result = check_one(write_result(tmp_path, [15 * STEP // divisor] * 10, step=STEP // divisor))
    said = [each.message for each in result.findings if each.code == "unit-mismatch"]
    assert [words in each for each in said] == ([True] if words else [])


def test_a_nan_is_reported_only_while_no_run_stop_says_how_the_run_ended(tmp_path):
    write_result(tmp_path, [None], qualities=(3.5, math.nan))
    assert "nan-quality" not in codes(check_one(tmp_path))
    edit(tmp_path / "result_0.txt", without_last(1))
    assert finding(check_one(tmp_path), "nan-quality").file == "result_0.txt"


def test_a_run_that_stops_on_a_miss_is_reported_even_if_an_earlier_eval_met_the_target(tmp_path):
    assert "target-not-met" in codes(check_one(write_result(tmp_path, PASSING[:1], qualities=(3.2, 3.5))))


def test_a_warning_needs_attention_but_changes_the_exit_code_only_if_strict(tmp_path):
    edit(write_result(tmp_path) / "result_0.txt", lambda lines: lines[1:])
    results = check(tmp_path, ruleset="5.1")
    assert (results.exit_code(), results.exit_code(strict=True), results[0].needs_attention) == (0, 1, True)
    assert not results.filtered and Results().exit_code() == 0


def test_a_division_mismatch_names_the_log_that_differs(tmp_path):
    folder = write_submission(tmp_path)
    write_lines(folder / "result_4.txt", run_lines(15 * STEP, 4, division="open"))
    assert "1 of 10 logs, such as result_4.txt, say 'open'" in finding(check_one(folder), "division-mismatch").message


@pytest.mark.parametrize(
    ("seeds", "hole"),
    [
        ([1, 3], None),
        ([1, 2, 4], 3),
        ([10, 20, 30, 50], None),
        ([10, 20, 30, 40, 60], 50),
        ([102, 99, 100], None),
        ([103, 100, 101], 102),
    ],
)
def test_how_many_seeds_show_a_counter(tmp_path, seeds, hole):
    for number, seed in enumerate(seeds):
        lines = [event("seed", seed) if '"seed"' in line else line for line in run_lines(15 * STEP, number)]
        write_lines(tmp_path / f"result_{number}.txt", lines)
    said = [each.message for each in check_one(tmp_path).findings if each.code == "seed-gaps"]
    assert [f"No log has {hole}." in each for each in said] == ([True] if hole else [])


@pytest.mark.parametrize(("with_power", "severity"), [("", "warning"), ("a", "note"), ("ab", "warning")])
def test_a_shared_run_is_a_power_submission_if_just_one_result_has_power_logs(tmp_path, with_power, severity):
    for system in "ab":
        folder = write_submission(tmp_path / "Org", PASSING[:1], system=system)
        if system in with_power:
            (folder / "power").mkdir()
    for result in check(tmp_path, ruleset="5.1"):
        found = finding(result, "shared-runs")
        assert (found.severity, found.place) == (severity, "result_0.txt:7") and "resubmitted" not in codes(result)
        assert found.message.startswith("1 run also ") and "result_0.txt has the start" in found.message


def test_only_the_later_of_two_rounds_has_resubmitted_a_run(tmp_path):
    for name in ("5.1", "6.0"):
        write_result(tmp_path / f"training_results_v{name}", PASSING[:1])
    assert ["resubmitted" in codes(result) for result in check(tmp_path)] == [False, True]


@pytest.mark.parametrize(
    ("evals", "position"),
    [([(1, 0.5), (1, 0.7)], 1), ([(1, 0.5), (1, 0.5)], None), ([(1, 0.5), (2, 0.7)], None)],
)
def test_a_position_is_meaningless_if_it_stays_the_same_while_the_quality_changes(evals, position):
    assert constant_position([Eval(place, (quality,), 1, None) for place, quality in evals]) == position


def test_only_the_written_rules_take_the_earliest_checkpoint_that_meets_the_target():
    spec = replace(logs.SPEC, any_order=True)
    run = logs.run_of(*(logs.evaluated(1, each, logs.MET) for each in (100, 200)), logs.stopped(1), spec=spec)
    experiment = Experiment(path="", runs=(run,), policy=ValuePolicy(spec))
    assert [apply_value_policy(experiment, method)[0].value for method in ("official", "rules")] == [200, 100]


@pytest.mark.parametrize(("times", "other"), [(1 / 11, True), (1 / 9, False), (9, False), (11, True)])
def test_a_mean_ten_times_away_from_the_references_is_in_another_unit(tmp_path, times, other):
    assert ("unit-mismatch" in codes(check_one(write_result(tmp_path, [round(178_859 * times)] * 3)))) == other


def test_a_result_counts_once_for_each_of_its_notes_that_is_not_settled():
    note, settled = Finding("a", "note", ""), Finding("b", "note", "", decision="Accepted.")
    result = SimpleNamespace(findings=(note, note, settled, Finding("c", "warning", "")))
    assert note_counts([result, result]) == [("a", 2)]


def test_a_flag_that_the_official_checker_takes_only_from_the_organisation_is_reported(tmp_path):
    settings = {"benchmark": "bert", "batch_size": 256, "position": "epoch_num", "qualities": (0.7, 0.73)}
    folder = write_submission(tmp_path, PASSING[:3], extra=[event("train_samples", 2_500_000)], **settings)
    write_lines(folder / "package_checker_params", ["rcp-bert-train-samples"])
    result = check_one(folder, "4.0")
    assert result.mean == 2_500_000 and "does not find it here" in finding(result, "official-differs").message
