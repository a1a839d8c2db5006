"""Each finding appears when it should, with its severity, and never changes the status."""

import json
import math

import pytest

from tests.support import (
    FAILING,
    PASSING,
    STEP,
    check_one,
    codes,
    edit,
    event,
    finding,
    rcp_check,
    record,
    run_lines,
    write_lines,
    write_rcps,
    write_result,
)


def only(result, code, severity, status="pass"):
    assert (result.status, [(f.code, f.severity) for f in result.findings]) == (status, [(code, severity)])
    if status == "pass":
        exit_codes = {"error": (1, 1), "warning": (0, 1), "note": (0, 0)}[severity]
        assert (result.exit_code(), result.exit_code(strict=True)) == exit_codes
    return result.findings[0]


def replace_in(path, old, new):
    edit(path, lambda lines: [line.replace(old, new) for line in lines])


def test_duplicate_run(tmp_path):
    replace_in(write_lines(write_result(tmp_path) / "result_1.txt", run_lines(15 * STEP, 0)), ": 100,", ": 7,")
    assert "result_0.txt, result_1.txt" in only(check_one(tmp_path), "duplicate-run", "error").message


def test_duplicate_seed(tmp_path):
    replace_in(write_result(tmp_path) / "result_3.txt", ": 103,", ": 100.0,")
    assert "and so does result_0.txt" in only(check_one(tmp_path), "duplicate-seed", "error").message


@pytest.mark.parametrize(("line", "found"), [(1, ["duplicate-seed"]), (2, [])])
def test_a_clash_is_one_seed_from_one_source_line(tmp_path, line, found):
    write_result(tmp_path)
    for number, lineno in ((0, 1), (5, line)):
        edit(
            tmp_path / f"result_{number}.txt",
            lambda lines, n=lineno: [event("seed", 42, file="a.py", lineno=n), *lines],
        )
    assert codes(check_one(tmp_path)) == found


def test_the_seed_bypass_makes_a_clash_a_warning(tmp_path):
    replace_in(write_result(tmp_path) / "result_3.txt", ": 103,", ": 100,")
    only(check_one(tmp_path, seed_checker_bypass=True), "duplicate-seed", "warning")
    (tmp_path / "package_checker_params").write_text("seed-checker-bypass")
    only(check_one(tmp_path), "duplicate-seed", "warning")


def test_no_seed(tmp_path):
    replace_in(write_result(tmp_path) / "result_3.txt", '"seed"', '"other_seed"')
    assert only(check_one(tmp_path), "no-seed", "warning").file == "result_3.txt"


def test_a_seed_that_every_rank_logs(tmp_path):
    edit(write_result(tmp_path) / "result_0.txt", lambda lines: [event("seed", 1, file="a.py", lineno=1)] * 2 + lines)
    assert only(check_one(tmp_path), "official-differs", "warning").place == "result_0.txt:2"


def test_one_shared_seed_without_a_source_is_no_duplicate(tmp_path):
    assert codes(check_one(write_result(tmp_path, extra=[event("seed", 42, file=None)]))) == []


@pytest.mark.parametrize("quality", [3.31, math.nan, None])
def test_target_not_met(tmp_path, quality):
    write_lines(write_result(tmp_path) / "result_2.txt", run_lines(15 * STEP, 2, qualities=(3.5, quality)))
    assert only(check_one(tmp_path), "target-not-met", "error").place == "result_2.txt:22"


@pytest.mark.parametrize(
    ("benchmark", "ruleset", "quality", "met"),
    [
        ("resnet", "4.0", 0.759, True),
        ("resnet", "4.0", 0.758, False),
        ("ssd", "1.1", 0.24, True),
        ("ssd", "2.0", 0.24, False),
        ("gpt3", "4.0", 2.68, True),
        ("gpt3", "4.0", 2.7, False),
        ("maskrcnn", "3.0", {"BBOX": 0.38, "SEGM": 0.34}, True),
        ("maskrcnn", "3.0", {"BBOX": 0.38, "SEGM": 0.33}, False),
    ],
)
def test_targets_have_a_direction(tmp_path, benchmark, ruleset, quality, met):
    write_result(tmp_path, [9], benchmark=benchmark, position="epoch_num", step=1, qualities=(None, quality))
    assert ("target-not-met" not in codes(check_one(tmp_path, ruleset))) == met


def test_trained_past_target(tmp_path):
    found = only(check_one(write_result(tmp_path, qualities=(3.3, 3.2))), "trained-past-target", "warning")
    assert "the mean would be 165,888 samples" in found.message
    assert "the verdict fail" in found.message


def test_cache_not_cleared(tmp_path):
    edit(write_result(tmp_path) / "result_5.txt", lambda lines: lines[1:])
    assert only(check_one(tmp_path), "cache-not-cleared", "warning").file == "result_5.txt"


def test_cache_clear_false(tmp_path):
    replace_in(write_result(tmp_path) / "result_5.txt", "true", "false")
    only(check_one(tmp_path), "cache-clear-false", "note")


