"""The page of `rcp-tool runs`, in a real browser."""

import os
import shutil
import time

import pytest

from rcp_checker import runs
from rcp_checker.report.document import Para
from rcp_checker.report.formats import FORMATS, Report
from rcp_checker.report.views.runs import runs_blocks
from tests.report.pages import texts
from tests.report.test_positions import write_bert
from tests.support import SAMPLES, rcp_tool, write_jobs


@pytest.fixture(scope="module")
def outcome():
    return runs(SAMPLES / "scratch", ruleset="5.1", running=True)


def write_page(file, outcome, opening=(), reload_seconds=None):
    """Replaced in one step, as --watch does."""
    headline, *rest = runs_blocks(outcome)
    report = Report(outcome, lambda: [headline, *opening, *rest], reload_seconds=reload_seconds)
    file.with_suffix(".new").write_text(FORMATS["html"](report))
    os.replace(file.with_suffix(".new"), file)
    return file


def test_the_set_in_trouble_is_named_and_drawn_first(visit, outcome, tmp_path):
    page = visit(write_page(tmp_path / "runs.html", outcome))
    assert page.title() == page.inner_text("h1") == "llama31_8b at batch size 48 converges too fast."
    assert texts(page, "h2")[:2] == [f"Progress of llama31_8b at batch size {size}" for size in (48, 32)]
    assert time.strftime("%Y-%m-%d %H:%M", time.localtime(outcome.now_ms / 1000)) in page.inner_text("#written")
    assert {"90% of peers' runs", "target: log perplexity at most 3.3"} <= set(texts(page, ".legend li"))


def test_each_curve_and_each_predicted_end_stands_at_its_value(visit, outcome, tmp_path):
    page = visit(write_page(tmp_path / "runs.html", outcome))
    group = next(group for group in outcome.groups if group.batch_size == 32)
    latest, ends = (
        page.locator("svg.plot")
        .nth(2)
        .evaluate(
            """plot => {
            const value = (x, y) => [plot.scale("x").invert(x), plot.scale("y").invert(y)];
            const end = (line) => line.getPointAtLength(line.getTotalLength());
            const lines = [...plot.querySelectorAll('[aria-label="line"] path:has(title)')].map(end);
            const dots = [...plot.querySelectorAll('[aria-label="dot"] path')]
                .map(dot => dot.transform.baseVal[0].matrix);
            return [lines.map(({x, y}) => value(x, y)), dots.map(({e, f}) => value(e, f))];
        }"""
        )
    )
    assert latest == [pytest.approx([run.eval_position, run.quality], rel=1e-3) for run in group.runs]
    assert ends == [pytest.approx([run.predicted.value, 3.3], rel=1e-3) for run in group.runs if run.live] != []


def test_a_live_page_keeps_the_readers_place_as_text_above_it_grows(visit, outcome, tmp_path):
    page = visit(write_page(tmp_path / "live.html", outcome, reload_seconds=1))
    place = "document.querySelectorAll('h2')[1].getBoundingClientRect().top"
    page.evaluate(f"scrollBy(0, {place} - 100)")
    page.wait_for_function("() => history.state?.top > 0")
    write_page(tmp_path / "live.html", outcome, [Para("This is news.")] * 20)
    page.get_by_text("It is not being kept current.").wait_for()
    page.wait_for_load_state()
    assert page.evaluate(place) == pytest.approx(100, abs=2) and page.locator("[data-reload]").count() == 0


def test_what_cannot_be_drawn_is_said(visit, tmp_path):
    (tmp_path / "jobs").mkdir()
    rcp_tool("runs", tmp_path / "jobs", "--output", tmp_path / "empty.html")
    assert visit(tmp_path / "empty.html").inner_text("h1").startswith("No run was found")

    lines = (SAMPLES / "scratch" / "job-4416.out").read_text().splitlines(keepends=True)
    (tmp_path / "jobs" / "a.out").write_text("".join(line for line in lines if "eval_accuracy" not in line))
    shutil.copytree(write_bert(tmp_path / "bert", "open"), tmp_path / "jobs" / "bert")
    rcp_tool("runs", tmp_path / "jobs", "--running", "--output", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert "no run has logged an eval" in page.inner_text("main") and "have no position" in page.inner_text("main")
    assert texts(page, "figure h3") == ["Where each run ends"]


def test_selected_text_says_that_it_stops_the_reloading(visit, outcome, tmp_path):
    page = visit(write_page(tmp_path / "live.html", outcome, reload_seconds=600))
    assert page.locator("#paused").is_hidden()
    page.locator("h1").select_text()
    page.locator("#paused").wait_for()


def test_a_sweep_keeps_its_runs_and_the_names_of_its_settings_and_jobs(visit, tmp_path):
    jobs = [
        {"opt_base_learning_rate": rate, "opt_learning_rate_warmup_steps": rate * 1e5} for rate in (4e-4, 6e-4, 8e-4)
    ]
    write_jobs(tmp_path / "jobs", *jobs, *jobs, name="job-{}/the_output_of_training.log")
    text = rcp_tool("runs", tmp_path / "jobs", "--ruleset", "5.1").out
    assert "A is opt_base_learning_rate" in text
    rcp_tool("runs", tmp_path / "jobs", "--ruleset", "5.1", "--output", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert texts(page, "th")[1] == "opt_base_learning_rate" and texts(page, "th").count("state") == 3
    labels = [each for each in texts(page, "svg.plot text") if "…" in each]
    assert sorted(labels) == [f"job-{number}…" for number in range(6)]
