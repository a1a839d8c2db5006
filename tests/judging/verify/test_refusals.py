"""Each reason for which the package checker refuses a result's folder, and whether it can finish that step."""

import gzip
import json
import os
import time

import pytest

from rcp_checker import package
from tests.compliance.logs import line
from tests.judging.verify.packages import replace_in, write_package, write_power, write_runs, write_system
from tests.support import check_one, codes, edit, event, write_lines, write_submission


def folder_step(org, ruleset="5.1", **options):
    """Whether the folder passes, and the errors as one text."""
    _, step = package(org, ruleset=ruleset, **options).steps
    return step.passed, " ".join(step.errors)


@pytest.mark.parametrize(("count", "advice"), [(9, "Add the missing runs."), (11, "`rcp-tool select` chooses")])
def test_a_folder_needs_exactly_its_number_of_runs(tmp_path, count, advice):
    write_package(tmp_path, minutes=[10] * count)
    outcome = package(tmp_path, ruleset="5.1")
    assert outcome.steps[1].passed is False and f"finds {count}. {advice}" in outcome.steps[1].errors[0]
    repeated = any("wants exactly" in each.message for each in outcome.results[0].findings)
    assert repeated == (count > 10), "The status `incomplete` already says that runs are missing."


def test_a_compressed_log_is_not_counted(tmp_path):
    log = write_package(tmp_path) / "result_0.txt"
    log.with_suffix(".txt.gz").write_bytes(gzip.compress(log.read_bytes()))
    log.unlink()
    passed, errors = folder_step(tmp_path)
    assert passed is False and "finds 9." in errors and "unpack them" in errors


def test_the_open_division_has_no_test_of_seeds_or_rcps(tmp_path):
    write_package(tmp_path, seed=7, evals=3)
    write_system(tmp_path, division="open")
    assert folder_step(tmp_path) == (True, "")


@pytest.mark.parametrize("division", ["closed", "open"])
def test_a_log_that_is_a_broken_link_is_refused_before_there_was_a_repo_checker(tmp_path, division):
    log = write_package(
        tmp_path, name="resnet", benchmark="resnet", ruleset="1.0.0", minutes=[9] * 5, division=division
    )
    (log / "result_0.txt").unlink()
    (log / "result_0.txt").symlink_to("gone")
    passed, errors = folder_step(tmp_path, "1.0")
    assert passed is False and "leads nowhere" in errors
    assert check_one(log, ruleset="1.0").status == "error"


@pytest.mark.parametrize("division", ["closed", "open"])
def test_with_a_log_that_cannot_be_read_the_scripts_answer_is_unknown(tmp_path, division):
    (log := write_package(tmp_path, division=division) / "result_0.txt").unlink()
    os.mkfifo(log)
    outcome = package(tmp_path, ruleset="5.1")
    assert (outcome.exit_code(), outcome.verified, outcome.results[0].status) == (2, False, "error")


def test_the_summarizer_finds_power_logs_by_the_name_up_to_its_first_dot(tmp_path):
    write_power(folder := write_package(tmp_path))
    energy = package(tmp_path, ruleset="5.1").results[0].energy_joules
    (folder / "result_2.txt").rename(folder / "result_2.1.txt")
    outcome = package(tmp_path, ruleset="5.1")
    assert outcome.verified and outcome.results[0].energy_joules == energy
    (folder / "power/result_2").rename(folder / "power/result_2.1")
    assert "at its first dot" in folder_step(tmp_path)[1]


def test_equal_seeds_are_refused_unless_they_are_waived(tmp_path):
    write_package(tmp_path, seed=7)
    passed, errors = folder_step(tmp_path)
    assert passed is False and "result_5.txt and 4 more" in errors
    assert folder_step(tmp_path, seed_checker_bypass=True) == (True, "")


