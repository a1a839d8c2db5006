"""Results for a spreadsheet."""

import csv
import io
from collections.abc import Sequence

from rcp_checker.base.outcome import plain
from rcp_checker.base.words import printable
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import RESULT_COLUMNS, result_row


def to_csv(results: Sequence[Result]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(RESULT_COLUMNS)
    writer.writerows(map(_cell, result_row(result).values()) for result in results)
    return stream.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet runs a cell that begins like a formula, also where its locale splits cells at semicolons."""
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return plain(value)
    parts = printable(value).split(";")
    return ";".join("'" + part if part.lstrip(' "').startswith(("=", "+", "-", "@")) else part for part in parts)
