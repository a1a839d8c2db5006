"""Blocks as text for a terminal or a pipe. Only a word longer than the line, such as a path, makes it longer."""

import textwrap
from collections.abc import Callable, Iterator, Sequence

from rcp_checker.base.words import printable
from rcp_checker.report.document import Block, Facts, Heading, Items, Para, Table, Tone, Verbatim

WIDTH = 80

Paint = Callable[[str, Tone], str]
Line = tuple[str, Tone | None]


class LetteredTable(Table, frozen=True):
    """Some of its headings are too long for a terminal, which gives them letters and a legend."""

    lettered: range = range(0)


def to_text(blocks: Sequence[Block], paint: Paint | None = None) -> str:
    parts = []
    for block in blocks:
        lines = [paint(line, tone) if paint and tone else line for line, tone in _lines(block)]
        parts += ["\n".join(lines), "\n" if isinstance(block, Heading) and block.level > 2 else "\n\n"]
    return "".join(parts[:-1]) + "\n"


def _lines(block: Block) -> Iterator[Line]:
    match block:
        case Heading() | Para():
            yield from _wrapped(block.text, block.tone)
        case Items():
            for item in block.items:
                yield from _wrapped(item.text, item.tone, "  - ")
        case Facts():
            width = max(len(label) for label, _ in block.pairs)
            for label, value in block.pairs:
                yield from _wrapped(value, None, f"  {printable(label):<{width}}  ")
        case Table():
            yield from _table(block)
        case Verbatim():
            yield from ((printable(line), None) for line in block.lines)


def _wrapped(text: str, tone: Tone | None, lead: str = "") -> list[Line]:
    lines = textwrap.wrap(
        printable(text),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [(line, tone) for line in lines]


def _table(table: Table) -> Iterator[Line]:
    lettered = table.lettered if isinstance(table, LetteredTable) else ()
    letters = {place: chr(ord("A") + count) for count, place in enumerate(lettered)}
    titles = [letters.get(place, title) for place, title in enumerate(table.header)]
    header, *rows = [list(map(printable, cells)) for cells in (titles, *(row.cells for row in table.rows))]
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    gap = "  " if sum(widths) + 2 * len(widths) <= WIDTH else " "

    def line(cells: list[str]) -> str:
        padded = (f"{cell:{side}{width}}" for cell, side, width in zip(cells, table.align, widths, strict=True))
        return ("  " + gap.join(padded)).rstrip()

    yield line(header), "dim"
    group = ""
    for row, cells in zip(table.rows, rows, strict=True):
        if row.group not in (group, ""):
            yield printable(row.group), "strong"
        group = row.group
        yield line(cells), row.tone
    if letters:
        yield from _wrapped(
            ", ".join(f"{each} is {table.header[at]}" for at, each in letters.items()) + ".", "dim", "  "
        )
