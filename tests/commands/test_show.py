"""`rcp-tool show` and `rcp-check --explain`: the risk before the runs, and the evidence after them."""

import pytest
from scipy import stats

from rcp_checker.base import words
from tests.support import FAILING, PASSING, STEP, check_one, rcp_check, rcp_tool, write_result


def show(benchmark, ruleset, *batch_sizes, flags=()):
    sizes = [part for size in batch_sizes for part in ("--batch-size", size)]
    return rcp_tool("show", benchmark, "--ruleset", ruleset, *sizes, *flags, "--format", "json").json


@pytest.mark.parametrize(
    ("ruleset", "benchmark", "batch_size", "chance"),
    [
        ("4.0", "stable_diffusion", 384, 0.196),
        ("6.1", "llama31_8b", 32, 0.027),
        ("6.1", "flux1", 512, 0.027),
        ("6.1", "llama2_70b_lora", 8, 0.012),
    ],
)
def test_resampled_chance_of_failing(ruleset, benchmark, batch_size, chance):
    (at,) = show(benchmark, ruleset, batch_size)["at"]
    assert at["fail_probability_resampled"] == pytest.approx(chance, abs=0.003)
    low, high = at["fail_probability_interval"]
    assert low <= chance <= high


def test_any_batch_size():
    below, exact, between, above = show("llama31_8b", "6.1", 4, 32, 48, 4096)["at"]
    assert [at["match"] for at in (below, exact, between, above)] == ["below", "exact", "interpolated", "above"]
    assert (exact["min_mean"], exact["first_passing_eval"]) == (pytest.approx(173_650, abs=1), 15 * STEP)
    assert between["fail_probability_resampled"] is None and 0 < between["fail_probability"] < 0.05
    assert below["fail_probability"] is not None and "assume" in " ".join(below["notes"])
    assert (above["min_mean"], above["fail_probability"]) == (None, None)


def test_an_answer_does_not_depend_on_the_other_questions():
    assert show("llama31_8b", "6.1", 48)["at"][0] == show("llama31_8b", "6.1", 16, 64, 48)["at"][2]


def test_finer_evals_raise_the_risk():
    """The reference's runs were rounded up to their evals, and the limit with them."""
    (usual,), (fine,) = (show("llama31_8b", "6.1", 32, flags=["--eval-interval", n])["at"] for n in (STEP, 32))
    assert fine["fail_probability"] > 0.3 and usual["fail_probability"] == pytest.approx(0.058, abs=0.01)


def test_no_spread_cannot_be_fitted():
    size = show("qwen35_397b_grpo", "6.1")["points"][0]["batch_size"]
    (at,) = show("qwen35_397b_grpo", "6.1", size)["at"]
    assert (at["fit"], at["fail_probability"]) == (None, None)
    assert "cannot be fitted" in " ".join(at["notes"])


def test_a_pruned_point_names_what_pruned_it():
    points = show("stable_diffusion", "3.1")["points"]
    (kept,) = (point["batch_size"] for point in points if not point["pruned"])
    assert {tuple(point["pruned_by"]) for point in points} == {(), (kept,)}


def test_listing_and_unknown_names():
    assert len(rcp_tool("show", "--format", "json").json["rulesets"]) == 15
    unknown = rcp_tool("show", "lama31_8b")
    assert unknown.code == 2 and "llama31_8b" in unknown.err


def test_evidence_never_changes_the_verdict(tmp_path):
    write_result(tmp_path, FAILING)
    (plain,), (full,) = (rcp_check(tmp_path, "--format", "json", *f).json["results"] for f in ([], ["--explain"]))
    assert full["explanation"] and full | {"explanation": None} == plain


@pytest.mark.parametrize("values", [PASSING, FAILING, [14 * STEP] * 10])
def test_the_p_value_is_that_of_a_pooled_t_test(tmp_path, values):
    result = check_one(write_result(tmp_path, values), explain=True)
    wanted = stats.ttest_ind_from_stats(
        result.mean, result.rcp_stdev, 8, result.rcp_mean, result.rcp_stdev, 18, alternative="less"
    )
    evidence = result.explanation
    assert evidence.p_value == pytest.approx(wanted.pvalue)
    assert (evidence.p_value < 0.05) == (result.status == "fail")
    assert evidence.speedup_interval[0] < result.rcp_mean / result.mean < evidence.speedup_interval[1]


def test_what_the_remaining_runs_must_reach(tmp_path):
    done = [14 * STEP] * 5 + [15 * STEP] * 2
    outlook = check_one(write_result(tmp_path, done), explain=True).explanation.outlook
    assert outlook.remaining_runs == 3 and 0.1 < outlook.pass_probability < outlook.pass_probability_as_reference < 1
    assert outlook.score_interval[0] <= outlook.expected_score_minutes <= outlook.score_interval[1]
    for offset, status in ((1, "pass"), (-1, "fail")):
        assert check_one(write_result(tmp_path, done + [outlook.needed_value + offset] * 3)).status == status


def test_a_result_that_can_no_longer_pass(tmp_path):
    outlook = check_one(write_result(tmp_path, FAILING[:9]), explain=True).explanation.outlook
    assert (outlook.can_pass, outlook.pass_probability) == (False, 0)


def test_the_json_gives_the_chance_of_failing_that_the_text_shows():
    (at,) = show("llama31_8b", "6.1", 32)["at"]
    text = rcp_tool("show", "llama31_8b", "--ruleset", "6.1", "--batch-size", 32).out
    assert at["fail_probability"] == at["fail_probability_averaged"] and words.chance(at["fail_probability"]) in text
