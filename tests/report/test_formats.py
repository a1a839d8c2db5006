"""Each format holds the results, and users' text stays text in it."""

import csv
import html
import io
import json
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support import FAILING, PASSING, rcp_check, write_lines, write_result

HOSTILE = [
    "<img src=x onerror=alert(1)>",
    "a|b `c` *d* _e_ [f](g) &amp; ~~h~~",
    "[bold red]x \x1b[2J \x07 \r\n y",
    "$x^2$ {{ 7 * 7 }} \"quoted\" 'too' ]]>",
    "bytes\udcff",
]


@pytest.fixture
def tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_result(tmp_path / "fails", FAILING)
    write_result(tmp_path / "open", division="open")
    write_result(tmp_path / "passes", [None, *PASSING[1:]])
    write_lines(tmp_path / "unread" / "result_0.txt", ["no events"])
    return "."


def test_json(tree):
    report = rcp_check(tree, "--format", "json").json
    failing, _, passing, unread = report["results"]
    assert report["schema_version"] == 1
    assert (failing["path"], failing["status"], failing["mean"]) == ("./fails", "fail", 159_744)
    assert passing["runs"][0].items() >= {"file": "result_0.txt", "converged": False, "value": None}.items()
    assert passing["findings"][-1].keys() == {
        "code",
        "severity",
        "message",
        "file",
        "line",
        "decision",
        "subject",
        "logs",
    }
    assert unread.keys() == passing.keys() and unread["mean"] is None


def test_csv(tree):
    rows = list(csv.DictReader(io.StringIO(rcp_check(tree, "--format", "csv").out)))
    assert [row["status"] for row in rows] == ["fail", "skipped", "pass", "error"]
    assert (float(rows[0]["mean"]), rows[3]["mean"]) == (159_744, "")
    assert float(rows[0]["margin_percent"]) < 0


def test_junit(tree):
    (suite,) = ElementTree.fromstring(rcp_check(tree, "--format", "junit").out)
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    assert [case[0].tag for case in suite] == ["failure", "skipped", "system-out", "error"]


def rendered(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def test_markdown(tree):
    page = rendered(rcp_check(tree, "--format", "markdown").out)
    assert page.count("<tr>") == 5
    assert "1 fail" in page


def test_the_output_name_chooses_the_format(tree, tmp_path):
    assert rcp_check(tree, "--output", "report.json").out == ""
    assert len(json.loads((tmp_path / "report.json").read_text())["results"]) == 4


@pytest.fixture(params=HOSTILE, ids=range(len(HOSTILE)))
def hostile(request, tmp_path):
    """The text is a folder's name, and the benchmark named in another folder's logs."""
    write_result(tmp_path / request.param, FAILING)
    write_result(tmp_path / "other", benchmark=request.param)
    return request.param


@pytest.mark.parametrize("format", ["text", "csv", "markdown", "junit", "json"])
def test_no_control_character_gets_out(hostile, tmp_path, format):
    assert rcp_check(tmp_path, "--format", format, "--verbose").out.replace("\n", "").isprintable()


def test_text_stays_text_in_markup(hostile, tmp_path):
    page = rendered(rcp_check(tmp_path, "--format", "markdown").out)
    assert not any(tag in page for tag in ("<img", "<a ", "<em>", "<s>"))
    names = [case.get("name") for case in ElementTree.fromstring(rcp_check(tmp_path, "--format", "junit").out)[0]]
    assert len(names) == 2
    if hostile.isprintable():
        assert hostile in html.unescape(page)
        assert str(tmp_path / hostile) in names


@pytest.mark.parametrize("name", ["=1+1", "+1", "@SUM(A1)", " =1", "a;=1"])
def test_no_cell_is_a_formula(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write_result(tmp_path / name)
    (row,) = csv.DictReader(io.StringIO(rcp_check(name, "--format", "csv").out))
    assert row["path"] != name and row["path"].replace("'", "") == name
    assert not any(part.strip().startswith(tuple("=+@")) for part in row["path"].split(";"))