@pytest.mark.parametrize(("numbers", "passed"), [([0], True), ([0, 1], False)])
def test_a_status_in_other_letters_counts_as_a_failed_run(tmp_path, numbers, passed):
    replace_in(write_package(tmp_path), '"success"', '"Success"', numbers)
    found, errors = folder_step(tmp_path)
    assert (found, 'exactly the status "success"' in errors) == (passed, not passed)


def test_one_batch_size_in_quotes_stops_the_rcp_step(tmp_path):
    replace_in(write_package(tmp_path), '"global_batch_size", "value": 32', '"global_batch_size", "value": "32"')
    assert "global_batch_size '32' in result_0.txt" in folder_step(tmp_path)[1]


def test_a_repeated_event_is_refused_only_if_strict(tmp_path):
    for log in write_package(tmp_path).glob("result_[01].txt"):
        edit(log, lambda lines: [line("submission_org", "Org"), *lines])
    assert folder_step(tmp_path) == (True, "")
    assert "--strict makes warnings errors" in folder_step(tmp_path, strict=True)[1]


def test_a_fault_on_which_the_checker_crashes_is_not_forgiven_even_once(tmp_path):
    write_lines(write_power(write_package(tmp_path)) / "result_3" / "node_spare.txt", [])
    passed, errors = folder_step(tmp_path)
    assert passed is False and "result_3: The name node_spare.txt" in errors and "crashes" in errors


def test_a_file_that_is_no_log_is_refused_although_its_result_cannot_be_checked(tmp_path):
    (write_package(tmp_path) / "result_0.txt").write_text("This is no log.")
    outcome = package(tmp_path, ruleset="5.1")
    assert (outcome.steps[1].passed, outcome.results[0].status, outcome.exit_code()) == (False, "error", 1)


@pytest.mark.parametrize(("text", "words"), [(None, "is missing"), ("{", "Invalid JSON"), ("{}", "division")])
def test_a_result_is_not_accepted_without_its_systems_division(tmp_path, text, words):
    write_package(tmp_path)
    description = tmp_path / "systems" / "box.json"
    description.unlink()
    if text:
        description.write_text(text)
    outcome = package(tmp_path, ruleset="5.1")
    assert (outcome.exit_code(), outcome.results[0].exit_code()) == (1, 1) and words in outcome.steps[0].errors[0]


def write_hpc(org, scaling, count, broken=()):
    write_system(org, status="onprem", division="open")
    folder = org / "results" / "box" / scaling / "oc20"
    write_runs(folder, [10] * count, ruleset="3.0.0", benchmark="oc20", usage="hpc", division="open")
    replace_in(folder, '"key": "init_start"', '"key": "other"', broken)


@pytest.mark.parametrize(
    ("scaling", "count", "passed"), [("weak", 6, True), ("weak", 4, False), ("strong", 6, False), ("other", 5, False)]
)
def test_only_weak_scaling_may_have_more_runs(tmp_path, scaling, count, passed):
    write_hpc(tmp_path, scaling, count)
    assert folder_step(tmp_path, "3.0")[0] is passed


def test_the_table_counts_the_models_that_comply(tmp_path):
    write_hpc(tmp_path, "weak", 6, broken=[5])
    _, (record,) = package(tmp_path, ruleset="3.0").table.records()
    assert (record["oc20:number_of_models"], record["oc20:time_to_train_all"]) == (5, 250)


def test_the_filed_factor_counts_only_in_a_table_as_filed(tmp_path):
    folder = write_package(tmp_path, minutes=[10] * 10)
    write_power(folder)
    write_lines(folder / "scaling.json", [json.dumps({"scaling_factor": 2})])
    (verified,), (filed,) = (package(tmp_path, ruleset="5.1", as_filed=each).table.entries for each in (False, True))
    assert (verified.score_minutes, verified.energy_joules, verified.filed_score_minutes) == (10, 2100 * 600, 20)
    assert (filed.score_minutes, filed.energy_joules, filed.filed_factor) == (20, 2 * 2100 * 600, 2)


