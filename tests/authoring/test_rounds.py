"""`show --results` and `diff --results`: how RCPs served a round, and whom new ones would affect."""

import json

import pytest

import rcp_checker
from rcp_checker.report.plot.coverage import coverage_figure
from tests.support import (
    PASSING,
    STEP,
    codes,
    finding,
    rcp_tool,
    record,
    write_lines,
    write_rcps,
    write_result,
    write_submission,
)

SLOW = [19 * STEP] * 10
# The olympic mean of this point is 14.5 evals, as is that of PASSING.
RUNS = [13 * STEP] * 4 + [14 * STEP] * 6 + [15 * STEP] * 6 + [16 * STEP] * 4


@pytest.fixture
def tree(tmp_path):
    return tmp_path / "training_results_v5.1"


def submit(tree, name, values=PASSING, accelerators=8, division="closed", **settings):
    write_submission(tree / name, values, division=division, **settings)
    system = {"division": division, "number_of_nodes": 1, "accelerators_per_node": accelerators}
    write_lines(tree / name / "systems" / "box.json", [json.dumps(system | {"accelerator_model_name": "Chip"})])


def submit_at(tree, *sizes):
    for number, size in enumerate(sizes):
        submit(tree, f"Org{number}", SLOW, batch_size=size)
    return tree


def coverage(tree, **options):
    return rcp_checker.show("llama31_8b", results=tree, **options).coverage


def test_each_batch_size_is_set_against_the_curve(tree):
    outcome = rcp_tool("show", "llama31_8b", "--results", submit_at(tree, 32, 48, 48, 48, 80), "--format", "json")
    sizes = outcome.json["coverage"]["batch_sizes"]
    assert [(each["batch_size"], each["results"], each["nearest_batch_size"]) for each in sizes] == [
        (32, 1, 32),
        (48, 3, 64),
        (80, 1, 96),
    ]
    midway = (178_859 + 226_645) / 2
    assert (sizes[1]["times_apart"], sizes[1]["rcp_mean"]) == pytest.approx((64 / 48, midway), rel=1e-5)
    assert sizes[1]["gap_percent"] == pytest.approx(100 * (19 * STEP / midway - 1), abs=0.01)
    assert ([each["failed"] for each in sizes], outcome.json["ruleset"]) == ([0, 0, 1], "5.1.0")


@pytest.mark.parametrize(
    ("sizes", "wanted", "answer"),
    [
        ((32, 32, 32, 36, 36, 48), 36, "Measure batch size 36 next."),
        ((36, 48), 48, "Measure batch size 48 next."),
        ((36, 36, 256), 256, "Measure batch size 256 next."),
        ((32, 64), None, "No further point is needed."),
    ],
)
def test_the_next_point_is_the_answer(tree, sizes, wanted, answer):
    assert coverage(submit_at(tree, *sizes)).next_batch_size == wanted
    assert rcp_tool("show", "llama31_8b", "--results", tree).out.splitlines()[2] == answer


def test_a_pruned_point_is_to_be_tuned_and_not_measured(tree, tmp_path):
    rcps = write_rcps(tmp_path / "new.json", record(32, [run + 3 * STEP for run in RUNS]), record(64, RUNS))
    outcome = rcp_tool("show", "llama31_8b", "--results", submit_at(tree, 32), "--rcps", rcps)
    assert "Tune the point at batch size 32 next." in outcome.words


@pytest.mark.parametrize(("ruleset", "percent"), [("5.1", 100 * (178_858.67 / 178_176 - 1)), ("2.0", 0)])
def test_what_scaling_cost(tmp_path, ruleset, percent):
    rcps = write_rcps(tmp_path / "new.json", record(32, [14 * STEP] * 9 + [15 * STEP] * 11))
    (result,) = coverage(write_result(tmp_path / "result"), ruleset=ruleset, rcps=rcps).results
    assert (result.scaling_cost_percent, result.scaling_cost_minutes) == pytest.approx(
        (percent, percent / 10), abs=1e-4
    )


