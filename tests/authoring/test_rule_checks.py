"""`lint`, `author` and `diff` warn of what the rules forbid in an RCP."""

import json

import pytest

import rcp_checker
from tests.authoring.test_author import RATE, write_reference
from tests.authoring.test_lint import LARGER, RUNS
from tests.support import PASSING, STEP, codes, edit, event, finding, rcp_tool, record, write_rcps

WRONG_BETA = event("opt_adamw_beta_1", 0.8)


def linted(tmp_path, **fields):
    return rcp_checker.lint(write_rcps(tmp_path / "new.json", record(32, RUNS, **fields), *LARGER), ruleset="5.1")


def diffed(tmp_path, old, new):
    paths = (write_rcps(tmp_path / name, point, *LARGER) for name, point in (("new.json", new), ("old.json", old)))
    return rcp_checker.diff(*paths, ruleset="5.1")


@pytest.mark.parametrize("precision", ["FP8", "fp16", "TF32", "MXFP4", "BF16 with FP8 matmuls", "mixed", "int8"])
def test_a_forbidden_precision(tmp_path, precision):
    outcome = linted(tmp_path, Precision=precision)
    assert precision in finding(outcome, "forbidden-precision").message
    assert (outcome.exit_code(), outcome.exit_code(strict=True)) == (0, 1)


@pytest.mark.parametrize("precision", ["FP32", "bf16", "bfloat16", "float32", "BF16 with FP32 master weights", ""])
def test_an_allowed_precision_in_any_spelling(tmp_path, precision):
    assert "forbidden-precision" not in codes(linted(tmp_path, Precision=precision))


def test_author_warns_of_a_precision_that_is_given_or_logged(tmp_path):
    assert (
        "FP8" in finding(rcp_checker.author(write_reference(tmp_path), precision="FP8"), "forbidden-precision").message
    )
    write_reference(tmp_path, extra=[event("lowest_numerical_precision_linear", "fp8")])
    found = finding(rcp_checker.author(tmp_path, precision="BF16"), "forbidden-precision")
    assert (found.file, found.line) == (str(tmp_path / "00.log"), 7) and "20 of 20 logs" in found.message


@pytest.mark.parametrize(("others", "warned"), [(0, True), (1, True), (2, False)])
def test_the_rules_ask_for_three_batch_sizes(tmp_path, others, warned):
    path = write_rcps(tmp_path / "new.json", record(32, RUNS), *LARGER[:others])
    assert ["too-few-batch-sizes" in codes(each(path)) for each in (rcp_checker.lint, rcp_checker.diff)] == [warned] * 2


def test_author_counts_the_batch_sizes_of_the_whole_file(tmp_path):
    assert "too-few-batch-sizes" in codes(rcp_checker.author(write_reference(tmp_path), ruleset="5.1"))
    assert "too-few-batch-sizes" not in codes(rcp_checker.author(tmp_path, ruleset="5.1", merge=True))


@pytest.mark.parametrize("value", [0.8, "0.8"])
def test_a_hyperparameter_that_breaks_a_rule(tmp_path, value):
    found = finding(linted(tmp_path, Hyperparams={"opt_adamw_beta_1": value}), "forbidden-setting")
    assert "opt_adamw_beta_1 is 0.8, and must be 0.9" in found.message and found.line == 2


@pytest.mark.parametrize(
    "stated", [{"opt_adamw_beta_1": "0.9"}, {"opt_adamw_beta_1": 0.9001}, {"opt_name": "AdamW"}, {"unheard_of": [1]}]
)
def test_spelling_and_rounding_break_no_rule(tmp_path, stated):
    assert "forbidden-setting" not in codes(linted(tmp_path, Hyperparams=stated))


def test_a_batch_size_that_the_rules_forbid(tmp_path):
    path = write_rcps(tmp_path / "new.json", record(8192, RUNS, "deepseekv3_671b"))
    assert "at least 15360" in finding(rcp_checker.lint(path, ruleset="6.1"), "forbidden-setting").message


