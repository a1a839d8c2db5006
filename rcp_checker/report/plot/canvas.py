"""The look that all plots share, and turning a figure into bytes."""

import collections
import io
import textwrap
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from rcp_checker.base.words import compact, printable

# Okabe and Ito's palette, which colour-blind readers can tell apart. Shape or line style always says the same.
BLUE, SKY, GREEN, ORANGE, RED, PINK, GREY = "#0072B2", "#56B4E9", "#009E73", "#E69F00", "#D55E00", "#CC79A7", "#555555"
STATUS_MARKS = {"pass": (GREEN, "^"), "fail": (RED, "X"), "missing-rcp": (PINK, "D"), "incomplete": (ORANGE, "s")}
TICKS = FuncFormatter(lambda value, _: compact(value))

_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "text.parse_math": False,  # A dollar sign in a folder's name is text.
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rcp-check",
}


def render(draw: Callable[[], Figure], format: str) -> bytes:
    """The same figure always gives the same bytes."""
    stream = io.BytesIO()
    metadata = dict.fromkeys(("Date", "Creator", "Format", "Type")) if format == "svg" else {"Software": None}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        draw().savefig(stream, format=format, dpi=110, metadata=metadata)
    return stream.getvalue()


def panels(count: int, columns: int = 2, width: float = 6.2, height: float = 4.2) -> tuple[Figure, list[Axes]]:
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(width * columns, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def caption(figure: Figure, sentences: Sequence[str]) -> Figure:
    """How to read the figure, below it."""
    width, height = figure.get_size_inches()
    lines = [line for sentence in sentences for line in textwrap.wrap(sentence, int(width * 15.5))]
    figure.set_size_inches(width, height + 0.15 * len(lines))
    figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=8, color=GREY)
    return figure


def legend_below(axes: Axes, columns: int = 3) -> None:
    """Below the axis, where it covers no data. Each label stands once."""
    handles, labels = axes.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    axes.legend(entries.values(), entries.keys(), loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=columns)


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
