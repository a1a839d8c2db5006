"""The HTML report of rcp-check, used in a real browser as a reviewer would."""

import math
import os
import shutil

import pytest

from rcp_checker import check
from tests.report import pages
from tests.report.pages import PHONE, fragment, in_view, marked, names, opened, texts
from tests.support import (
    FAILING,
    PASSING,
    SAMPLES,
    STEP,
    edit,
    event,
    rcp_check,
    write_lines,
    write_result,
    write_submission,
)

NAME = '<img src=x onerror=alert(1)> `a` $b$ & "co" #?%'
CLOSING = "</script><!-- `c` {{ 7 * 7 }}"
TWINS = ["Acme/results/box/llama31_8b", "Bolt/results/rack/llama31_8b"]
CROWD = [f"crowd/{number}" for number in range(12)]
UNMARKED = ["invalid", "open", "unknown", "unread"]


def on_another_day(folder, day):
    """Else all generated results would share their runs."""
    for log in folder.glob("result_*.txt"):
        edit(log, lambda lines: [line.replace('"time_ms": 1700', f'"time_ms": {1600 + day}') for line in lines])


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = tmp_path_factory.mktemp("tree")
    folders = [
        *(write_result(tree / name) for name in CROWD),
        write_result(tree / NAME, FAILING),
        write_result(tree / "above", [40 * STEP] * 10, batch_size=1024),
        write_result(tree / "invalid", [None] * 10),
        write_result(tree / "open", division="open"),
        write_result(tree / "unknown", benchmark=CLOSING),
        write_result(tree / "wild", [90_000 * STEP] * 10),
    ]
    for day, folder in enumerate(folders):
        on_another_day(folder, day)
    write_submission(tree / "Acme")
    write_submission(tree / "Bolt", system="rack")
    write_lines(tree / "unread" / "result_0.txt", [CLOSING])
    for sample in ("stable_diffusion", "extra_runs", "partial"):
        shutil.copytree(SAMPLES / sample, tree / sample)
    return tree


@pytest.fixture(scope="module")
def results(tree):
    return {os.path.relpath(result.path, tree): result for result in check(tree)}


@pytest.fixture(scope="module")
def report(tree, tmp_path_factory):
    file = tmp_path_factory.mktemp("report") / "report.html"
    assert rcp_check(tree, "--output", file).code == 2
    return file


@pytest.fixture
def page(visit, report):
    return visit(report)


def row_link(page, name):
    return page.locator("#results").get_by_role("link", name=name, exact=True)


def test_the_first_screen_has_the_totals_and_leads_to_all_that_needs_attention(page, results):
    assert page.inner_text("#totals").startswith(f"{len(results)} results") and in_view(page.locator("#totals"))
    chips, reached = page.locator("#causes a").all(), set()
    assert all(map(in_view, chips))
    for chip in chips:
        chip.click()
        assert in_view(page.locator(".cause:focus h3"))
        reached |= set(texts(page, ".cause:focus li > a"))
    assert reached == {name for name, result in results.items() if result.needs_attention}


@pytest.mark.parametrize("width", [1280, PHONE])
def test_all_of_each_mark_can_be_pointed_at(visit, report, results, width):
    found = pages.marks(visit(report, width=width))
    assert sorted(mark["named"] for mark in found) == sorted(set(results) - set(UNMARKED))
    assert [mark for mark in found if not mark["whole"] or mark["named"] != mark["opens"]] == []


def test_each_mark_opens_its_result_alone_and_back_restores_the_view(page):
    for mark in page.locator(".mark").all():
        mark.hover()
        name, top = page.inner_text("#tip b"), page.evaluate("scrollY")
        page.mouse.down()
        page.mouse.up()
        assert opened(page) == [name]
        page.go_back()
        assert (opened(page), page.evaluate("scrollY")) == ([], top)


