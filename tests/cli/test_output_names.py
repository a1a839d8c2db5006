"""Every --output is what its name promises, or is refused before any work."""

import json

import pytest

import rcp_checker
from tests.support import SAMPLES, rcp_check, rcp_tool

REFERENCE = SAMPLES / "reference"
COMMANDS = [
    "check absent",
    "runs absent",
    "runs absent --gate",
    "runs absent --watch",
    "select absent",
    "package absent",
    "compare absent absent",
    "plan llama31_8b --from absent",
    "show llama31_8b --results absent",
    "lint absent",
    "diff absent",
    "author absent",
]


def run(line, *more):
    command, *words = line.split()
    return rcp_check(*words, *more) if command == "check" else rcp_tool(command, *words, *more)


@pytest.mark.parametrize("line", COMMANDS)
@pytest.mark.parametrize("name", ["t.pdf", "t.DOCX", "t.json.gz", "t.parquet", "t.h5", "t.png"])
def test_a_file_that_cannot_be_made_is_refused_before_the_inputs_are_looked_at(tmp_path, line, name):
    outcome = run(line, "--output", tmp_path / name)
    assert outcome.code == 2 and "writes no" in outcome.err and not any(tmp_path.iterdir())


@pytest.mark.parametrize("line", COMMANDS[:-1])
def test_a_name_may_not_contradict_the_format(tmp_path, line):
    outcome = run(line, "--output", tmp_path / "t.html", "--format", "json")
    assert outcome.code == 2 and "asks for html" in outcome.err and not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["report", "report.txt", "report.log", "report.5.1", "tmp.aB3dEfGh1j", "report.json"])
def test_a_name_that_does_not_object_takes_the_format(tmp_path, name):
    assert rcp_tool("show", "--format", "json", "--output", tmp_path / name).code == 0
    assert json.loads((tmp_path / name).read_text())["schema_version"] == 1


@pytest.mark.parametrize(("name", "start"), [("t.htm", "<!doctype"), ("t.JSON", "{")])
def test_the_name_chooses_the_format(tmp_path, name, start):
    assert rcp_tool("show", "--output", tmp_path / name).code == 0
    assert (tmp_path / name).read_text().lower().startswith(start)


@pytest.mark.parametrize(
    ("name", "options"),
    [("x.html", {}), ("x.md", {}), ("x.json", {"pilot": True}), ("x.json", {"target": [3.3, 3.25]})],
)
def test_author_writes_an_rcp_file_or_refuses(tmp_path, name, options):
    with pytest.raises(rcp_checker.UsageError):
        rcp_checker.author(REFERENCE, ruleset="5.1", output=tmp_path / name, **options)
    assert not any(tmp_path.iterdir())


def test_author_does_not_answer_a_request_for_a_page_with_json():
    assert rcp_tool("author", REFERENCE, "--ruleset", "5.1", "--format", "html").code == 2
