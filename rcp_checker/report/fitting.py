"""Shorten a document to the height of a terminal. The evidence gives way first, and the answer last."""

import math
import textwrap
from collections.abc import Iterator, Sequence

from rcp_checker.base.structs import replace
from rcp_checker.base.words import common_length
from rcp_checker.report.document import Block, Facts, Heading, Items, Para, Row, Table
from rcp_checker.report.formats.text import WIDTH, to_text

FEWEST_ROWS = 3
NAME_WIDTH = 13
"""A table of runs has this much room for a name in a line of 80 characters."""
CUT = Para("The rest does not fit. Leave out --watch to see it all.", "dim")


def fitted(blocks: Sequence[Block], width: int, height: int) -> list[Block]:
    def fits(candidate: Sequence[Block]) -> bool:
        return sum(math.ceil(len(line) / width) or 1 for line in to_text(candidate).splitlines()) <= height

    return next((each for each in _ever_shorter(list(blocks), height) if fits(each)), list(blocks[:1]))


def _ever_shorter(blocks: list[Block], height: int) -> Iterator[list[Block]]:
    yield blocks
    blocks = [_one_line_each(block) if isinstance(block, Table) else block for block in blocks]
    for lines in (None, 3, 2, 1):
        brief = [_shortened(block, lines) for block in blocks] if lines else blocks
        for rows in range(height, FEWEST_ROWS - 1, -1):
            yield [_with_rows(block, rows) if isinstance(block, Table) else block for block in brief]
    brief = [_with_rows(block, FEWEST_ROWS) if isinstance(block, Table) else block for block in brief]
    for kind in (Facts, Table, Heading):
        while places := [place for place, block in enumerate(brief) if isinstance(block, kind)]:
            del brief[places[-1]]
            yield [*brief, CUT]
    for end in range(len(brief), 1, -1):
        last = brief[end - 1]
        items = last.items if isinstance(last, Items) else ()
        yield from ([*brief[: end - 1], Items(items[:count]), CUT] for count in range(min(len(items), height), 0, -1))
        yield [*brief[: end - 1], CUT]


def _one_line_each(table: Table) -> Table:
    """A long name that stands above its row moves into it, and keeps only the part that tells it from the others."""
    names = [row.group for row in table.rows if row.group and not row.cells[0]]
    shared_ending = common_length(name[::-1] for name in names)

    def shortened(row: Row) -> Row:
        name = row.group[: len(row.group) - shared_ending] or row.group
        return Row((name if len(name) <= NAME_WIDTH else "..." + name[3 - NAME_WIDTH :], *row.cells[1:]), row.tone)

    return replace(table, rows=[shortened(row) if row.group and not row.cells[0] else row for row in table.rows])


def _shortened(block: Block, lines: int) -> Block:
    if not isinstance(block, Items):
        return block
    room = lines * (WIDTH - 10) + 6
    return Items([replace(item, text=textwrap.shorten(item.text, room, placeholder=" ...")) for item in block.items])


def _with_rows(table: Table, count: int) -> Table:
    """The rows that are marked for attention stay longest, and the dim ones go first."""
    if len(table.rows) <= count:
        return table
    urgency = {"bad": 0, "warn": 1, "dim": 3}
    by_urgency = sorted(range(len(table.rows)), key=lambda place: urgency.get(table.rows[place].tone or "", 2))
    kept = [table.rows[place] for place in sorted(by_urgency[: count - 1])]
    rest = Row((f"{len(table.rows) - len(kept)} more", *[""] * (len(table.header) - 1)), "dim")
    return replace(table, rows=[*kept, rest])