def test_no_mark_is_moved_across_the_limit(page):
    """The crowd passes by little, and the one that fails has its batch size."""
    inside = page.eval_on_selector_all(
        ".mark",
        """marks => marks.filter(mark => {
            const {e, f} = mark.transform.baseVal[0].matrix;
            return mark.closest("svg").querySelector('[aria-label="area"] path').isPointInFill(new DOMPoint(e, f));
        }).map(mark => mark.ariaLabel)""",
    )
    assert [label.rpartition(": ")[0] for label in inside] == [NAME]


def test_each_result_leads_to_its_own_mark(page, results):
    for name in set(results) - set(UNMARKED):
        row_link(page, name).dispatch_event("click")
        page.locator(".open .to-mark").dispatch_event("click")
        assert in_view(page.locator(".mark.current:focus")) and page.inner_text("#tip b") == name


def test_every_result_has_its_reason_and_its_pictures(page, results):
    row_link(page, names(page)[0]).click()
    seen = dict(zip(results, pages.pictures_of_all(page), strict=True))
    for name, result in results.items():
        assert not seen[name]["broken"] and result.reason.replace("`", "") in seen[name]["words"].replace("`", "")
        if result.curve:
            assert (seen[name]["axes"], seen[name]["runs"]) == (pages.axes_due(result), len(result.runs))
    assert seen["stable_diffusion"]["axes"][1:3] == [["FID", "samples trained"], ["CLIP", "samples trained"]]
    assert seen["open"]["axes"] == [["samples to converge"], ["log perplexity", "samples trained"]]
    assert "90% of peers' runs" in seen[NAME]["words"] and "no peers have curves" in seen["above"]["words"]
    assert seen["unread"]["axes"] == [] and "No picture of the runs" in seen["unread"]["words"]


def test_the_runs_and_the_limit_are_drawn_at_their_values(visit, report, results):
    page = visit(report, "#result/extra_runs")
    runs, rules = page.locator(".open svg.plot").first.evaluate(
        """plot => {
            const values = (selector, name) => [...plot.querySelectorAll(selector)]
                .map(node => plot.scale("y").invert(node.getAttribute(name)));
            return [values("circle:has(title)", "cy"), values('[aria-label="rule"] line', "y1")];
        }"""
    )
    result = results["extra_runs"]
    assert runs == pytest.approx([run.value for run in result.runs])
    assert rules[-3:] == pytest.approx([result.rcp_mean, result.mean, result.min_mean])


def test_the_early_evals_can_be_shown(visit, report):
    page = visit(report, "#result/extra_runs")
    first_position = "document.querySelectorAll('.open svg.plot')[1].scale('x').domain[0]"
    assert page.evaluate(first_position) > 0
    page.get_by_role("link", name="Show all evals").click()
    assert (page.evaluate(first_position), fragment(page)) == (0, "#result/extra_runs?evals=all")


def test_the_table_the_list_and_the_curves_follow_each_filter(page, results):
    def shows(*wanted):
        assert sorted(names(page)) == sorted(wanted)
        assert marked(page) == sorted(set(wanted) - set(UNMARKED))
        assert set(texts(page, ".cause li > a")) == {name for name in wanted if results[name].needs_attention}
        assert page.inner_text("#count") == f"{len(wanted)} of {len(results)} shown"
        page.click("#clear")

    for name, value, wanted in [
        ("Status", "fail", [NAME]),
        ("Benchmark", "stable_diffusion", ["stable_diffusion"]),
        ("Benchmark", CLOSING, ["unknown"]),
        ("Organisation", "Bolt", TWINS[1:]),
        ("Finding", "shared-runs", TWINS),
    ]:
        page.get_by_label(name, exact=True).select_option(value)
        shows(*wanted)
    page.get_by_label("Needs attention").check()
    shows(*(name for name, result in results.items() if result.needs_attention))
    page.get_by_role("searchbox").fill("IMG onerror")
    shows(NAME)
    page.get_by_role("searchbox").fill("nothing has this")
    assert page.is_visible("#none") and not page.is_visible("#curves")
    shows()
    assert len(names(page)) == len(results)


