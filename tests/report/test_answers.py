"""What a report puts first, and what it tells apart."""

import pytest

from rcp_checker import assemble, select, show
from rcp_checker.report.view_table import Report
from tests import jobs
from tests.judging.verify.packages import write_runs
from tests.support import SAMPLES, rcp_tool


@pytest.mark.parametrize(("settings", "tone"), [({}, "good"), ({"evals": 8}, "bad")])
def test_a_selection_opens_with_its_answer(tmp_path, settings, tone):
    write_runs(tmp_path, minutes=range(10, 22), **settings)
    headline = Report.of(select(tmp_path, ruleset="5.1")).document()[0]
    assert (headline.tone, "not be accepted" in headline.text) == (tone, tone == "bad")


def test_a_comparison_says_which_mean_is_trimmed():
    words = rcp_tool("compare", SAMPLES / "llama31_8b", SAMPLES / "too_fast", "--ruleset", "5.1").out
    assert "mean is trimmed" in words and "runs  untrimmed mean" in words


def test_the_batch_size_asked_for_is_drawn_with_its_limit():
    overview = show("llama31_8b", ruleset="5.1", batch_size=48)
    (mark,) = (line for line in Report.of(overview).figure().axes[0].lines if line.get_label().startswith("limit at"))
    assert mark.get_xydata().tolist() == [[48, overview.at[0].min_mean]]


@pytest.mark.parametrize(("minutes", "named"), [(2.01, False), (3, True)])
@pytest.mark.parametrize("count", [3, 10])
def test_the_best_of_a_sweep_is_named_only_if_it_can_be_told_apart(tmp_path, minutes, named, count):
    settings = [(4e-4, 2), (6e-4, minutes), (8e-4, 4)]
    runs = [
        {"opt_base_learning_rate": rate, "minutes_an_eval": pace, "needed": 14.6 + number % 3}
        for rate, pace in settings
        for number in range(count)
    ]
    jobs.write_jobs(tmp_path, *runs)
    words = " ".join(rcp_tool("runs", tmp_path, "--ruleset", "5.1").out.split())
    assert ("The best is" in words, "rank 1, 2 cannot be told apart" in words) == (named, not named)


def test_a_warning_that_is_the_answer_heads_the_page(tmp_path):
    jobs.write_jobs(tmp_path, *jobs.in_turn(*[{"needed": 11.5}] * 3))
    page = rcp_tool("runs", tmp_path, "--ruleset", "5.1", "--stop-below", "0", "--format", "html").out
    assert '<h1 class="warn">llama31_8b' in page


def test_an_assembly_opens_with_what_will_not_be_accepted(tmp_path):
    write_runs(tmp_path, evals=8)
    headline = Report.of(assemble(tmp_path, ruleset="5.1")).document()[0]
    assert headline.tone == "bad" and "1 of them will not be accepted" in headline.text
