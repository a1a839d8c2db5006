"""`rcp-tool select`."""

from rcp_checker.analysis.selection import Window
from rcp_checker.base.words import counted, fixed
from rcp_checker.commands.select import SelectedFile, Selection
from rcp_checker.report.document import Block, Heading, Para, Row, Table, note_items
from rcp_checker.report.views.phrases import tone_of
from rcp_checker.report.views.result import result_blocks, status_answer


def selection_blocks(selection: Selection) -> list[Block]:
    size = len(selection.selected)
    summary = (
        f"{counted(len(selection.order), 'run')} in order of start give {counted(len(selection.windows), 'window')} of "
        f"{size}. The rules take the one with the median time."
    )
    rows = [_row(number, window) for number, window in enumerate(selection.windows, 1)]
    copied = f"Copied the {size} selected runs to {selection.copied_to}."
    return [
        _headline(selection),
        Para(summary),
        Table(("window", "first run", "last run", "minutes", ""), "><<><", rows),
        *note_items(selection.notes),
        Heading("What became of each file", 3),
        Table(("file", ""), "<<", [_file_row(each) for each in selection.files if each.fate != "passed-over"]),
        *note_items(
            f"{each.file} is passed over. {each.reason}" for each in selection.files if each.fate == "passed-over"
        ),
        *result_blocks(selection.result),
        *([Para(copied)] if selection.copied_to else []),
    ]


def _headline(selection: Selection) -> Heading:
    result = selection.result
    answer = "will not be accepted" if selection.exit_code() else "is acceptable"
    return Heading(f"The selection from {selection.path} {answer}: {status_answer(result)}.", 1, tone_of(result))


def _file_row(each: SelectedFile) -> Row:
    if each.fate == "selected":
        return Row((each.file, "selected" + (f", copied as {each.copied_as}" if each.copied_as else "")))
    return Row((each.file, "outside the selected window"), "dim")


def _row(number: int, window: Window) -> Row:
    remarks = {"invalid": not window.valid, "selected": window.selected}
    remark = ", ".join(name for name, applies in remarks.items() if applies)
    minutes = fixed(window.minutes, 3) if window.valid else "infinite"
    return Row((str(number), window.files[0], window.files[-1], minutes, remark), "strong" if window.selected else None)
