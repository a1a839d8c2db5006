"""A plain check warns of what it can see that the official tools refuse."""

import json

import pytest

from rcp_checker import check
from tests.compliance.logs import compliance_of, compliant_lines, line, without
from tests.support import check_one, codes, edit, finding, rcp_check, write_lines, write_result, write_submission


def with_seeds(folder, seeds):
    for number, seed in enumerate(seeds):
        edit(folder / f"result_{number}.txt", lambda lines, seed=seed: [line("seed", seed), *without(lines, "seed")])
    return folder


@pytest.mark.parametrize("seed", [[1000], "0x7e6b", "12.0", {"data": 1}, float("nan")])
def test_a_seed_that_is_no_number(tmp_path, seed):
    found = finding(check_one(with_seeds(write_result(tmp_path), [seed])), "official-differs")
    assert (found.severity, found.file, found.line) == ("warning", "result_0.txt", 1)
    assert "seed check refuses" in found.message


@pytest.mark.parametrize("seed", ["7", 7.0, -7, 2**64])
def test_a_whole_number_is_a_seed_however_it_is_logged(tmp_path, seed):
    assert codes(check_one(with_seeds(write_result(tmp_path), [seed]))) == []


@pytest.mark.parametrize(("seeds", "refused"), [([0.25, 0.5], True), ([0, 0.5], True), ([7.5, 8.5], False)])
def test_fractions_are_refused_where_they_are_cut_to_one_seed(tmp_path, seeds, refused):
    assert codes(check_one(with_seeds(write_result(tmp_path), seeds))) == ["official-differs"] * refused


def test_the_official_bypass_waives_odd_seeds(tmp_path):
    folder = with_seeds(write_submission(tmp_path), [[1], 0.25, 0.5])
    (folder / "package_checker_params").write_text("seed-checker-bypass")
    assert "official-differs" not in codes(check_one(tmp_path))


@pytest.mark.parametrize(("kept", "lacking"), [(0, "submission_benchmark or global_batch_size or seed"), (5, "seed")])
def test_a_failed_run_must_still_say_what_it_was(tmp_path, kept, lacking):
    edit(write_result(tmp_path) / "result_0.txt", lambda lines: lines[:kept])
    assert f"There is no {lacking} in result_0.txt" in finding(check_one(tmp_path), "official-differs").message
    assert rcp_check(tmp_path, "--ruleset", "5.1", "--strict").code == 1


@pytest.mark.parametrize(("division", "count"), [("closed", 4), ("open", 4), ("open", 5)])
def test_weak_scaling_with_too_few_models(tmp_path, division, count):
    write_lines(tmp_path / "systems" / "box.json", [json.dumps({"division": division})])
    for number in range(count):
        lines = compliant_lines("oc20", "3.0.0", usage="hpc", division=division, number=number)
        write_lines(tmp_path / "results" / "box" / "weak" / "oc20" / f"result_{number}.txt", lines)
    said = [each.message for each in check_one(tmp_path, "3.0").findings if each.code == "official-differs"]
    assert ["trains 4 models" in each and "at least 5" in each for each in said] == [True] * (count < 5)


def schedule_findings(folder, benchmark, change, ruleset="6.1.0"):
    """For three runs, of which the first has its evals' positions changed. They agree with the rule files."""
    for number in range(3):
        lines = compliant_lines(benchmark, ruleset, number=number, evals=8)
        places = [place for place, each in enumerate(lines) if "eval_accuracy" in each]
        events = [json.loads(lines[place].partition(" ")[2]) for place in places]
        positions = [each["metadata"]["samples_count"] for each in events]
        for place, event, position in zip(places, events, positions if number else change(positions), strict=True):
            lines[place] = line("eval_accuracy", event["value"], event["time_ms"], samples_count=position)
        write_lines(folder / f"result_{number}.txt", lines)
    (result,) = check(folder, ruleset=ruleset)
    found = [each for each in result.findings if each.code in ("eval-schedule", "official-differs")]
    assert compliance_of((folder / "result_0.txt").read_bytes(), ruleset).complies == (not found)
    return [(each.code, each.message) for each in found]


def one_later(positions):
    return [each + positions[1] - positions[0] for each in positions]


@pytest.mark.parametrize("benchmark", ["deepseekv3_671b", "dlrmv4", "qwen35_397b_grpo"])
def test_an_exact_first_eval_allows_no_step_off(tmp_path, benchmark):
    assert schedule_findings(tmp_path, benchmark, list) == []
    ((code, message),) = schedule_findings(tmp_path, benchmark, one_later)
    assert (code, message[:20], message[-21:]) == ("eval-schedule", "The first eval is at", "refuses result_0.txt.")


def test_the_step_is_named_and_only_from_the_ruleset_that_demands_it(tmp_path):
    assert "the rules say 704,512 samples (step 43)" in schedule_findings(tmp_path, "deepseekv3_671b", one_later)[0][1]
    assert schedule_findings(tmp_path, "deepseekv3_671b", one_later, "6.0.0") == []


@pytest.mark.parametrize(
    ("benchmark", "off_grid", "skipped"),
    [("deepseekv3_671b", 0, 0), ("dlrmv4", 1, 0), ("qwen35_397b_grpo", 1, 1)],
)
def test_later_evals_are_exact_as_far_as_the_rule_file_says(tmp_path, benchmark, off_grid, skipped):
    assert len(schedule_findings(tmp_path, benchmark, lambda at: [*at[:7], at[7] + 1])) == off_grid
    assert len(schedule_findings(tmp_path, benchmark, lambda at: at[:7] + one_later(at)[7:])) == skipped


def test_checkpoints_that_are_evaluated_out_of_order(tmp_path):
    ((code, message),) = schedule_findings(tmp_path, "qwen35_397b_grpo", lambda at: [at[1], at[0], *at[2:]])
    assert code == "official-differs"
    assert "in order in result_0.txt" in message


@pytest.mark.parametrize("shift", [-256, 128], ids=["too early", "between two steps"])
def test_a_checkpoint_off_the_schedule_is_more_than_out_of_order(tmp_path, shift):
    ((code, _),) = schedule_findings(tmp_path, "qwen35_397b_grpo", lambda at: [at[1], at[0] + shift, *at[2:]])
    assert code == "eval-schedule"


@pytest.mark.parametrize(
    ("case", "path", "ruleset", "code"),
    [
        ("seed-not-a-number", "Org", "5.1", "official-differs"),
        ("empty-log", "Org", "5.1", "official-differs"),
        ("first-eval-late", ".", "6.1", "eval-schedule"),
    ],
)
def test_the_shared_cases(cases, case, path, ruleset, code):
    assert finding(check_one(cases / case / path, ruleset), code).severity == "warning"
