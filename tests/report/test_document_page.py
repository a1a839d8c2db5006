"""The pages of rcp-tool, and what all pages embed."""

import hashlib

import pytest

from rcp_checker.report.document import Heading, Para, Row, Table
from rcp_checker.report.formats.html.document import page_of
from rcp_checker.report.formats.html.templates import TEMPLATES
from tests.report.pages import PHONE, illegible, plot_type_sizes, scrolls_sideways_or_inside, texts
from tests.support import ROOT, SAMPLES, rcp_check, rcp_tool

NAME = "<img src=x onerror=alert(1)> `a` \x1b"
RCPS = ROOT / "rcps" / "training_5.1.0" / "rcps_llama31_8b.json"


@pytest.mark.parametrize(
    ("arguments", "pictures"),
    [
        (["runs", SAMPLES / "scratch", "--running"], 0),
        (["plan", "llama31_8b", "--throughput", "32=46", "--throughput", "256=330", "--accelerators", "8"], 1),
        (["compare", SAMPLES / "llama31_8b", SAMPLES / "too_fast"], 1),
        (["diff", RCPS, ROOT / "rcps" / "training_6.1.0" / RCPS.name, "--results", SAMPLES], 1),
        (["select", SAMPLES / "extra_runs"], 0),
        (["show", "llama31_8b", "--batch-size", "48"], 1),
        (["show", "llama31_8b", "--results", SAMPLES], 1),
        (["lint", RCPS], 0),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_page_says_all_that_the_text_does_and_fits_a_phone(visit, tmp_path, arguments, pictures):
    text = rcp_tool(*arguments, "--ruleset", "5.1")
    assert rcp_tool(*arguments, "--ruleset", "5.1", "--output", tmp_path / "page.html").code == text.code < 2
    page = visit(tmp_path / "page.html", color_scheme="dark")
    assert set(text.out.replace("`", "").split()) - set(page.inner_text("main").split()) <= {"-"}
    assert page.eval_on_selector_all("img", "all => all.map(img => img.naturalWidth > 300)") == [True] * pictures
    assert min(plot_type_sizes(page), default=12) >= 11.9
    page = visit(tmp_path / "page.html", width=PHONE)
    assert not scrolls_sideways_or_inside(page) and illegible(page) == []
    sizes = plot_type_sizes(page)
    assert bool(sizes) == bool(pictures) and min(sizes, default=12) >= 11.9


def test_a_users_text_is_text_in_each_block(visit, tmp_path):
    table = Table((NAME, "value"), "<>", [Row((NAME, NAME), group=NAME), Row(("", "1"), group="long name")])
    blocks = [Heading(NAME, 1), Para(f"{NAME}: run `rcp-tool select`."), table]
    (tmp_path / "page.html").write_text(page_of(blocks))
    page = visit(tmp_path / "page.html")
    shown = NAME.replace("\x1b", "\\x1b")
    assert page.title() == shown and page.inner_text("main").count(shown) == 6
    assert (texts(page, "code"), texts(page, "tr:last-child td")) == (["rcp-tool select"], ["long name", "1"])


def test_the_libraries_are_unmodified_and_their_licences_are_in_the_page():
    page = rcp_check(SAMPLES / "llama31_8b", "--format", "html").out
    sources = [line.split() for line in (TEMPLATES / "vendor" / "SOURCE").read_text().splitlines()]
    assert {source[0] for source in sources} == {file.name for file in TEMPLATES.glob("vendor/*.js")} != set()
    for name, package, _, checksum in sources:
        assert hashlib.sha256((TEMPLATES / "vendor" / name).read_bytes()).hexdigest() == checksum
        assert package in (ROOT / "scripts" / "refresh_vendor.py").read_text()
        assert (TEMPLATES / "vendor" / name.replace("min.js", "LICENSE")).read_text().partition('"')[0] in page
