"""The HTML report of rcp-check, used in a real browser as a reviewer would."""

import math
import os
import re
import shutil
import subprocess

import pytest

from rcp_checker import check
from tests.report import pages
from tests.report.pages import PHONE, fragment, in_view, marked, names, opened, texts
from tests.report.test_positions import write_bert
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
BYPASSED = "Core/results/pod/llama31_8b"
CROWD = [f"crowd/{number}" for number in range(3)]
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
    on_another_day(write_result(tree / BYPASSED, FAILING), 40)
    (tree / BYPASSED).parent.joinpath("package_checker_params").write_text("rcp-bypass")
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


def test_the_first_screen_names_what_does_not_pass_with_its_margin_and_next_step(visit, tree, results, tmp_path):
    rcp_check(tree / "Core", tree / "invalid", tree / "crowd", "--output", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", width=PHONE, height=844)
    assert texts(page, ".cause h3")[:2] == ["invalid", "fail (bypassed)"]
    page.set_viewport_size({"width": 1280, "height": 800})
    bypassed = page.locator('[data-status="fail (bypassed)"]')
    assert f"{BYPASSED} Margin {results[BYPASSED].margin_percent:.1f}%." in " ".join(bypassed.inner_text().split())
    assert all(map(in_view, [bypassed.locator(".next"), page.locator("[data-status=invalid] .next")]))


def test_the_totals_and_the_chips_lead_to_their_results(page, results):
    assert texts(page, ".totals")[0].startswith(f"{len(results)} results")
    for link in page.locator(".totals:visible a").all():
        link.dispatch_event("click")
        assert len(names(page)) == int(link.text_content().split()[0])
    page.click("#clear")
    assert set(texts(page, ".cause li > a")) == {name for name, result in results.items() if result.needs_attention}
    for status, name in (("fail", NAME), ("fail (bypassed)", BYPASSED)):
        page.locator("#causes").get_by_role("link", name=f"{status} 1").click()
        page.locator(".cause:focus").get_by_role("link", name="Filter by it").click()
        assert names(page) == [name]
        page.click("#clear")


def test_each_mark_stands_at_its_true_place_and_leads_to_its_result(page, results):
    places = page.eval_on_selector_all(
        ".mark",
        """marks => Object.fromEntries(marks.map(mark => {
            const [{e, f}, plot] = [mark.transform.baseVal[0].matrix, mark.closest("svg")];
            const name = document.getElementById(mark.id.replace("mark", "row")).cells[0].textContent;
            return [name, [plot.scale("x").invert(e), plot.scale("y").invert(f), mark.textContent]];
        }))""",
    )
    assert places.pop("wild")[2] == "↑ 1.11G"
    for name, (size, mean, _) in places.items():
        assert (size, mean) == pytest.approx((results[name].batch_size, results[name].mean), rel=1e-5)
    assert pages.reached_by_marks(page) == sorted(set(results) - set(UNMARKED))


def test_a_crowd_opens_into_a_list_that_is_the_same_on_a_phone(page, visit, report):
    page.locator('.crowd:has([id="mark/crowd/0"])').click()
    crowd = texts(page, ".crowd-list li a")
    assert set(CROWD) <= set(crowd) and in_view(page.locator(".crowd-list b"))
    other = visit(report, fragment(page), width=PHONE, has_touch=True)
    assert texts(other, ".crowd-list li a") == crowd
    other.locator(".crowd-list li a").first.click()
    other.get_by_role("link", name="Next").click()
    assert (opened(other), texts(other, ".open .steps span")) == (crowd[1:2], [f"2 of {len(crowd)}"])
    other.click(".open .up")
    assert texts(other, ".crowd-list a:focus") == crowd[1:2]


def test_next_and_back_stay_within_the_list_that_the_reader_came_from(page, visit, report):
    page.locator("[data-finding=shared-runs] li > a").first.click()
    other = visit(report, fragment(page))
    other.get_by_role("link", name="Next").click()
    assert (opened(other), texts(other, ".open .steps > *")) == (TWINS[1:], ["Previous", "2 of 2"])
    other.get_by_role("link", name="Back to shared-runs").click()
    assert texts(other, ".cause a:focus") == TWINS[1:] and "list=" not in fragment(other)


def test_a_copied_address_opens_where_its_sender_had_scrolled_to(page, visit, report):
    page.click('#bar [href="#curves"]')
    page.evaluate("scrollTo(0, scrollY + document.getElementById('row/open').getBoundingClientRect().top - 100)")
    page.wait_for_function("() => location.hash.startsWith('#row/')")
    assert in_view(row_link(visit(report, fragment(page)), "open"))
    page.evaluate("scrollTo(0, 0)")
    page.wait_for_function("() => !location.hash")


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
    assert seen["unread"]["axes"] == [] and "no picture of the runs" in seen["unread"]["words"]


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


def test_the_time_line_has_each_run_from_its_start_to_its_stop(visit, report, results):
    page = visit(report, "#result/extra_runs")
    bars = page.locator('.open [aria-label^="When"]').evaluate(
        """plot => [...plot.querySelectorAll("line:has(title)")]
            .flatMap(bar => ["x1", "x2"].map(end => +plot.scale("x").invert(bar.getAttribute(end))))"""
    )
    times = sorted((run.start_ms, run.stop_ms) for run in results["extra_runs"].runs)
    assert bars == pytest.approx([time for span in times for time in span], abs=1000)


def test_evals_without_a_position_are_said_to_have_none(visit, tmp_path):
    rcp_check(write_bert(tmp_path / "bert", "open"), "--ruleset", "4.1", "--output", tmp_path / "bert.html")
    page = visit(tmp_path / "bert.html")
    assert texts(page, "figure h3") == ["When the runs were made"]
    assert "the evals have no position" in page.inner_text(".pictures")


def test_logs_that_count_in_another_unit_have_no_margin(visit, report, results):
    assert results["wild"].margin_percent > 1000
    page = visit(report, "#row/wild")
    assert "%" not in page.inner_text('[id="row/wild"]') + page.text_content('[id="result/wild"] .reason')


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
    page.get_by_role("checkbox").check()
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
    page.get_by_role("checkbox").check()
    page.get_by_role("searchbox").press_sequentially("llama 8b")
    page.get_by_role("button", name="Margin").click()
    shown = names(page)
    row_link(page, NAME).click()
    other = visit(report, fragment(page))
    assert opened(other) == [NAME]
    other.get_by_role("link", name="Next").click()
    assert opened(other) == [shown[shown.index(NAME) + 1]]
    other.get_by_role("link", name="Back to all results").click()
    assert names(other) == shown and other.get_by_role("searchbox").input_value() == "llama 8b"
    page.go_back()
    assert (names(page), texts(page, "a:focus")) == (shown, [NAME])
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
    tab_to(".spot")
    name = page.inner_text("#tip b")
    page.keyboard.press("Enter")
    assert opened(page) == [name] or len(texts(page, ".crowd-list:focus li")) == int(name.split()[0])


def test_advice_is_code_and_a_users_text_is_text(page):
    code = page.eval_on_selector_all("main code", "nodes => nodes.map(node => node.textContent)")
    assert {"rcp-tool select", "rcp-tool author"} <= set(code) and not {"a", "c"} & set(code)
    text = page.text_content("main")
    assert NAME in text and CLOSING in text and "`" not in text.replace(NAME, "").replace(CLOSING, "")
    assert page.locator("img").count() == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_shows_all_legibly(visit, report, scheme):
    page = visit(report, width=PHONE, has_touch=True, color_scheme=scheme)
    page.get_by_role("button", name="Filters").click()
    assert texts(page, "#results th") == ["Result", "Status", "Margin"] and page.get_by_role("searchbox").is_visible()
    for _ in ("the overview", "a result"):
        assert (pages.illegible(page), pages.small_targets(page)) == ([], [])
        assert not pages.scrolls_sideways_or_inside(page)
        page.locator("[data-status=fail] li a").dispatch_event("click")
    assert opened(page) == [NAME] and in_view(page.locator(".open .step"))


def test_no_width_makes_the_page_scroll_sideways(page):
    for width in (1260, 880, 740, 320):
        page.set_viewport_size({"width": width, "height": 800})
        assert not pages.scrolls_sideways_or_inside(page)


def printed(page, file):
    """The words of a real PDF, its number of sheets, and the smallest type on them in points."""
    if not shutil.which("pdftohtml"):
        pytest.skip("pdftohtml is not on the PATH")
    page.pdf(path=file, format="A4")
    command = ["pdftohtml", "-xml", "-i", "-stdout", "-zoom", "3", file]
    xml = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    sizes = [int(size) / 3 for size in re.findall(r'<fontspec id="\d+" size="(\d+)"', xml)]
    return " ".join(re.sub("<[^>]*>", "", xml).split()), xml.count("<page "), min(sizes)


def test_printing_an_open_result_prints_that_result(visit, report, tmp_path):
    words, sheets, _ = printed(visit(report, "#result/extra_runs"), tmp_path / "result.pdf")
    assert sheets <= 2 and words.count("Runs against the limit") == 1 and "extra_runs" in words
    assert "Needs attention" not in words


def test_an_organisations_printout_has_its_name_its_totals_and_its_results_in_full(visit, report, tmp_path):
    words, _, smallest = printed(visit(report, "#?organisation=Bolt"), tmp_path / "bolt.pdf")
    assert "Bolt has 1 result: 1 pass. 1 needs attention." in re.sub(r" ([:.])", r"\1", words)
    assert words.count("Runs against the limit") == 1 and "Core" not in words and smallest >= 9


def test_without_scripts_all_the_text_is_there(visit, report, results):
    page = visit(report, java_script_enabled=False)
    assert opened(page) == names(page) == list(results)
    row_link(page, NAME).click()
    assert "result_9.txt" in page.inner_text(".result:target")


def test_one_result_opens_by_itself(visit, tmp_path):
    rcp_check(write_result(tmp_path / "one", [None, *PASSING[1:]]), "--explain", "--output", tmp_path / "one.html")
    page = visit(tmp_path / "one.html")
    assert opened(page) == ["one"] and len(texts(page, "svg.plot")) == 4
    assert "Speed-up" in page.inner_text("main") and "result_0.txt: did not converge" in page.text_content("svg.plot")


def test_a_report_that_the_options_leave_empty_says_so(visit, tree, tmp_path):
    rcp_check(tree / "crowd", "--status", "fail", "--output", tmp_path / "none.html")
    page = visit(tmp_path / "none.html")
    assert page.inner_text(".totals").endswith("0 shown.") and page.is_visible("#none")


def test_odd_names_and_figures_are_drawn(visit, tmp_path):
    many = [event("eval_accuracy", 4 + 1 / step, samples_count=step) for step in range(1, 5000)]
    write_result(tmp_path / "bytes\udcff \x1b", [0] * 10)
    write_result(tmp_path / "huge", qualities=(1e14, -1e14), batch_size=2**40)
    write_result(tmp_path / "nan", [None] * 10, qualities=(math.nan, math.inf))
    edit(write_result(tmp_path / "long") / "result_0.txt", lambda lines: [*lines[:7], *many, *lines[7:]])
    rcp_check(tmp_path, "--output", tmp_path / "odd.html")
    page = visit(tmp_path / "odd.html")
    assert pages.reached_by_marks(page) == marked(page) != []
    page.click("#results a")
    assert opened(page) == ["bytes\\udcff \\x1b"]
    seen = pages.pictures_of_all(page)
    assert [len(each["axes"]) for each in seen] == [3, 3, 3, 1] and not any(each["broken"] for each in seen)
    assert "no training curves" in seen[3]["words"]
    assert len(page.text_content("#data")) < 30_000


def test_a_published_round(visit, published, tmp_path):
    rcp_check(published / "training_results_v5.1", "--output", tmp_path / "round.html")
    assert (tmp_path / "round.html").stat().st_size < 5_000_000
    page = visit(tmp_path / "round.html", width=PHONE, has_touch=True)
    assert pages.reached_by_marks(page) == sorted(names(page)) and len(names(page)) == 184
    assert not pages.scrolls_sideways_or_inside(page)
    page.locator(".cause li a").first.click()
    seen = pages.pictures_of_all(page)
    assert len(seen) > 1 and all(len(each["axes"]) == 3 and not each["broken"] for each in seen)
