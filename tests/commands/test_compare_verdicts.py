"""`rcp-tool compare` gives the RCP verdicts first, and keeps what changes no decision for --verbose."""

import pytest

import rcp_checker
from rcp_checker.report.plot.changes import comparison_figure
from tests.commands.test_compare import MINUTES, write_runs
from tests.support import FAILING, PASSING, STEP, rcp_tool, write_result, write_submission

FASTER = [0.8 * time for time in MINUTES]


def compare(base, candidate, *options):
    return rcp_tool("compare", base, candidate, "--ruleset", "5.1", *options)


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_a_candidate_that_fails_is_never_called_improved(tmp_path, format):
    outcome = compare(write_runs(tmp_path / "a"), write_runs(tmp_path / "b", FASTER, FAILING), "--format", format)
    assert outcome.words.startswith("The candidate fails the RCP test. The base passes")
    assert "improved" not in outcome.words.lower() and "but rejected" in outcome.words and outcome.code == 0


def test_the_json_and_the_picture_say_so_too(tmp_path):
    sides = write_runs(tmp_path / "a"), write_runs(tmp_path / "b", FASTER, FAILING)
    (pair,) = compare(*sides, "--format", "json").json["pairs"]
    assert (pair["base_rcp"]["status"], pair["candidate_rcp"]["status"]) == ("pass", "fail")
    assert [metric["void"] for metric in pair["metrics"]] == [True] * 3
    titles = [axes.get_title() for axes in comparison_figure(rcp_checker.compare(*sides, ruleset="5.1")).axes]
    assert ["but rejected" in title for title in titles] == [True] * 3


def test_a_candidate_that_passes_has_improved(tmp_path):
    words = compare(write_runs(tmp_path / "a"), write_runs(tmp_path / "b", FASTER)).words
    assert words.startswith("Each side passes the RCP test.") and "The time to train improved (-20.0%)" in words


def test_too_few_runs_for_a_verdict_are_still_held_against_the_limit(tmp_path):
    words = compare(write_runs(tmp_path / "a"), write_runs(tmp_path / "b", FASTER[:5], FAILING)).words
    assert words.startswith("The candidate has no RCP verdict yet") and "is below the limit of 173,650" in words
    assert "too fast so far" in words and "improved, if it passes" in words


def test_a_rejection_says_if_its_ruleset_is_assumed(tmp_path):
    sides = write_runs(tmp_path / "a"), write_runs(tmp_path / "b", FASTER, FAILING)
    assert "assumed" in rcp_tool("compare", *sides).words and "assumed" not in compare(*sides).words


def test_unchanged_pairs_are_shown_only_with_verbose(tmp_path):
    for name, minutes, values in (("same", MINUTES, PASSING), ("faster", FASTER, PASSING), ("zfails", FASTER, FAILING)):
        write_runs(tmp_path / "a" / name)
        write_runs(tmp_path / "b" / name, minutes, values)
    sides = tmp_path / "a", tmp_path / "b"
    words = compare(*sides).words
    assert "Nothing changed in 1 pair" in words and "b/same" not in words
    assert words.index("b/zfails") < words.index("b/faster")
    assert (
        "b/same" in compare(*sides, "--verbose").words and len(compare(*sides, "--format", "json").json["pairs"]) == 3
    )


def test_a_rank_correlation_is_shown_only_with_verbose(tmp_path):
    sides = write_runs(tmp_path / "a"), write_runs(tmp_path / "b", [12 - 0.3 * number for number in range(10)])
    assert "drifts" in compare(*sides).words and "Kendall" not in compare(*sides).words
    assert "Kendall" in compare(*sides, "--verbose").words and "Kendall" in compare(*sides, "--format", "json").out


@pytest.mark.parametrize(("evals", "batch_size", "void"), [(13, 32, True), (15, 32, False), (15, 4096, True)])
def test_an_incomplete_candidate_that_cannot_pass_has_not_improved(tmp_path, evals, batch_size, void):
    base = write_result(tmp_path / "base", [20 * STEP, 21 * STEP] * 5, batch_size=batch_size)
    candidate = write_result(tmp_path / "candidate", [evals * STEP] * 9, batch_size=batch_size)
    (pair,) = rcp_tool("compare", base, candidate, "--ruleset", "5.1", "--format", "json").json["pairs"]
    assert (pair["candidate_rcp"]["status"], pair["metrics"][0]["void"]) == ("incomplete", void)
    assert ("improved" in rcp_tool("compare", base, candidate, "--ruleset", "5.1").out) != void


@pytest.mark.parametrize("untimed", ["a", "b"])
def test_a_pair_without_times_is_drawn_in_the_first_panel_alone(tmp_path, untimed):
    for side in ("base", "candidate"):
        for system in "ab":
            write_submission(tmp_path / side, system=system, minutes=0 if system == untimed else 10)
    comparison = rcp_checker.compare(tmp_path / "base", tmp_path / "candidate", ruleset="5.1")
    assert sorted(len(pair.metrics) for pair in comparison.pairs) == [1, 3]
    panels = comparison_figure(comparison).axes
    assert [len(axes.get_legend_handles_labels()[0]) for axes in panels] == [2, 1, 1]
