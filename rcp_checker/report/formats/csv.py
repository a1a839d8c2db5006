"""Results, and the results table of a submission, for a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from rcp_checker.base.outcome import plain
from rcp_checker.base.words import printable
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import result_columns, result_row
from rcp_checker.report.view_table import Report

if TYPE_CHECKING:
    from rcp_checker.commands.package import PackageCheck


def to_csv(report: Report) -> str:
    assert report.view.csv, "A command offers this format only if its view has it."
    return report.view.csv(report.outcome)


def results_csv(results: Sequence[Result]) -> str:
    return records_csv(result_columns(results), map(result_row, results))


def table_csv(package: "PackageCheck") -> str:
    return records_csv(*package.table.records())


def records_csv(columns: Sequence[str], records: Iterable[Mapping[str, object]]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(record[column]) for column in columns] for record in records)
    return stream.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, also where its locale splits cells at semicolons."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return plain(value)
    parts = printable(value).split(";")
    return ";".join("'" + part if part.lstrip(' "').startswith(("=", "+", "-", "@")) else part for part in parts)