def test_the_table_begins_with_the_closed_division_and_its_smallest_system(tmp_path):
    for name, division, nodes in [("a", "open", 1), ("b", "closed", 4), ("c", "closed", 2)]:
        write_package(tmp_path, name, minutes=[10])
        write_system(tmp_path, name, division=division, number_of_nodes=nodes)
    assert [row.system for row in package(tmp_path, ruleset="5.1").table.rows] == ["c", "b", "a"]


@pytest.mark.parametrize(("settings", "refused"), [({}, False), ({"broken": [0, 1]}, True)])
def test_a_live_run_is_refused_for_what_it_has_logged_and_not_for_what_is_still_to_come(tmp_path, settings, refused):
    for log in write_runs(tmp_path, minutes=[10, 10], **settings).iterdir():
        edit(log, lambda lines: lines[:-4])
    assert ("too-few-compliant" in codes(check_one(tmp_path, comply=True, running=True))) == refused


@pytest.mark.parametrize(
    ("position", "options", "refused"),
    [(2, {}, True), (2, {"bert_train_samples": True}, False), (2, {"bypass": True}, False), (2_850_000, {}, False)],
)
def test_the_package_checker_ignores_the_bert_flag_in_a_results_folder(tmp_path, position, options, refused):
    bert = {"benchmark": "bert", "position": "epoch_num", "step": 1, "qualities": (0.7, 0.73), "batch_size": 448}
    folder = write_submission(tmp_path, [position] * 10, **bert, extra=[event("train_samples", 2_850_000)])
    write_lines(folder / "package_checker_params", ["rcp-bert-train-samples"])
    assert ("does not find rcp-bert-train-samples" in folder_step(tmp_path, "4.1", **options)[1]) == refused


def test_a_result_at_the_wrong_depth_stops_the_summarizer(tmp_path):
    write_package(tmp_path)
    write_runs(tmp_path / "results" / "box" / "old" / "llama31_8b", minutes=range(20, 30))
    outcome = package(tmp_path, ruleset="5.1")
    assert [entry.score_minutes for entry in outcome.table.entries] == [14.5]
    (stray,) = outcome.findings
    assert (outcome.exit_code(), stray.code, stray.file) == (1, "unknown-folder", str(tmp_path / "results/box/old"))


def test_a_backup_inside_a_result_is_only_a_warning(tmp_path):
    write_runs(write_package(tmp_path) / "old", minutes=[20, 21])
    outcome = package(tmp_path, ruleset="5.1")
    assert (outcome.exit_code(), "unknown-folder" in codes(outcome.results[1])) == (0, True)


@pytest.mark.parametrize("folder", ["results/box/old/llama31_8b", "results/box/llama31_8b/logs"])
def test_comply_refuses_a_submission_whose_only_logs_lie_too_deep(tmp_path, folder):
    write_system(tmp_path)
    write_runs(tmp_path / folder)
    assert package(tmp_path, ruleset="5.1").exit_code() == check_one(tmp_path, comply=True).exit_code() == 1


@pytest.mark.parametrize(
    ("division", "cut", "code", "verified"), [("open", 2, 1, False), ("open", 1, 0, True), ("closed", 1, 1, True)]
)
def test_the_script_takes_a_log_that_was_only_just_cut_off_as_it_is(tmp_path, division, cut, code, verified):
    name = "llama31_8b" if division == "closed" else "llama2_70b_lora"
    folder = write_package(tmp_path, name=name, benchmark=name, division=division)
    replace_in(folder, '"samples_count"', '"epoch_num": 0, "samples_count"', range(10))
    for number in range(cut):
        now = event("block_start", None, round(1000 * time.time()), samples_count=0)
        edit(folder / f"result_{number}.txt", lambda lines, last=now: [*lines[:-9], last])
    outcome = package(tmp_path, ruleset="5.1")
    assert sum(run.live for run in outcome.results[0].runs) == cut
    assert (outcome.exit_code(), outcome.verified) == (code, verified)
    assert outcome.table.entries[0].score_minutes == (15.5 if verified else None)
