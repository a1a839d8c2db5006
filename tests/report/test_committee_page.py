"""What `--since` and `--decisions` add to the page of a round."""

import shutil

import pytest

from tests.report import pages
from tests.report.pages import PHONE, in_view, opened, texts
from tests.review.test_borrowing import GOOD, SLOW, submit
from tests.support import FAILING, STEP, rcp_check, write_lines, write_submission

SETTLED, REPLACED, WITHDRAWN = (f"{name}/results/box/llama31_8b" for name in ("Ash", "Birch", "Cedar"))
NOTE = "<b>The committee set the factor.</b>"


def decision(path, **more):
    entry = {"path": path, "finding": "scaling-mismatch", "note": NOTE} | more
    return ["[[decision]]", *(f"{key} = '{value}'" for key, value in entry.items())]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    for minutes, name in enumerate(("Ash", "Birch", "Cedar"), 10):
        result = write_submission(folder / "old" / name, minutes=minutes)
        write_lines(result / "scaling.json", ['{"scaling_factor": 1.5}'])
    shutil.copytree(folder / "old", folder / "new", ignore=shutil.ignore_patterns("Cedar"))
    write_submission(folder / "new" / "Birch", [16 * STEP] * 10, minutes=20)
    entries = [*decision(SETTLED), *decision(REPLACED, runs="0123456789"), *decision("Elm/results/box/llama31_8b")]
    write_lines(folder / "decisions.toml", entries)
    return folder


def written(folder, checked="new", old="old"):
    options = ["--since", folder / old, "--decisions", folder / "decisions.toml", "--output", folder / "page.html"]
    rcp_check(folder / checked, "--ruleset", "5.1", *options)
    return folder / "page.html"


def test_the_changes_come_first_and_lead_to_their_results(visit, folder):
    page = visit(written(folder))
    assert texts(page, ".news")[0].endswith("1 result was withdrawn and 1 result was changed.")
    assert texts(page, "h2")[:3] == ["Changes", "Needs attention", "Decisions"]
    assert texts(page, "#changes li > :first-child") == [REPLACED, WITHDRAWN]
    page.click("#changes a")
    assert opened(page) == [REPLACED] and "10 runs were replaced" in page.inner_text(".open")
    assert "It was made for the runs 0123456789" in page.inner_text(".open .findings")
    page.get_by_role("link", name="Back to the changes").click()
    assert texts(page, "#changes a:focus") == [REPLACED]


def test_a_settled_finding_leaves_the_attention_list_and_keeps_its_note(visit, folder):
    page = visit(written(folder), width=PHONE, has_touch=True, color_scheme="dark")
    assert texts(page, ".news")[1].endswith("1 in force, 1 lapsed, 1 matching nothing.")
    assert texts(page, "[data-finding=scaling-mismatch] li > a") == [REPLACED]
    assert (pages.illegible(page), pages.small_targets(page), pages.scrolls_sideways_or_inside(page)) == ([], [], False)
    page.locator("#decisions").get_by_role("link", name=SETTLED).click()
    (line,) = (text for text in texts(page, ".open .findings li") if text.startswith("settled scaling-mismatch"))
    assert line.endswith(NOTE) and "Fingerprint" in texts(page, ".open dt")


def test_an_organisation_sees_only_what_concerns_it(visit, folder):
    words = visit(written(folder), "#?organisation=Ash").inner_text("body")
    assert NOTE in words and not any(word in words for word in ("Changes", "withdrawn", "lapsed", "Elm"))


def test_one_result_has_its_changes_too(visit, folder):
    words = visit(written(folder, f"new/{REPLACED}")).inner_text("body")
    assert "1 result was changed" in words and "10 runs were replaced" in words and "Cedar" not in words


def test_many_changes_leave_a_failure_on_the_first_screen(visit, folder):
    for number in range(30):
        write_submission(folder / "many" / "Ash", system=f"box{number}", minutes=number + 1)
    write_submission(folder / "many" / "Yew", FAILING)
    assert in_view(visit(written(folder, "many")).locator("[data-status=fail] .next"))


def test_no_filter_drops_a_withdrawn_result_without_a_word(visit, folder):
    page = visit(written(folder), height=400)
    page.get_by_label("Organisation").select_option("Cedar")
    assert texts(page, "#changes li > span") == [WITHDRAWN] and texts(page, "h1")[0].startswith("Cedar has no result")
    assert str(folder / "old") in page.inner_text("#basis")
    for query, shown, untold in (("search=cedar", 1, []), ("benchmark=llama31_8b", 1, []), ("status=pass", 0, ["1"])):
        page.evaluate(f"location.hash = '?{query}'")
        page.wait_for_function("query => document.querySelector('#bar nav a').hash.endsWith(query)", arg=query)
        assert (len(texts(page, "#changes li > span")), texts(page, "#changes .untold b")) == (shown, untold)
    page.evaluate(f"scrollTo(0, 5000); location.hash = 'result/{WITHDRAWN}'")
    page.locator("#lost").wait_for()
    assert in_view(page.locator("#lost"))


def test_borrowing_and_the_counts_follow_the_filters(visit, tmp_path):
    for name, rate, evals in (("Slow", 0.0004, SLOW), ("Tardy", 0.0005, SLOW), ("Donor", 0.0008, GOOD)):
        submit(tmp_path / "round", name, rate, evals)
    write_lines(tmp_path / "d.toml", [*decision("Slow/results/old/bert"), *decision("Tardy/results/old/bert")])
    options = ["--borrowing", "--decisions", tmp_path / "d.toml", "--output", tmp_path / "page.html"]
    rcp_check(tmp_path / "round", "--ruleset", "5.1", *options)
    page = visit(tmp_path / "page.html", "#?organisation=Slow")
    assert texts(page, "#borrowing :is(a, summary)") == ["Slow/results/box/llama31_8b"]
    assert texts(page, ".share") == ["1 of", "1 of"]
