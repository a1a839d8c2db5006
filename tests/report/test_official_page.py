"""Compliance and the results table on the page of a round."""

import pytest

from tests.compliance.logs import compliant_lines
from tests.judging.verify.packages import write_package, write_power, write_system
from tests.report import pages
from tests.report.pages import PHONE, names, opened, texts
from tests.support import rcp_check, rcp_tool, write_lines

TOLERATED, REFUSED = "Acme/results/rack/llama31_8b", "Bolt/results/pod/llama31_8b"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    tree = tmp_path_factory.mktemp("round")
    write_power(write_package(tree / "Acme"))
    write_package(tree / "Acme", "rack", broken=(0,))
    write_package(tree / "Bolt", "pod", broken=(0, 1))
    return tree


@pytest.fixture(scope="module")
def report(tree, tmp_path_factory):
    file = tmp_path_factory.mktemp("report") / "report.html"
    assert rcp_check(tree, "--ruleset", "5.1", "--comply", "--output", file).code == 1
    return file


def test_compliance_stands_with_the_totals_and_leads_to_its_results(visit, report):
    page = visit(report)
    assert texts(page, ".compliance") == ["The compliance rules are not met by 3 logs of 2 results."]
    page.click(".compliance:visible a")
    assert names(page) == [TOLERATED, REFUSED] and page.get_by_label("Does not comply").is_checked()
    page.get_by_label("Organisation").select_option("Acme")
    (own,) = texts(page, ".compliance")
    assert own.endswith("by 1 log of 1 result. No result has more of them than the rules tolerate.")


def test_each_system_has_its_official_scores_which_lead_to_their_results(visit, report):
    page = visit(report, width=PHONE, has_touch=True, color_scheme="dark")
    assert texts(page, "#systems a") == ["14.50 1,827 kJ", "15.50", "no score not accepted"]
    assert (pages.illegible(page), pages.small_targets(page), pages.scrolls_sideways_or_inside(page)) == ([], [], False)
    page.get_by_role("link", name="15.50").click()
    page.get_by_role("link", name="Next").click()
    assert opened(page) == [REFUSED]
    page.get_by_role("link", name="Back to the scores").click()
    assert texts(page, "a:focus") == ["no score not accepted"]
    assert len(texts(visit(report, "#?organisation=Bolt"), "#systems tbody tr")) == 1


def test_a_plain_check_says_that_it_did_not_look(visit, tree, tmp_path):
    rcp_check(tree, "--ruleset", "5.1", "--output", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert "was not checked" in texts(page, ".compliance")[0] and page.locator("#systems").count() == 0


@pytest.fixture(scope="module")
def sized(tmp_path_factory):
    """Five organisations are refused, though their scores are the lowest."""
    tree = tmp_path_factory.mktemp("sized")
    systems = [("Ash", 8, 30), ("Birch", 16, 10), ("Cedar", 8, 20), *((f"Yew{n}", 8, n + 1) for n in range(5))]
    for name, accelerators, minutes in systems:
        evals = {"evals": 8} if name.startswith("Yew") else {}
        write_package(tree / name, minutes=[minutes + each / 10 for each in range(10)], **evals)
        write_system(tree / name, number_of_nodes="1", accelerators_per_node=str(accelerators))
    return tree


def systems(page):
    return [text.split("/")[0] for text in texts(page, "#scores td:first-child")]


@pytest.mark.parametrize(
    ("program", "word"), [(rcp_tool, "package"), (rcp_check, "--comply")], ids=["package", "check"]
)
def test_two_choices_find_the_best_score_on_eight_accelerators(visit, sized, tmp_path, program, word):
    program(word, sized, "--ruleset", "5.1", "--output", file := tmp_path / "page.html")
    page = visit(file)
    page.select_option("[name=accelerators]", "8")
    page.select_option("[name=scored]", "llama31_8b")
    assert systems(page)[:3] == ["Cedar", "Ash", "Yew0"] and len(systems(page)) == 7
    page.click("[data-by=llama31_8b]")
    assert systems(page)[:3] == ["Ash", "Cedar", "Yew0"]
    phone = visit(file, pages.fragment(page), width=PHONE)
    assert systems(phone) == systems(page) and not pages.scrolls_sideways_or_inside(phone)
    plain = visit(file, java_script_enabled=False)
    assert plain.locator("#scores tbody tr:visible").count() == 8 and plain.locator("#scores form").is_hidden()


def test_each_organisation_has_its_answer(sized):
    headline, answers, *_ = rcp_tool("package", sized, "--ruleset", "5.1").out.split("\n\n")
    assert headline.startswith("5 of 8") and "more" not in headline
    assert answers.count("will not be accepted") == 5 and "Ash, Birch, Cedar will be accepted." in answers


def test_a_causes_count_is_that_of_the_results_it_leads_to(visit, tmp_path):
    write_package(tmp_path / "round/Acme", broken=(0,))
    aborted = write_package(tmp_path / "round/Bolt", minutes=range(20, 30)) / "result_0.txt"
    lines = aborted.read_text().replace('"success"', '"aborted"').splitlines(keepends=True)
    aborted.write_text("".join(line for line in lines if "eval_accuracy" not in line))
    rcp_check(tmp_path / "round", "--ruleset", "5.1", "--comply", "--output", tmp_path / "page.html")
    page = visit(tmp_path / "page.html", "#?finding=not-compliant")
    assert len(names(page)) == 2 and texts(page, "#causes a") == ["not-compliant 1"]
    page.get_by_role("link", name="Filter by it").click()
    assert len(names(page)) == 1


def test_a_printed_time_line_has_two_ticks_whatever_its_span(visit, tmp_path):
    for hours in (1, 3, 7, 16, 40, 110, 300):
        for number in range(10):
            lines = compliant_lines(number=number * hours, evals=15, seed=10**9 + number)
            write_lines(tmp_path / f"round/Org/results/box{hours}/llama31_8b/result_{number}.txt", lines)
    rcp_check(tmp_path / "round", "--ruleset", "5.1", "--output", tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    page.emulate_media(media="print")
    axes = page.locator('svg[aria-label^="When"] [aria-label="x-axis tick label"]')
    axes.nth(6).wait_for()
    assert min(axes.evaluate_all("axes => axes.map(axis => axis.children.length)")) >= 2
