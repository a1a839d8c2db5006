"""Any document as a page. It needs no script."""

import base64
import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from rcp_checker.report.document import Block, Heading, Para, Table
from rcp_checker.report.formats.html.templates import render

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def document_page(blocks: Sequence[Block], figure: "Callable[[], Figure] | None", reload_seconds: float | None) -> str:
    """The picture stands between the opening words and the first section."""
    headline = _headline(blocks)
    rest = [block for block in blocks if block is not headline]
    opening = next((index for index, block in enumerate(rest) if isinstance(block, Heading | Table)), len(rest))
    return render(
        "document.html",
        headline=headline or Heading("rcp-tool"),
        opening=rest[:opening],
        picture=_picture(figure) if figure else None,
        sections=rest[opening:],
        reload_seconds=reload_seconds and math.ceil(reload_seconds),
    )


def _headline(blocks: Sequence[Block]) -> Heading | Para | None:
    """The title that it opens with, or else its totals, which a terminal may want at the end."""
    if blocks and isinstance(blocks[0], Heading) and blocks[0].level == 1:
        return blocks[0]
    totals = (block for block in blocks if isinstance(block, Para) and block.tone == "strong")
    return next(totals, None)


def _picture(figure: "Callable[[], Figure]") -> str:
    """As an image, so that nothing in it can act on the page."""
    from rcp_checker.report.plot import canvas

    return "data:image/svg+xml;base64," + base64.b64encode(canvas.render(figure, "svg")).decode()
