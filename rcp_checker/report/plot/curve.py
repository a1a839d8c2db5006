"""The RCP curve: convergence against batch size, with submissions on it."""

import collections
import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, NullLocator

from rcp_checker.reference.curve import Curve
from rcp_checker.reference.faults import far_runs
from rcp_checker.report.plot.canvas import BLUE, GREY, RED, SKY, TICKS, legend_below
from rcp_checker.report.plot.marks import Mark, draw_marks, off_scale

HOW_TO_READ = (
    "A submission passes if its mean is on or above the dashed limit, and fails in the hatched region. Lines are "
    "straight in batch size, so they bend on this logarithmic axis. Hollow points are pruned, and set no limit."
)
FARTHEST = 3


def draw_curve(
    axes: Axes, curve: Curve, marks: Sequence[Mark] = (), sizes: Sequence[float] = (), old: Curve | None = None
) -> None:
    """`sizes` are further batch sizes to mark, and `old` is a curve to compare with."""
    curves = [curve, *([old] if old else [])]
    known = [*(p.batch_size for each in curves for p in each.points), *(mark.batch_size for mark in marks), *sizes]
    _frame(axes, curves, min(known) / 1.3, max(known) * 1.3, [mark.mean for mark in marks])
    _lines(axes, curve, old)
    _points(axes, curve)
    for size in sizes:
        axes.axvline(size, color=GREY, linestyle="-.", linewidth=0.8, label="batch size asked for")
    room = draw_marks(axes, marks)
    axes.set_title(f"{curve.benchmark.name}, {curve.benchmark.usage} {curve.ruleset}", pad=6 + room)
    legend_below(axes, 4)


def _frame(axes: Axes, curves: Sequence[Curve], left: float, right: float, means: Sequence[float]) -> None:
    """A wild value would flatten the rest, so it is drawn at the edge."""
    points = [point for curve in curves for point in curve.points]
    values = [run for p in points for run in set(p.record.runs) - set(far_runs(p.record, FARTHEST))]
    values += [curve.limit_of(point).min_mean for curve in curves for point in curve.kept]
    low, high = min(values), max(values)
    values += [mean for mean in means if low / FARTHEST <= mean <= high * FARTHEST]
    margin = 0.08 * (max(values) - min(values) or high)
    axes.set_xscale("log", base=2)
    axes.set(xlim=(left, right), ylim=(max(0, min(values) - 1.5 * margin), max(values) + margin))
    axes.set(xlabel="global batch size (samples per step)", ylabel=f"{curves[0].benchmark.unit} to converge")
    ticks: list[float] = []
    for size in sorted({point.batch_size for point in points}):
        if not ticks or math.log(size / ticks[-1]) > math.log(right / left) / 12:
            ticks.append(size)
    powers = (2**power for power in range(max(0, math.ceil(math.log2(left))), math.floor(math.log2(right)) + 1))
    for size in powers:
        if all(abs(math.log(size / tick)) > math.log(right / left) / 8 for tick in ticks):
            ticks.append(size)
    axes.xaxis.set(major_locator=FixedLocator(ticks), minor_locator=NullLocator(), major_formatter="{x:,.0f}")
    axes.yaxis.set_major_formatter(TICKS)


def _sampled(curve: Curve, left: float) -> tuple[list[float], list[float], list[float]]:
    """What the check itself gives at many batch sizes. Below the lowest point, that point applies."""
    knots = [left, *(point.batch_size for point in curve.kept)]
    sizes = [
        float(size) for low, high in itertools.pairwise(knots) for size in np.geomspace(low * 1.001, high / 1.001, 24)
    ]
    limits = {size: limit for size in sorted({*sizes, *knots}) if (limit := curve.limit_at(size))}
    return list(limits), [limit.mean for limit in limits.values()], [limit.min_mean for limit in limits.values()]


def _lines(axes: Axes, curve: Curve, old: Curve | None) -> None:
    left, right = axes.get_xlim()
    sizes, means, limits = _sampled(curve, left)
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
        sizes, _, limits = _sampled(old, left)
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
        off_scale(axes, size, run)
    for point in curve.points:
        face, label = ("white", "pruned RCP") if point.pruned_by else (BLUE, "RCP")
        axes.plot(point.batch_size, point.mean, "o", color=BLUE, markerfacecolor=face, markersize=6, label=label)
