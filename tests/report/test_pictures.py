"""Plots, and the HTML report in a real browser."""

import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

from tests.support import FAILING, PASSING, SAMPLES, STEP, rcp_check, rcp_tool, write_lines, write_result

NAME = '<img src=x onerror=alert(1)> $a_b$ & "co"'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def words_in(svg):
    return " ".join(" ".join(ElementTree.parse(svg).getroot().itertext()).split()).lower()


@pytest.mark.parametrize(
    ("program", "arguments", "words"),
    [
        (rcp_check, [SAMPLES], ["batch size", "samples", "limit", "fail", "stable_diffusion"]),
        (rcp_check, [SAMPLES / "stable_diffusion"], ["fid", "clip", "target", "samples"]),
        (rcp_tool, ["show", "stable_diffusion", "--ruleset", "3.1"], ["steps", "pruned"]),
        (rcp_tool, ["compare", SAMPLES / "llama31_8b", SAMPLES / "too_fast"], ["minutes", "base", "candidate"]),
    ],
)
def test_plots_name_what_they_show(tmp_path, program, arguments, words):
    assert program(*arguments, "--plot", tmp_path / "plot.svg").code < 2
    assert [word for word in words if word not in words_in(tmp_path / "plot.svg")] == []


def test_a_plot_is_the_same_each_time(tmp_path):
    rcp_tool("author", SAMPLES / "reference", "--merge", "--output", tmp_path / "new.json")
    for name in ("a.svg", "b.svg", "c.png"):
        assert rcp_tool("diff", tmp_path / "new.json", "--plot", tmp_path / name).code == 0
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert (tmp_path / "c.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    tree = tmp_path_factory.mktemp("tree")
    write_result(tree / NAME, FAILING)
    write_result(tree / "passes", PASSING)
    write_result(tree / "above", [40 * STEP] * 10, batch_size=1024)
    write_result(tree / "invalid", [None] * 10)
    write_lines(tree / "unread" / "result_0.txt", [NAME])
    shutil.copytree(SAMPLES / "stable_diffusion", tree / "diffusion")
    assert rcp_check(tree, "--output", tree / "report.html").code == 2
    return tree / "report.html"


def opened(browser, report, width=1280):
    """The page, and everything that it does which it should not."""
    page, faults = browser.new_page(viewport={"width": width, "height": 900}), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda request: request.url == report.as_uri() or faults.append(request.url))
    page.goto(report.as_uri())
    return page, faults


@pytest.fixture
def page(browser, report):
    page, faults = opened(browser, report)
    yield page
    page.close()
    assert faults == []


def column(page, number):
    return page.locator(f"#results tbody tr:visible td:nth-child({number})").all_inner_texts()


def test_totals_and_attention_come_first(page):
    assert page.inner_text("#totals").startswith("6 results")
    assert NAME in page.inner_text("main > section:first-child")
    assert "mlperf-logging 4.1.68" in page.inner_text("header")
    assert page.locator("img").count() == 0
    assert page.locator("figure").count() == page.locator("figure > svg + figcaption").count() > 2


def test_sorting_is_numeric_with_blanks_last(page):
    heading = page.get_by_role("button", name="Mean")
    heading.click()
    assert column(page, 5)[:4] == ["159,744", "178,176", "491,520", "2,816,000"]
    heading.click()
    assert column(page, 5)[:4] == ["2,816,000", "491,520", "178,176", "159,744"]


def test_filters(page):
    page.select_option("#status", "pass")
    assert sorted(column(page, 1)) == ["diffusion", "passes"]
    page.select_option("#benchmark", "llama31_8b")
    assert column(page, 1) == ["passes"]
    page.select_option("#status", "")
    page.fill("#search", "IMG")
    assert (column(page, 1), page.inner_text("#count")) == ([NAME], "1 of 6 shown")


def test_a_mark_names_its_result_and_leads_to_its_runs(page):
    page.locator("#curves a.mark", has_text=NAME).first.click()
    details = page.locator("details[open]")
    assert NAME in details.inner_text() and "result_9.txt" in details.inner_text()


def test_a_round_fits_a_phone_and_a_mail(browser, published, tmp_path):
    report = tmp_path / "round.html"
    rcp_check(published / "training_results_v5.1", "--output", report)
    page, faults = opened(browser, report, width=380)
    assert (len(column(page, 1)), faults) == (184, [])
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert report.stat().st_size < 5_000_000