def test_a_logged_setting_that_breaks_a_rule_is_said_once_with_its_place(tmp_path):
    logs = write_reference(tmp_path / "logs")
    for name in ("03.log", "04.log"):
        edit(logs / name, lambda lines: [event("eval_samples", 2048), *lines])
    draft = rcp_checker.author(logs, ruleset="5.1", output=tmp_path / "new.json")
    pilot = rcp_checker.author(logs, ruleset="5.1", pilot=True)
    for outcome in (draft, pilot, rcp_checker.lint(tmp_path / "new.json", ruleset="5.1", logs=logs)):
        said = str(finding(outcome, "forbidden-setting"))
        assert all(part in said for part in ("03.log:1", "2 of 20 logs", "eval_samples is 2048, and must be 1024"))


def test_a_breach_in_both_the_point_and_its_logs_is_said_once(tmp_path):
    draft = rcp_checker.author(write_reference(tmp_path, extra=[*RATE, WRONG_BETA]), ruleset="5.1")
    assert "opt_adamw_beta_1" in finding(draft, "forbidden-setting").message and draft.exit_code() == 0


def test_a_round_without_rule_files_says_so_and_a_wrong_checkout_is_refused(tmp_path):
    path = write_rcps(tmp_path / "new.json", record(32, RUNS, Hyperparams={"opt_adamw_beta_1": 0.8}), *LARGER)
    found = codes(rcp_checker.lint(path, ruleset="99.0"))
    assert "rules-not-checked" in found and "forbidden-setting" not in found
    assert rcp_tool("lint", path, "--rules", tmp_path).code == 2


def test_the_shipped_rcps_break_no_rule_but_for_one_short_file():
    found = [each for each in rcp_checker.lint().findings if each.code.startswith(("forbidden", "too-few-batch"))]
    assert [(each.code, each.file) for each in found] == [("too-few-batch-sizes", "rcps/hpc_3.0.0/rcps_openfold.json")]


def test_diff_warns_of_forbidden_values_only_in_the_points_that_change(tmp_path):
    low = record(32, RUNS, Precision="FP8")
    assert codes(diffed(tmp_path, record(32, RUNS), low)) == ["forbidden-precision"]
    assert codes(diffed(tmp_path, low, low)) == []


@pytest.mark.parametrize(
    ("runs", "stated", "warned"),
    [
        (RUNS, {"opt_base_learning_rate": 0.002}, True),
        (RUNS[::-1], {"opt_base_learning_rate": 0.002}, True),
        ([14 * STEP, *RUNS[1:]], {"opt_base_learning_rate": 0.002}, False),
        (RUNS, {"opt_base_learning_rate": "1e-3"}, False),
        (RUNS, {"opt_base_learning_rate": 0.001, "opt_name": "adamw"}, False),
    ],
)
def test_diff_warns_when_hyperparameters_change_and_the_runs_do_not(tmp_path, runs, stated, warned):
    old = record(32, RUNS, Hyperparams={"opt_base_learning_rate": 0.001})
    found = diffed(tmp_path, old, record(32, runs, Hyperparams=stated)).findings
    assert [each.code for each in found] == ["unchanged-runs"] * warned
    assert all("opt_base_learning_rate goes from 0.001 to 0.002" in each.message for each in found)


def test_new_logs_with_the_old_values_are_new_runs(tmp_path):
    def point(name, rate):
        logs = write_reference(tmp_path / name, PASSING * 2, extra=[event("opt_base_learning_rate", rate)])
        return json.loads(rcp_checker.author(logs).text)

    assert "unchanged-runs" not in codes(diffed(tmp_path, point("old", 0.001), point("new", 0.002)))


@pytest.mark.parametrize(("end", "warned"), [(1e-4, True), (4e-5, False), ("4.01e-5", False)])
def test_a_setting_that_the_written_rules_tie_to_another(tmp_path, end, warned):
    stated = {"opt_base_learning_rate": 4e-4, "opt_end_learning_rate": end}
    path = write_rcps(tmp_path / "new.json", record(32, RUNS, "gpt_oss_20b", Hyperparams=stated))
    for command in (rcp_checker.lint, rcp_checker.diff):
        assert ("forbidden-setting" in codes(command(path, ruleset="6.1"))) == warned