def test_sorting_is_numeric_with_blanks_last(page, results):
    means = sorted(result.mean for result in results.values() if result.mean is not None)
    for order in (means, means[::-1]):
        page.get_by_role("button", name="Mean").click()
        assert [results[name].mean for name in names(page)] == [*order, *[None] * len(UNMARKED)]
    page.get_by_role("button", name="Status").click()
    assert [results[name].status for name in names(page)[:4]] == ["error", "error", "invalid", "fail"]


def test_a_link_gives_another_reader_the_same_view(page, visit, report):
    page.get_by_label("Needs attention").check()
    page.get_by_role("searchbox").press_sequentially("llama 8b")
    page.get_by_role("button", name="Margin").click()
    shown, address = names(page), fragment(page)
    row_link(page, NAME).click()
    other = visit(report, fragment(page))
    assert opened(other) == [NAME] == shown[:1]
    other.get_by_role("link", name="Next").click()
    assert opened(other) == shown[1:2]
    other.get_by_role("link", name="All results").click()
    assert names(other) == shown and other.get_by_role("searchbox").input_value() == "llama 8b"
    page.go_back()
    assert (fragment(page), names(page), texts(page, "a:focus")) == (address, shown, [NAME])
    page.go_back()
    page.go_back()
    assert fragment(page) == "#?attention=1" and page.get_by_role("searchbox").input_value() == ""


def test_a_link_outlives_a_change_of_the_tree(visit, tmp_path):
    def written(tree):
        rcp_check(tree, "--output", tmp_path / "report.html")
        return tmp_path / "report.html"

    for system in ("box", "rack"):
        write_submission(tmp_path / "old" / "Bolt", system=system)
    box, rack = (link.get_attribute("href") for link in visit(written(tmp_path / "old")).locator("#results a").all())
    tree = (tmp_path / "old").rename(tmp_path / "new")
    write_submission(tree / "Acme")
    shutil.rmtree(tree / "Bolt" / "results" / "box")
    assert opened(visit(written(tree), rack)) == TWINS[1:]
    page = visit(tmp_path / "report.html", box + "?status=fail&sort=nonsense")
    assert (opened(page), page.is_visible("#lost"), page.get_by_label("Status").input_value()) == ([], True, "fail")


def test_shared_runs_link_to_each_other_whatever_the_filter(visit, report):
    page = visit(report, f"#result/{TWINS[0]}?organisation=Acme")
    for twin in (*TWINS[::-1], TWINS[1]):
        page.locator(".open .findings a").click()
        assert opened(page) == [twin]
    page.click(".open .to-mark")
    assert page.inner_text("#tip b") == TWINS[1]


def test_the_keyboard_is_enough(page):
    def tab_to(selector):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("[name=attention]")
    page.keyboard.press("Space")
    for selector in ('#bar [href^="#table"]', "[data-sort=margin] button", "#results a", ".open [rel=next]"):
        tab_to(selector)
        page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    third = opened(page)
    page.keyboard.press("Escape")
    assert texts(page, "a:focus") == third == names(page)[2:3]
    tab_to(".mark")
    name = page.inner_text("#tip b")
    page.keyboard.press("Enter")
    assert opened(page) == [name]


def test_advice_is_code_and_a_users_text_is_text(page):
    code = page.eval_on_selector_all("main code", "nodes => nodes.map(node => node.textContent)")
    assert {"rcp-tool select", "rcp-tool author", "--explain"} <= set(code) and not {"a", "c"} & set(code)
    text = page.text_content("main")
    assert NAME in text and CLOSING in text and "`" not in text.replace(NAME, "").replace(CLOSING, "")
    assert page.locator("img").count() == 0


