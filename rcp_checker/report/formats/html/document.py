"""Any document as a page. It needs no script."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rcp_checker.report.document import Block, Heading, Para, Table
from rcp_checker.report.formats.html.templates import render
from rcp_checker.report.view_table import Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from rcp_checker.report.plot.canvas import Picture


class Parts(NamedTuple):
    """A picture stands between the opening words and the first section."""

    headline: Heading | Para
    opening: list[Block]
    sections: list[Block]


def document_page(report: Report) -> str:
    return page_of(report.document(), report.figure)


def page_of(blocks: Sequence[Block], figure: "Callable[[], Figure] | None" = None) -> str:
    return render("document.html", parts=parts_of(blocks), picture=_picture(figure))


def parts_of(blocks: Sequence[Block]) -> Parts:
    """A long report repeats its headline at the end for a terminal's sake, and a page does not."""
    headline = _headline(blocks)
    rest = [block for block in blocks if not (isinstance(block, Heading | Para) and block.text == headline.text)]
    opening = next((index for index, block in enumerate(rest) if isinstance(block, Heading | Table)), len(rest))
    return Parts(headline, rest[:opening], rest[opening:])


def _headline(blocks: Sequence[Block]) -> Heading | Para:
    """The title or the answer that it opens with, or else its totals, which a terminal may want at the end."""
    if blocks and isinstance(blocks[0], Heading) and blocks[0].level == 1:
        return blocks[0]
    answers = (each for each in blocks if isinstance(each, Para) and each.tone in ("strong", "bad", "good", "warn"))
    return next(answers, Heading("rcp-tool"))


def _picture(figure: "Callable[[], Figure] | None") -> "Picture | None":
    if figure is None:
        return None
    from rcp_checker.report.plot.canvas import picture_of

    return picture_of(figure)
