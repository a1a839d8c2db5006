"""What `rcp-tool package` says of generated submissions: its first sentence, its reasons and its table."""

import csv
import io
import json

import pytest

from rcp_checker import package
from tests.judging.verify.packages import (
    copy_of_mlperf_logging,
    replace_in,
    slow_down_rcps,
    write_package,
    write_power,
    write_system,
)
from tests.support import codes, edit, finding, rcp_tool, snapshot, write_lines


@pytest.fixture
def org(tmp_path):
    return tmp_path / "Org"


def report(path, *options, ruleset="5.1"):
    return rcp_tool("package", path, "--ruleset", ruleset, *options)


def table(path, *options, **ruleset):
    return list(csv.DictReader(io.StringIO(report(path, "--format", "csv", *options, **ruleset).out)))


def test_a_sound_submission_is_accepted_and_left_as_it_was(org):
    write_package(org)
    before, outcome = snapshot(org), report(org)
    assert (outcome.code, outcome.out.splitlines()[0]) == (0, "This submission will be accepted.")
    assert snapshot(org) == before


def test_errors_come_before_warnings_and_both_before_the_table(org):
    write_package(org, broken=[0, 1])
    write_system(org, status="onprem")
    outcome = report(org)
    assert outcome.code == 1
    assert outcome.words.startswith(
        "This submission will not be accepted: the verify script refuses its system descriptions and 1 folder"
    )
    parts = ("[bad-system]", "[too-few-compliant]", "eval_samples is 512, and must be 1024", "benchmark score")
    places = [outcome.words.index(part) for part in parts]
    assert places == sorted(places)


def test_one_log_that_does_not_comply_is_accepted_and_shown(org):
    write_package(org, broken=[0])
    outcome = report(org)
    assert outcome.code == 0
    assert "must be 1024. (result_0.txt:" in outcome.words
    assert "15.50 1.0000 1 log refused" in outcome.words
    strict = report(org, "--strict")
    assert strict.code == 1
    assert "but has warnings, and --strict allows none" in strict.words
    assert "15.50 1.0000 not accepted" in strict.words


def test_the_log_of_a_failed_run_is_named_although_it_is_only_a_note(org):
    folder = write_package(org)
    lines = (folder / "result_4.txt").read_text().splitlines(keepends=True)
    last_eval = max(number for number, line in enumerate(lines) if '"eval_accuracy"' in line)
    (folder / "result_4.txt").write_text("".join(lines[:last_eval]))
    outcome = report(org)
    assert outcome.code == 0
    assert "result_4.txt" in outcome.words.partition("note [not-compliant]")[2]


@pytest.mark.parametrize(
    ("name", "code", "first"),
    [
        ("llama3_8b", "unknown-folder", "will not be accepted"),
        ("llama2_70b_lora", "wrong-folder", "will be accepted, with 1 warning."),
    ],
)
def test_a_folder_with_another_name_than_its_logs(org, name, code, first):
    write_package(org, name=name)
    assert "llama31_8b" in finding(package(org, ruleset="5.1").results[0], code).message
    assert report(org).words.startswith(f"This submission {first}")


def test_an_assumed_ruleset_is_said_at_once(org):
    write_package(org)
    assert "in results. This assumes the rules of 6.1.0." in rcp_tool("package", org).words
    assert "assumes" not in report(org).words


def test_a_round_names_the_organisations_that_are_refused(tmp_path):
    write_package(tmp_path / "Sound")
    write_package(tmp_path / "Fast", evals=10)
    assert report(tmp_path).words.startswith("1 of 2 submissions will not be accepted as they stand: Fast.")


def test_the_csv_has_a_row_for_each_system(org):
    folder = write_package(org)
    write_power(folder)
    (folder / "scaling.json").write_text(json.dumps({"scaling_factor": 1.1}))
    write_package(org, "other", minutes=range(20, 30))
    write_system(org, "other", number_of_nodes="4", status="onprem")
    columns = ("llama31_8b", "llama31_8b:rcp_scaling_factor", "llama31_8b:Energy", "accelerators_count")
    assert [table(org)[0][name] for name in ("llama31_8b", "llama31_8b:as_filed")] == ["14.5", str(14.5 * 1.1)]
    first, second = table(org, "--as-filed")
    assert [float(first[name]) for name in columns] == pytest.approx([14.5 * 1.1, 1.1, 2100 * 14.5 * 60 * 1.1, 16])
    assert [second[name] for name in columns] == ["24.5", "1.0", "", "32"]
    assert [row["llama31_8b:accepted"] for row in (first, second)] == ["true", "false"]
    assert first["rgat"] == ""


