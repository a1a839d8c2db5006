"""Submissions on a curve. Each stands at its true place, even if it hides another."""

import collections
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.transforms import ScaledTranslation

from rcp_checker.base.words import compact, figure
from rcp_checker.report.plot.canvas import GREY, STATUS_MARKS

# The room that one mark takes, as shares of the axes' width and height.
MARK_WIDTH, MARK_HEIGHT = 0.021, 0.03
ROW_INCHES = 0.15


@dataclass(frozen=True)
class Mark:
    """A submission. `key` becomes the id of its element in an SVG, which a page turns into a link."""

    batch_size: float
    mean: float
    status: str
    key: str | None = None


def draw_marks(axes: Axes, marks: Sequence[Mark]) -> float:
    """Links that would hide each other are repeated in rows above the axes. Returns their height in points."""
    marks = sorted(marks, key=lambda mark: (mark.status != "pass", mark.batch_size, mark.mean))
    places = [_place(axes, mark) for mark in marks]
    cells = [(round(x / MARK_WIDTH), round(y / MARK_HEIGHT)) for x, y in places]
    in_cell, with_status = collections.Counter(cells), collections.Counter(mark.status for mark in marks)
    crowded = []
    for mark, place, (column, row) in zip(marks, places, cells, strict=True):
        alone = sum(in_cell[column + i, row + j] for i in (-1, 0, 1) for j in (-1, 0, 1)) == 1
        label = f"{mark.status} ({with_status[mark.status]})" if len(marks) > 1 else mark.status
        size = 6.5 if len(marks) > 3 else 10
        _draw(
            axes, mark, place, markersize=size, transform=axes.transAxes, label=label, gid=mark.key if alone else None
        )
        if mark.key and not alone:
            crowded.append(mark)
    return _rows_above(axes, crowded) if crowded else 0


def _place(axes: Axes, mark: Mark) -> tuple[float, float]:
    x, y = (axes.transData + axes.transAxes.inverted()).transform((mark.batch_size, mark.mean))
    if not 0 <= y <= 1:
        off_scale(axes, mark.batch_size, mark.mean)
    return x, min(max(y, 0.02), 0.98)


def off_scale(axes: Axes, size: float, value: float) -> None:
    above = value > axes.get_ylim()[1]
    text, place = f"{'↑' if above else '↓'} {compact(value)}", (size, 0.97 if above else 0.03)
    axes.annotate(text, place, (7, -3), xycoords=("data", "axes fraction"), textcoords="offset points", fontsize=8)


def _draw(axes: Axes, mark: Mark, place: tuple[float, float], **style: Any) -> None:
    colour, marker = STATUS_MARKS[mark.status]
    axes.plot(*place, marker, color=colour, mec="black", mew=0.5, zorder=4, clip_on=False, in_layout=False, **style)


def _rows_above(axes: Axes, marks: list[Mark]) -> float:
    items: list[Mark | str] = ["Overlapping, by batch size"]
    for size, group in itertools.groupby(sorted(marks, key=lambda m: (m.batch_size, m.mean)), lambda m: m.batch_size):
        items += [f"{figure(size)}:", *group]
    placed, x, row = [], 0.0, 0
    for item in items:
        width = MARK_WIDTH * (0.5 * len(item) + 1 if isinstance(item, str) else 1)
        if x + width + MARK_WIDTH * isinstance(item, str) > 1:
            x, row = 0, row + 1
        placed.append((item, x, row))
        x += width
    canvas = axes.get_figure(root=True)
    assert canvas is not None
    canvas.set_figheight(canvas.get_figheight() + (row + 1) * ROW_INCHES)
    for item, x, own_row in placed:
        shift = axes.transAxes + ScaledTranslation(0, (row - own_row + 0.8) * ROW_INCHES, canvas.dpi_scale_trans)
        if isinstance(item, str):
            start = x + MARK_WIDTH * 0.6 * bool(x)
            axes.text(start, 1, item, transform=shift, fontsize=7, color=GREY, va="center", in_layout=False)
        else:
            _draw(axes, item, (x + MARK_WIDTH / 2, 1), markersize=6.5, transform=shift, gid=item.key)
    return (row + 1.3) * ROW_INCHES * 72