def test_open_results_are_counted_and_unreadable_ones_named(tree):
    submit(tree, "Good")
    submit(tree, "Open", division="open", batch_size=48)
    submit(tree, "Short", PASSING[:4], batch_size=48)
    shown = rcp_checker.show("llama31_8b", results=tree)
    assert (len(shown.coverage.results), shown.coverage.skipped, shown.coverage.next_batch_size) == (1, 1, None)
    assert "Short" in finding(shown, "not-checked").file


def test_the_picture_shows_each_count_and_the_next_point(tree, tmp_path):
    submit(submit_at(tree, 48, 48, 64), "Scaled")
    shown = rcp_checker.show("llama31_8b", results=tree)
    _, counts, costs = coverage_figure(shown.curve, shown.coverage, {}).axes
    marks = [tuple(line.get_xydata()[0]) for line in counts.lines if line.get_marker() == "o"]
    assert marks == [(32, 1), (48, 2), (64, 1)] and "48, is the point to measure next" in counts.get_title()
    assert max(costs.lines[0].get_ydata()) == pytest.approx(0.383, abs=0.001)
    assert rcp_tool("show", "llama31_8b", "--results", tree, "--plot", tmp_path / "round.svg").code == 0
    assert "point to measure next" in (tmp_path / "round.svg").read_text()


def test_flux1_needs_a_point_at_2304(published):
    found = rcp_checker.show("flux1", results=published / "training_results_v5.1").coverage
    assert (found.next_batch_size, found.next_point.results, len(found.results)) == (2304, 6, 16)


def diff_arguments(tmp_path, tree, runs):
    new, old = (
        write_rcps(tmp_path / name, record(32, each)) for name, each in (("new.json", runs), ("old.json", RUNS))
    )
    return "diff", new, old, "--results", tree


def test_diff_shows_whose_score_and_rank_change(tree, tmp_path):
    submit(tree, "Scaled", minutes=10)
    submit(tree, "Overtakes", SLOW, minutes=10.1)
    submit(tree, "Larger", SLOW, accelerators=16, minutes=5)
    arguments = diff_arguments(tmp_path, tree, [run + STEP // 4 for run in RUNS])
    found = rcp_tool(*arguments, "--format", "json").json
    (scaled,), (other,) = found["affected"], found["displaced"]
    assert (scaled["old_score_minutes"], scaled["new_score_minutes"]) == pytest.approx((10, 10 * 14.75 / 14.5))
    assert [(each["old_rank"]["place"], each["new_rank"]["place"]) for each in (scaled, other)] == [(1, 2), (2, 1)]
    words = rcp_tool(*arguments).words
    assert words.startswith("Of the 3 llama31_8b results") and "1 its score, and 2 their rank" in words
    assert "10.00 to 10.17 1 to 2 of 2" in words and "Larger" not in words


def test_a_result_that_would_fail_loses_its_score_and_rank(tree, tmp_path):
    submit(tree, "Fails")
    arguments = diff_arguments(tmp_path, tree, [run + 3 * STEP for run in RUNS])
    (fails,) = rcp_tool(*arguments, "--format", "json").json["affected"]
    assert (fails["new_status"], fails["new_score_minutes"], fails["new_rank"]) == ("fail", None, None)
    assert "1 result that passed would no longer pass" in rcp_tool(*arguments).words


def test_a_round_without_the_benchmark_is_said_to_be_so(tree, tmp_path):
    submit(tree, "Other", benchmark="gpt_oss_20b")
    words = rcp_tool(*diff_arguments(tmp_path, tree, RUNS)).words
    assert words.startswith("No result of llama31_8b was found") and "gpt_oss_20b" in words and "0 of 0" not in words
    assert "no-result" in codes(rcp_checker.show("llama31_8b", results=tree))
    assert "No further point" not in rcp_tool("show", "llama31_8b", "--results", tree).words


def test_of_several_rounds_the_newest_gives_the_rcps(tmp_path):
    for name in ("v5.1", "v6.0"):
        submit(tmp_path / f"training_results_{name}", "box")
    outcome = rcp_tool("show", "llama31_8b", "--results", tmp_path)
    assert "Results of 5.1.0 are checked here under 6.0.0. To leave them out" in outcome.words
    alone = rcp_tool("show", "llama31_8b", "--results", tmp_path / "training_results_v5.1", "--ruleset", "6.0")
    assert "Results of 5.1.0 are checked here under 6.0.0. That is a fair test only if" in alone.words