def test_the_table_has_the_declared_precisions_from_6_1(org):
    folder = write_package(org, ruleset="6.1.0")
    replace_in(folder, '_in_linear", "value": "fp64"', '_in_linear", "value": "fp8"', range(10))
    (row,) = table(org, ruleset="6.1")
    assert [row[f"llama31_8b:precision_in_{part}"] for part in ("linear", "attn")] == ["fp8", "fp64"]
    assert "fp8/fp64/fp64" in report(org, ruleset="6.1").words


def test_it_judges_by_the_installed_rcps(org, tmp_path, monkeypatch):
    write_package(org)
    installed = copy_of_mlperf_logging(tmp_path / "site")
    slow_down_rcps(installed)
    monkeypatch.syspath_prepend(installed.parent)
    assert package(org, ruleset="5.1").results[0].status == "fail"


def test_the_official_checker_agrees_and_writes_nothing(org):
    write_package(org, broken=[0])
    write_package(org, "other", minutes=range(20, 30), broken=[0, 1])
    before, outcome = snapshot(org), package(org, ruleset="5.1", official=True)
    assert [step.passed for step in outcome.official_steps] == [step.passed for step in outcome.steps]
    assert [step.passed for step in outcome.steps] == [True, True, False]
    assert "official-disagrees" not in codes(outcome)
    assert snapshot(org) == before


def test_a_disagreement_with_the_official_checker_is_an_error(org, monkeypatch):
    write_package(org, broken=[0])
    monkeypatch.setattr("rcp_checker.compliance.evaluator.Evaluator.verdict", lambda self: ((), ()))
    outcome = package(org, ruleset="5.1", official=True)
    assert outcome.exit_code() == 1
    assert "give the score 15.5, and rcp-check gives 14.5" in finding(outcome, "official-disagrees").message


@pytest.mark.parametrize("name", [".hidden", "results/box/logs/notes.txt", "package_checker_params"])
def test_the_official_tools_take_every_step_of_the_script_on_a_copy(org, name):
    write_lines(write_package(org, evals=15) / "scaling.json", ['{"scaling_factor": 3}'])
    write_lines(org / name, ["rcp_bypass"])
    before, outcome = snapshot(org), package(org, ruleset="5.1", official=True)
    assert (outcome.official_steps[-1].passed, outcome.verified, snapshot(org)) == (False, False, before)
    assert "official-disagrees" not in codes(outcome)


def test_the_first_sentence_gives_the_true_reason(org):
    write_package(org, evals=10)
    write_system(org, division="Closed")
    assert (
        "passes the verify script, but is not ready: rcp-check's own checks give the status fail." in report(org).words
    )


def test_an_eval_after_the_run_stop_is_accepted(org):
    edit(write_package(org) / "result_0.txt", lambda lines: [*lines[:-3], lines[-1], *lines[-3:-1]])
    outcome = package(org, ruleset="5.1")
    assert (outcome.exit_code(), finding(outcome.results[0], "target-not-met").severity) == (0, "warning")


@pytest.mark.parametrize(
    ("case", "exit_code", "score", "words"),
    [
        ("one-not-compliant", 0, pytest.approx(15.825), "eval_samples is 512, and must be 1024. (result_0.txt:"),
        ("two-not-compliant", 1, None, "eval_samples is 512, and must be 1024"),
        ("misnamed-folder", 1, None, "Did you mean llama31_8b?"),
    ],
)
def test_the_shared_cases(cases, case, exit_code, score, words):
    outcome = report(cases / case / "Org")
    assert (outcome.code, words in outcome.words) == (exit_code, True)
    assert package(cases / case / "Org", ruleset="5.1").results[0].official_score_minutes == score
