"""The look that all plots share, and turning a figure into bytes."""

import base64
import collections
import contextvars
import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter
from matplotlib.transforms import ScaledTranslation

from rcp_checker.base.words import compact, printable

# Okabe and Ito's palette, which colour-blind readers can tell apart. Shape or line style always says the same.
BLUE, SKY, GREEN, ORANGE, RED, PINK, GREY = "#0072B2", "#56B4E9", "#009E73", "#E69F00", "#D55E00", "#CC79A7", "#555555"
STATUS_MARKS = {"pass": (GREEN, "^"), "fail": (RED, "X"), "missing-rcp": (PINK, "D"), "incomplete": (ORANGE, "s")}
BLANK = {"color": "white", "pad": 0.5}
"""A box behind a text, so that no line runs through it."""
TICKS = FuncFormatter(lambda value, _: compact(value))

_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 9,
    "legend.frameon": False,
    "text.parse_math": False,  # A dollar sign in a folder's name is text.
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rcp-check",
}

PHONE_INCHES = 3.8
"""A screen of 390 px shows a figure of this width at its true size, where 9 pt are 12 px."""

Layout = Literal["file", "page", "phone"]
"""A file holds its own caption. A page has the caption as text, and a phone has one narrow column."""
_LAYOUT = contextvars.ContextVar[Layout]("layout", default="file")
PIXELS_PER_INCH = 96


def render(draw: Callable[[], Figure], format: str, layout: Layout = "file") -> bytes:
    """The same figure always gives the same bytes."""
    stream = io.BytesIO()
    metadata = dict.fromkeys(("Date", "Creator", "Format", "Type")) if format == "svg" else {"Software": None}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = contextvars.copy_context().run(_drawn, draw, layout)
        figure.savefig(stream, format=format, dpi=110, metadata=metadata)
    return stream.getvalue()


def _drawn(draw: Callable[[], Figure], layout: Layout) -> Figure:
    _LAYOUT.set(layout)
    figure = draw()
    if on_phone():
        figure.set_figwidth(PHONE_INCHES)
        for axes in figure.axes:
            lines = (textwrap.fill(line, 32) for line in axes.get_title("left").splitlines())
            axes.set_title("\n".join(lines))
    return figure


def on_phone() -> bool:
    """Whether the figure that is being drawn is for a narrow screen."""
    return _LAYOUT.get() == "phone"


def panels(count: int, columns: int = 2, width: float = 6.2, height: float = 4.2) -> tuple[Figure, list[Axes]]:
    columns = 1 if on_phone() else min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def caption(figure: Figure, sentences: Sequence[str]) -> Figure:
    """How to read the figure, below it."""
    if _LAYOUT.get() != "file":
        figure.set_label(" ".join(sentences))
        return figure
    width, height = figure.get_size_inches()
    lines = [line for sentence in sentences for line in textwrap.wrap(sentence, int(width * 15.5))]
    figure.set_size_inches(width, height + 0.15 * len(lines))
    figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=8, color=GREY)
    return figure


def legend_below(axes: Axes, columns: int = 3) -> None:
    """Below the axis, where it covers no data. Each label stands once."""
    handles, labels = axes.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    below = axes.transAxes + ScaledTranslation(0, -0.45, axes.figure.dpi_scale_trans)
    place: Any = {"loc": "upper center", "bbox_to_anchor": (0.45, 0), "bbox_transform": below, "columnspacing": 1}
    if on_phone():
        columns = 2 if max(map(len, entries), default=0) <= 16 else 1
    axes.legend(entries.values(), entries.keys(), ncols=columns, **place)


def short(text: str, length: int = 60) -> str:
    text = printable(text)
    return text if len(text) <= length else "..." + text[3 - length :]


def spread(values: Sequence[float], step: float, width: float) -> list[float]:
    """Sideways offsets that set equal values side by side."""
    counts, placed = collections.Counter(values), collections.Counter[float]()
    offsets = []
    for value in values:
        offsets.append((placed[value] - (counts[value] - 1) / 2) * min(step, width / counts[value]))
        placed[value] += 1
    return offsets


class Picture(NamedTuple):
    """A figure as a page shows it: an image for wide screens, another for narrow ones, and the caption as text."""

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
