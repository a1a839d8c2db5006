"""The results table as a workbook: a sheet for each division, with a section for each availability."""

import functools
import io
import re
from collections.abc import Callable, Sequence
from typing import Any

import xlsxwriter

from rcp_checker.base.outcome import plain
from rcp_checker.base.words import printable
from rcp_checker.judging.table import DIVISIONS, ResultsTable, Section, TableRecord

MAX_CHARACTERS = 32_767
"""Excel's limit for a cell."""
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_NUMBER_FORMATS = {"rcp_scaling_factor": "0.0000", "Energy": "#,##0", "weak_energy": "#,##0", "GBS": "#,##0"}
_NOT_ACCEPTED = {"font_color": "#C00000", "font_strikeout": True}


def to_xlsx(table: ResultsTable) -> bytes:
    stream, columns, sections = io.BytesIO(), ["ID", *table.records()[0]], table.sections()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        style = functools.cache(lambda **properties: book.add_format(properties))
        for name in dict.fromkeys([*DIVISIONS, *(each.sheet for each in sections)]):
            sheet = book.add_worksheet(name)
            _fill(sheet, columns, [each for each in sections if each.sheet == name], style)
            if sections and name == sections[0].sheet:
                sheet.activate()
    return stream.getvalue()


def _fill(sheet: Any, columns: Sequence[str], sections: Sequence[Section], style: Callable[..., Any]) -> None:
    row = 0
    for place, column in enumerate(columns):
        _write(sheet, row, place, column, style(bold=True, bottom=1))
        values = [column, *(record[column] for each in sections for record in each.records)]
        longest = max(len(each) for each in values if isinstance(each, str))
        sheet.set_column(place, place, min(max(longest + 3, 15), 48))  # A figure that does not fit shows as ###.
    sheet.freeze_panes(1, 1)
    for section in sections:
        row += 1
        sheet.set_row(row, None, heading := style(bold=True, bg_color="#D9D9D9"))
        _write(sheet, row, 0, section.title, heading)
        for record in section.records:
            row += 1
            for place, column in enumerate(columns):
                _write(sheet, row, place, plain(record[column]), style(**_look(record, column)))


def _look(record: TableRecord, column: str) -> dict[str, object]:
    """A figure is rounded only for the eye. A score that will not be published is struck out."""
    benchmark, _, figure = column.partition(":")
    if not isinstance(value := record[column], float):
        return {"align": "center"} if isinstance(value, int) else {}
    is_whole = figure == "samples_to_converge" and value >= 1000
    accepted = {"": "accepted", "time_to_train": "accepted", "time_to_train_all": "weak_accepted"}.get(figure)
    refused = _NOT_ACCEPTED if record.get(f"{benchmark}:{accepted}") is False else {}
    return {"num_format": "#,##0" if is_whole else _NUMBER_FORMATS.get(figure, "0.000"), **refused}


def _write(sheet: Any, row: int, column: int, value: object, style: Any) -> None:
    """Text never goes through `write`, which would make formulas and links of it."""
    if not isinstance(value, str):
        sheet.write(row, column, value, style)
        return
    text = _CONTROL.sub(lambda found: printable(found[0]), value)
    text = text if len(text) <= MAX_CHARACTERS else text[: MAX_CHARACTERS - 1] + "…"
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter takes such a string for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    elif text:
        sheet.write_string(row, column, text, style)