def test_a_narrow_screen_keeps_the_name_and_the_margin_in_view(page):
    for width in (1260, 880, 740, PHONE):
        page.set_viewport_size({"width": width, "height": 800})
        assert not pages.scrolls_sideways_or_inside(page)
    assert texts(page, "#results th") == ["Result", "Status", "Margin"]
    row_link(page, NAME).click()
    assert opened(page) == [NAME] and not pages.scrolls_sideways_or_inside(page)


def test_print_has_each_result_that_the_filters_leave_with_its_pictures(visit, report, results):
    page = visit(report, "#result/above", width=720)
    page.emulate_media(media="print")
    page.wait_for_function("() => !document.querySelector('.pictures:empty')")
    assert opened(page) == names(page) == list(results) and len(texts(page, "#results th")) == 11
    assert len(marked(page)) == len(results) - len(UNMARKED) == len(texts(page, ".result figure:nth-of-type(3)"))
    page = visit(report, "#?status=fail")
    page.emulate_media(media="print")
    assert opened(page) == [NAME]


def test_without_scripts_all_the_text_is_there(visit, report, results):
    page = visit(report, java_script_enabled=False)
    assert opened(page) == names(page) == list(results)
    row_link(page, NAME).click()
    assert "result_9.txt" in page.inner_text(".result:target")


def test_one_result_opens_by_itself(visit, tmp_path):
    rcp_check(write_result(tmp_path / "one", [None, *PASSING[1:]]), "--explain", "--output", tmp_path / "one.html")
    page = visit(tmp_path / "one.html")
    assert opened(page) == ["one"] and len(texts(page, "svg.plot")) == 3
    assert "Speed-up" in page.inner_text("main") and "result_0.txt: did not converge" in page.text_content("svg.plot")


def test_a_report_that_the_options_leave_empty_says_so(visit, tree, tmp_path):
    rcp_check(tree / "crowd", "--status", "fail", "--output", tmp_path / "none.html")
    page = visit(tmp_path / "none.html")
    assert page.inner_text("#totals").endswith("0 shown.") and page.is_visible("#none")


def test_odd_names_and_figures_are_drawn(visit, tmp_path):
    many = [event("eval_accuracy", 4 + 1 / step, samples_count=step) for step in range(1, 5000)]
    write_result(tmp_path / "bytes\udcff \x1b", [0] * 10)
    write_result(tmp_path / "huge", qualities=(1e14, -1e14), batch_size=2**40)
    write_result(tmp_path / "nan", [None] * 10, qualities=(math.nan, math.inf))
    edit(write_result(tmp_path / "long") / "result_0.txt", lambda lines: [*lines[:7], *many, *lines[7:]])
    rcp_check(tmp_path, "--output", tmp_path / "odd.html")
    page = visit(tmp_path / "odd.html")
    assert all(mark["whole"] and mark["named"] == mark["opens"] for mark in pages.marks(page))
    page.click("#results a")
    assert opened(page) == ["bytes\\udcff \\x1b"]
    seen = pages.pictures_of_all(page)
    assert [len(each["axes"]) for each in seen] == [3, 3, 3, 1] and not any(each["broken"] for each in seen)
    assert "No training curves" in seen[3]["words"]
    assert len(page.text_content("#data")) < 30_000


def test_a_published_round(visit, published, tmp_path):
    round, report = published / "training_results_v5.1", tmp_path / "round.html"
    results = check(round, jobs=2)
    rcp_check(round, "--output", report)
    assert report.stat().st_size < 5_000_000
    for width in (PHONE, 1280):
        page = visit(report, width=width)
        found = pages.marks(page)
        assert sorted(mark["named"] for mark in found if mark["whole"]) == sorted(names(page))
        assert len(found) == len(results) == 184 and all(mark["named"] == mark["opens"] for mark in found)
        assert not pages.scrolls_sideways_or_inside(page)
    page.click("#results a")
    seen = [(each["axes"], each["runs"], each["broken"]) for each in pages.pictures_of_all(page)]
    assert seen == [(pages.axes_due(result), len(result.runs), False) for result in results]
