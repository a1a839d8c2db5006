"""The figure of `rcp-tool runs` for a notebook. Its page draws the same in the browser."""

import math
import textwrap

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rcp_checker.analysis.forecast.live_status import Group
from rcp_checker.commands.runs import Runs
from rcp_checker.judging.evidence import Band
from rcp_checker.report.axis_ranges import targets_of, training_curves
from rcp_checker.report.plot.canvas import GREY, RED, caption, legend_below, panels, short
from rcp_checker.report.plot.result import draw_quality
from rcp_checker.report.views.runs import drawn_sets, sets_left_out

HOW_TO_READ = (
    "Each line is one run's quality at its evals. A run that nears the target before the peers' band does is faster "
    "than they are. The mean of the runs' ends must reach the limit."
)


def sets_with_curves(outcome: Runs) -> list[tuple[str, Group]]:
    return [(name, group) for name, group in drawn_sets(outcome) if any(training_curves(group.result, 0))]


def progress_figure(outcome: Runs) -> Figure:
    sets = sets_with_curves(outcome)
    figure, all_axes = panels(len(sets), width=5.6, height=4.6)
    for axes, (name, group) in zip(all_axes, sets, strict=True):
        draw_quality(axes, group.result, 0)
        _draw_outlook(axes, group, outcome.band_of(group))
        axes.set_title(textwrap.fill(short(name, 100), 52))
        legend_below(axes, 2)
    return caption(figure, [HOW_TO_READ, sets_left_out(outcome) or ""])


def _draw_outlook(axes: Axes, group: Group, band: Band | None) -> None:
    """The frame grows to hold the predicted ends, the limit and each live run's latest eval."""
    target = targets_of(group.result)[0].value
    latest = [run.quality for run in group.runs if run.live and run.quality is not None]
    frame = [*axes.get_ylim(), *filter(math.isfinite, latest)]
    if band:
        axes.fill_between(band.positions, band.low, band.high, color=GREY, alpha=0.2, lw=0, label="90% of peers' runs")
    if ends := [run.predicted.value for run in group.runs if run.predicted]:
        axes.plot(ends, [target] * len(ends), "D", color="black", markerfacecolor="white", label="predicted end")
    if group.min_mean is not None:
        axes.axvline(group.min_mean, color=RED, linestyle="--", linewidth=1.4, label="limit for the mean")
    margin = 0.03 * (max(frame) - min(frame))
    axes.set(xlim=(0, 1.05 * axes.dataLim.x1), ylim=(min(frame) - margin, max(frame) + margin))
