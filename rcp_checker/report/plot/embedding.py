"""A figure as a page shows it: an image for wide screens, another for narrow ones, and the caption as text."""

import base64
from collections.abc import Callable
from typing import NamedTuple

from matplotlib.figure import Figure

from rcp_checker.report.plot.canvas import Layout, render

PIXELS_PER_INCH = 96


class Picture(NamedTuple):
    wide: str
    narrow: str
    width: int
    """The wide image needs this many pixels, or else its type shrinks."""
    caption: str


def image_of(draw: Callable[[], Figure], layout: Layout = "file") -> str:
    """A data URI. Nothing in an image can act on the page that shows it."""
    return "data:image/svg+xml;base64," + base64.b64encode(render(draw, "svg", layout)).decode()


def picture_of(draw: Callable[[], Figure]) -> Picture:
    figures: list[Figure] = []

    def kept() -> Figure:
        figures.append(draw())
        return figures[-1]

    wide, narrow = image_of(kept, "page"), image_of(draw, "phone")
    return Picture(wide, narrow, round(PIXELS_PER_INCH * figures[0].get_figwidth()), str(figures[0].get_label()))