def test_too_many_runs(tmp_path):
    assert (
        "11 runs" in only(check_one(write_result(tmp_path, [*PASSING, 15 * STEP])), "too-many-runs", "warning").message
    )


def test_conflicting_stops(tmp_path):
    edit(write_result(tmp_path) / "result_0.txt", lambda lines: [*lines, event("run_stop", status="aborted")])
    result = check_one(tmp_path)
    assert (only(result, "conflicting-stops", "warning").line, result.runs[0].converged) == (24, False)


def test_no_run_time(tmp_path):
    replace_in(write_result(tmp_path) / "result_0.txt", "run_start", "other")
    result = check_one(tmp_path)
    assert (only(result, "no-run-time", "warning").file, result.score_minutes) == ("result_0.txt", None)


@pytest.mark.parametrize(("stored", "found"), [(1.0038, []), (1.004, []), (1.005, [1]), (1, [1]), ("high", [1])])
def test_scaling_mismatch(tmp_path, stored, found):
    write_lines(write_result(tmp_path) / "scaling.json", [json.dumps({"scaling_factor": stored})])
    assert codes(check_one(tmp_path)) == ["scaling-mismatch"] * len(found)


def test_unit_mismatch_names_the_likely_cause(tmp_path):
    write_result(tmp_path / "steps", [5760] * 10, step=384)
    assert "steps" in finding(check_one(tmp_path / "steps"), "unit-mismatch").message


@pytest.mark.parametrize(
    ("samples", "flag", "advice"),
    [
        (2_850_000, False, "give --bert-train-samples"),
        (156_725_653, False, "Check that epoch_num counts samples"),
        (156_725_653, True, "leave out --bert-train-samples"),
        (None, False, "Check that epoch_num counts samples"),
    ],
)
def test_unit_mismatch_advises_the_bert_flag_only_where_it_helps(tmp_path, samples, flag, advice):
    bert = {"benchmark": "bert", "position": "epoch_num", "step": 1, "qualities": (0.7, 0.73), "batch_size": 448}
    write_result(tmp_path, [2] * 10, **bert, extra=[event("train_samples", samples)] if samples else [])
    assert advice in finding(check_one(tmp_path, "4.1", bert_train_samples=flag), "unit-mismatch").message
    text = rcp_check(tmp_path, "--ruleset", "4.1", *["--bert-train-samples"] * flag).out
    assert "without a factor" in text
    assert "Margin" not in text


def test_bypass_unneeded(tmp_path):
    params = write_lines(write_result(tmp_path) / "package_checker_params", ["rcp-bypass"])
    assert only(check_one(tmp_path), "bypass-unneeded", "note").file == str(params)


def test_allowance_used_and_methods_disagree(tmp_path):
    write_result(tmp_path, [276_480] * 3, benchmark="llama31_405b", batch_size=1152, qualities=(6, 5), step=46_080)
    later, granted = check_one(tmp_path, "5.1"), check_one(tmp_path, "5.0")
    assert [finding(each, "allowance-used").severity for each in (later, granted)] == ["warning", "note"]
    assert "--method rules` gives fail" in finding(later, "methods-disagree").message


@pytest.mark.parametrize(("batch_size", "warned"), [(3072, True), (3500, True), (4096, False)])
def test_a_check_that_relies_on_a_faulty_point(tmp_path, batch_size, warned):
    gpt3 = {"benchmark": "gpt3", "position": "epoch_num", "qualities": (2.8, 2.6), "batch_size": batch_size}
    assert ("faulty-rcp" in codes(check_one(write_result(tmp_path, [1.3e9] * 3, **gpt3), "4.1"))) == warned


def test_shipped_rcps_beside_own(tmp_path):
    rcps = write_rcps(tmp_path / "own.json", record(32, FAILING + PASSING))
    write_result(tmp_path / "own", FAILING)
    write_result(tmp_path / "shipped", [8e6] * 10, benchmark="flux1", batch_size=512, qualities=(0.6, 0.5))
    own, shipped = rcp_check(tmp_path, "--rcps", rcps, "--format", "json").json["results"]
    assert (own["rcp_source"]["name"], own["rcp_source"]["shipped"]) == (str(rcps), False)
    assert "shipped-rcps" in [each["code"] for each in shipped["findings"]]
    refused = rcp_check(tmp_path / "shipped", "--rcps", rcps)
    assert refused.code == 2
    assert "the results need flux1" in refused.err


def test_a_pass_with_an_error_says_so_in_its_heading(tmp_path):
    assert rcp_check(write_result(tmp_path), "--ruleset", "5.1").out.startswith("PASS  ")
    (tmp_path / "result_1.txt").write_bytes((tmp_path / "result_0.txt").read_bytes())
    outcome = rcp_check(tmp_path, "--ruleset", "5.1")
    assert outcome.code == 1 and outcome.out.startswith("PASS, BUT WITH AN ERROR")
