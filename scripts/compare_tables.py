"""Hold our results table against the summarizer's two CSV files, cell by cell, one organisation at a time.

    python scripts/compare_tables.py RULESET ORG...

The summarizer runs on a copy, since it rewrites scaling.json. It needs many minutes for a whole round.
"""

import csv
import math
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import openpyxl

from rcp_checker.base.words import printable


def summarizers_tables(organisation, ruleset, scratch):
    copy = shutil.copytree(organisation, scratch / "copy" / organisation.name)
    command = [sys.executable, "-m", "mlperf_logging.result_summarizer", copy, "training", ruleset, "--csv", "t.csv"]
    subprocess.run(command, cwd=scratch, check=True, capture_output=True)
    return [read_csv(scratch / name) for name in ("t.csv", "t_detailed.csv")]


def our_tables(organisation, ruleset, scratch):
    tool = [sys.executable, "-c", "from rcp_checker.cli.main import rcp_tool; rcp_tool()"]
    for name in ("ours.csv", "ours.xlsx"):
        arguments = ["package", organisation, "--ruleset", ruleset, "--as-filed", "--output", scratch / name]
        subprocess.run([*tool, *arguments], capture_output=True)
    return read_csv(scratch / "ours.csv"), read_workbook(scratch / "ours.xlsx")


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def read_workbook(path):
    """The rows of all sheets, without the sections' headings."""
    sheets = [list(sheet.values) for sheet in openpyxl.load_workbook(path)]
    return [dict(zip(names, row, strict=True)) for names, *rows in sheets for row in rows if any(row[1:])]


def agrees(theirs, ours):
    """Our CSV spells out control characters, and puts a quote before what looks like a formula."""
    ours = "" if ours is None else str(ours)
    try:
        return math.isclose(float(theirs), float(ours), rel_tol=1e-9)
    except ValueError:
        return ours == theirs or ours.removeprefix("'").replace(";'", ";") == printable(theirs)


def differences(theirs, as_csv, as_workbook):
    """The CSV must have the summarizer's order of rows. The workbook is in sections."""
    sections = {row["details_url"]: row for row in as_workbook}
    assert len(sections) == len(as_workbook) == len(as_csv)
    return [
        (row["details_url"], column, cell, ours[column])
        for table in theirs
        for row, in_csv in zip(table, as_csv, strict=True)
        for ours in (in_csv, sections[row["details_url"]])
        for column, cell in row.items()
        if not agrees(cell, ours[column])
    ]


def compare(organisation, ruleset):
    with tempfile.TemporaryDirectory() as folder:
        arguments = Path(organisation).resolve(), ruleset, Path(folder)
        return differences(summarizers_tables(*arguments), *our_tables(*arguments))


if __name__ == "__main__":
    found = [each for organisation in sys.argv[2:] for each in compare(organisation, sys.argv[1])]
    print(*found, f"{len(found)} cells differ.", sep="\n")
    sys.exit(bool(found))
