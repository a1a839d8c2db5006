"""Submissions on a curve. Each stands at its true place, even if it hides another."""

import collections
from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.axes import Axes

from rcp_checker.base.words import compact
from rcp_checker.report.plot.canvas import STATUS_MARKS


@dataclass(frozen=True)
class Mark:
    batch_size: float
    mean: float
    status: str


def draw_marks(axes: Axes, marks: Sequence[Mark]) -> None:
    """Those that pass come first, so that they hide no other."""
    with_status = collections.Counter(mark.status for mark in marks)
    for mark in sorted(marks, key=lambda mark: (mark.status != "pass", mark.batch_size, mark.mean)):
        colour, marker = STATUS_MARKS[mark.status]
        axes.plot(
            *_place(axes, mark),
            marker,
            color=colour,
            markersize=6.5 if len(marks) > 3 else 10,
            mec="black",
            mew=0.5,
            zorder=4,
            clip_on=False,
            in_layout=False,
            transform=axes.transAxes,
            label=f"{mark.status} ({with_status[mark.status]})" if len(marks) > 1 else mark.status,
        )


def _place(axes: Axes, mark: Mark) -> tuple[float, float]:
    x, y = (axes.transData + axes.transAxes.inverted()).transform((mark.batch_size, mark.mean))
    if not 0 <= y <= 1:
        off_scale(axes, mark.batch_size, mark.mean)
    return x, min(max(y, 0.02), 0.98)


def off_scale(axes: Axes, size: float, value: float) -> None:
    above = value > axes.get_ylim()[1]
    text, place = f"{'↑' if above else '↓'} {compact(value)}", (size, 0.97 if above else 0.03)
    axes.annotate(text, place, (7, -3), xycoords=("data", "axes fraction"), textcoords="offset points")
