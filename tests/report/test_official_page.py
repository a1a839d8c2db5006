"""Compliance and the results table on the page of a round."""

import pytest

from tests.judging.verify.packages import write_package, write_power
from tests.report import pages
from tests.report.pages import PHONE, names, opened, texts
from tests.support import rcp_check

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
