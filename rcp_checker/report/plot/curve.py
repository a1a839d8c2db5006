"""The RCP curve: convergence against batch size, with submissions on it."""

import collections
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, NullLocator

from rcp_checker.base.words import compact, figure
from rcp_checker.reference.curve import Curve
from rcp_checker.report.axis_ranges import Span, lines_of, size_span, size_ticks, value_span
from rcp_checker.report.plot.canvas import BLUE, GREY, RED, SKY, STATUS_MARKS, TICKS, legend_below, on_phone

HOW_TO_READ = (
    "A submission passes if its mean is on or above the dashed limit, and fails in the hatched region. Lines are "
    "straight in batch size, so they bend on this logarithmic axis. Hollow points are pruned, and set no limit."
)

Limits = Mapping[float, float | None]
"""Batch sizes, each with its limit if it has one."""


@dataclass(frozen=True)
class Mark:
    """A submission on a curve. It stands at its true place, even if it hides another."""

    batch_size: float
    mean: float
    status: str


def draw_curve(
    axes: Axes, curve: Curve, marks: Sequence[Mark] = (), asked: Limits | None = None, old: Curve | None = None
) -> None:
    """`asked` are further batch sizes to mark, and `old` is a curve to compare with."""
    curves = [curve, *([old] if old else [])]
    span = size_span(curves, [*(mark.batch_size for mark in marks), *(asked or ())])
    _frame(axes, curves, span, [mark.mean for mark in marks])
    _lines(axes, curve, old)
    _points(axes, curve)
    for size, limit in (asked or {}).items():
        _draw_asked(axes, size, limit)
    _draw_marks(axes, marks)
    axes.set_title(f"{curve.benchmark.name}, {curve.benchmark.usage} {curve.ruleset}")
    legend_below(axes)


def _frame(axes: Axes, curves: Sequence[Curve], span: Span, means: Sequence[float]) -> None:
    axes.set_xscale("log", base=2)
    axes.set(xlim=span, ylim=value_span(curves, means))
    axes.set(xlabel="global batch size (samples per step)", ylabel=f"{curves[0].benchmark.unit} to converge")
    ticks = FixedLocator(size_ticks(curves, span, 5 if on_phone() else 12))
    axes.xaxis.set(major_locator=ticks, minor_locator=NullLocator(), major_formatter="{x:,.0f}")
    axes.yaxis.set_major_formatter(TICKS)


def _lines(axes: Axes, curve: Curve, old: Curve | None) -> None:
    left, right = axes.get_xlim()
    sizes, means, limits = lines_of(curve, left)
    first = sizes.index(curve.kept[0].batch_size)
    axes.plot(sizes[first:], means[first:], color=BLUE, linewidth=1.4, label="reference mean")
    axes.plot(sizes, limits, color=RED, linestyle="--", linewidth=1.4, label="new limit" if old else "limit")
    axes.fill_between(
        sizes[first:],
        0,
        limits[first:],
        facecolor="#FCF2EB",
        edgecolor="#F0C3A0",
        hatch="//",
        zorder=0,
        linewidth=0,
        label="fails",
    )
    no_rcp: dict[str, Any] = {"facecolor": (GREY, 0.1), "linewidth": 0, "label": "no RCP"}
    axes.fill_between(sizes[: first + 1], 0, limits[: first + 1], **no_rcp)
    axes.fill_between([sizes[-1], right], 0, axes.get_ylim()[1], **no_rcp)
    if old:
        sizes, _, limits = lines_of(old, left)
        axes.plot(sizes, limits, color="black", linestyle=":", linewidth=1.4, label="old limit")


def _points(axes: Axes, curve: Curve) -> None:
    low, high = axes.get_ylim()
    counts = collections.Counter((point.batch_size, run) for point in curve.points for run in point.record.runs)
    shown = {place: count for place, count in counts.items() if low <= place[1] <= high}
    areas = [6 + 9 * min(count, 20) for count in shown.values()]
    axes.scatter(
        [x for x, _ in shown],
        [y for _, y in shown],
        areas,
        SKY,
        alpha=0.55,
        linewidths=0,
        label="reference runs (area: count)",
    )
    for size, run in counts.keys() - shown.keys():
        _off_scale(axes, size, run)
    for point in curve.points:
        face, label = ("white", "pruned RCP") if point.pruned_by else (BLUE, "RCP")
        axes.plot(point.batch_size, point.mean, "o", color=BLUE, markerfacecolor=face, markersize=6, label=label)


def _draw_asked(axes: Axes, size: float, limit: float | None) -> None:
    axes.axvline(size, color=GREY, linestyle="-.", linewidth=0.8, label="batch size asked for")
    if limit is not None:
        axes.plot(size, limit, "D", color=RED, mec="black", zorder=4, label=f"limit at {figure(size)}: {figure(limit)}")


def _draw_marks(axes: Axes, marks: Sequence[Mark]) -> None:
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
        _off_scale(axes, mark.batch_size, mark.mean)
    return x, min(max(y, 0.02), 0.98)


def _off_scale(axes: Axes, size: float, value: float) -> None:
    above = value > axes.get_ylim()[1]
    text, place = f"{'↑' if above else '↓'} {compact(value)}", (size, 0.97 if above else 0.03)
    axes.annotate(text, place, (7, -3), xycoords=("data", "axes fraction"), textcoords="offset points")
