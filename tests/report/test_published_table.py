"""The results table as MLCommons publishes it, as CSV and as a workbook."""

import json

import openpyxl
import pytest

from scripts.compare_tables import compare, differences, our_tables, read_workbook, summarizers_tables
from tests.judging.verify.packages import write_package, write_power, write_system
from tests.support import rcp_check, rcp_tool, write_lines

RDI = "Research, Development, or Internal (RDI)"


@pytest.fixture
def org(tmp_path):
    return tmp_path / "Org"


def add(org, name, **fields):
    write_package(org, name)
    write_system(org, name, **{"system_name": name} | fields)


def workbook(org):
    rcp_tool("package", org, "--ruleset", "5.1", "--output", path := org.parent / "table.xlsx")
    return openpyxl.load_workbook(path)


def cells(sheet, row=3):
    return {heading.value: cell for heading, cell in zip(sheet[1], sheet[row], strict=True)}


def test_both_agree_with_the_summarizer(org, tmp_path):
    write_power(write_package(org, "power", broken=[3]))
    write_lines(org / "results/power/llama31_8b/scaling.json", ['{"scaling_factor": 1.1}'])
    write_lines(org / "results/power/privateid.json", [json.dumps({"private_id": "a-generated-id"})])
    for size, evals in ((32, 8), (48, 8), (4096, 16)):
        write_package(org, f"size{size}", evals=evals, global_batch_size=size)
        write_system(org, f"size{size}", number_of_nodes=str(size), submitter="Org Inc.", hw_notes="", sw_notes="a\nb ")
    add(org, "open", division="open", status="Preview")
    theirs, (as_csv, as_workbook) = (each(org, "5.1.0", tmp_path) for each in (summarizers_tables, our_tables))
    assert differences(theirs, as_csv, as_workbook) == []
    assert list(as_csv[0])[: len(theirs[0][0])] == list(theirs[0][0])
    assert {row["llama31_8b:RCP"] for row in as_csv} == {"Pass", "Fail", "Interp. Fail", "Missing", ""}
    as_csv[0]["llama31_8b:GBS"] = "33"
    assert len(differences(theirs, as_csv, as_workbook)) == 1


@pytest.mark.parametrize("name", ["MiTAC", "ASUSTeK", "Quanta_Cloud_Technology"])
def test_published_organisations_agree_with_the_summarizer(published, name):
    assert compare(published / "training_results_v5.1" / name, "5.1.0") == []


def test_sheets_sections_and_ids(org):
    for name, status in {
        "a": RDI,
        "b": "Available cloud",
        "c": "onprem",
        "d": "=soon",
        "e": "Preview",
        "f": "",
    }.items():
        add(org, name, status=status)
    add(org, "g", division="open")
    add(org, "h", division="[net/work]")
    book = workbook(org)
    assert {sheet.title: [row[4] or row[0] for row in sheet.values][1:] for sheet in book} == {
        "closed": [
            *("Available on-premise", "c", "Available cloud", "b", "Preview", "e", RDI, "a"),
            *("=soon", "d", "No availability given", "f"),
        ],
        "open": ["Available on-premise", "g"],
        "other": ["Available on-premise", "h"],
    }
    assert [row["ID"] for row in read_workbook(org.parent / "table.xlsx")] == [f"5.1-000{n}" for n in range(8)]
    assert {sheet.freeze_panes for sheet in book} == {"B2"}


def test_a_score_is_exact_and_struck_out_if_refused(org):
    write_package(org, minutes=[each + 1 / 3 for each in range(10, 20)])
    write_package(org, "fast", evals=8)
    good, bad = sorted((cells(workbook(org)["closed"], row) for row in (3, 4)), key=lambda c: c["system_folder"].value)
    assert (good["llama31_8b"].value, good["llama31_8b"].number_format) == (pytest.approx(14.5 + 1 / 3), "0.000")
    assert [bool(row["llama31_8b"].font.strike) for row in (good, bad)] == [False, True]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        *((each, each) for each in ("=1+1", "{=A1}", "007", "#N/A", "https://example.com", "<r>a & <b</r>", "a\nb")),
        ("a\x1b[0m\x00\ud800\uffff", r"a\x1b[0m\x00\ud800\uffff"),
        pytest.param("x" * 40_000, "x" * 32_766 + "…", id="long"),
    ],
)
def test_text_stays_text(org, text, shown):
    add(org, "box", system_name=text)
    cell = cells(workbook(org)["closed"])["system"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (shown, "s", None)


def test_a_workbook_needs_a_file_and_a_table(org):
    write_package(org)
    outcome = rcp_tool("package", org, "--format", "xlsx")
    assert (outcome.code, outcome.out, "--output" in outcome.err) == (2, "", True)
    assert (rcp_check(org, "--output", org / "t.xlsx").code, (org / "t.xlsx").exists()) == (2, False)
