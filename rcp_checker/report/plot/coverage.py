"""The figure of `rcp-tool show --results`: a round's results on the curve, their number, and what scaling cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rcp_checker.base.words import figure as in_words
from rcp_checker.reference.curve import Curve
from rcp_checker.report.plot.canvas import BLUE, GREY, ORANGE, caption
from rcp_checker.report.plot.curve import HOW_TO_READ, Limits, Mark, draw_curve

if TYPE_CHECKING:
    from rcp_checker.authoring.coverage import Coverage

_COUNTS = "Second plot: A hollow mark is a batch size that was submitted, and at which no RCP is in use."
_COSTS = "Third plot: Each mark is an accepted result, and its height is what the scaling factor added to its time."


def coverage_figure(curve: Curve, coverage: Coverage, asked: Limits) -> Figure:
    heights = (4.6, 1.9, 1.7) if coverage.scaled else (4.6, 1.9)
    figure = Figure(figsize=(7.5, sum(heights)), layout="constrained")
    top, counts, *costs = all_axes = figure.subplots(len(heights), height_ratios=heights, sharex=True)
    draw_curve(top, curve, [Mark(each.batch_size, each.mean, each.status) for each in coverage.results], asked)
    _draw_counts(counts, coverage)
    for axes in costs:
        _draw_costs(axes, coverage)
    for axes in all_axes:
        axes.tick_params(labelbottom=True)
        if coverage.next_batch_size is not None:
            axes.axvline(coverage.next_batch_size, color=ORANGE, linewidth=7, alpha=0.25, zorder=0)
    all_axes[-1].set_xlabel(top.get_xlabel())
    return caption(figure, [f"First plot: {HOW_TO_READ}", _COUNTS, *[_COSTS for _ in costs]])


def _draw_counts(axes: Axes, coverage: Coverage) -> None:
    for each in coverage.batch_sizes:
        colour, face = (BLUE, BLUE) if each.match == "exact" else (ORANGE, "white")
        axes.vlines(each.batch_size, 0, each.results, colour, linewidth=2)
        axes.plot(each.batch_size, each.results, "o", color=colour, markerfacecolor=face, markeredgewidth=1.5)
    title = "Results at each batch size"
    if point := coverage.next_point:
        title += f": the shaded one, {in_words(point.batch_size)}, is the point to measure next"
    most = max((each.results for each in coverage.batch_sizes), default=1)
    axes.set(title=title, ylabel="results", ylim=(0, 1.2 * most))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))


def _draw_costs(axes: Axes, coverage: Coverage) -> None:
    scored = [each for each in coverage.results if each.scaling_cost_percent is not None]
    costs = [each.scaling_cost_percent or 0 for each in scored]
    sizes = [each.batch_size for each in scored]
    axes.plot(sizes, costs, "s", color=GREY, alpha=0.6, markersize=5, clip_on=False, in_layout=False)
    axes.set(title="What scaling cost them", ylabel="% of time", ylim=(0, 1.15 * max(costs)))
