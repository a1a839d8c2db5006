"""The figure of `rcp-tool compare`."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rcp_checker.analysis.compare.comparison import Change, Comparison, Pair
from rcp_checker.analysis.compare.measure import metric_label
from rcp_checker.analysis.peers.loss import loss_points
from rcp_checker.base.words import signed_percent
from rcp_checker.judging.evidence import Points
from rcp_checker.report.plot.canvas import (
    BLANK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    RED,
    TICKS,
    caption,
    legend_below,
    on_phone,
    panels,
    short,
    spread,
)
from rcp_checker.report.views.compare import pair_label

_VERDICT_MARKS = {
    "regressed": (RED, "X"),
    "improved": (GREEN, "^"),
    "within-noise": (GREY, "o"),
    "too-few-runs": (ORANGE, "s"),
}
MOST_ROWS = 400


def comparison_figure(comparison: Comparison) -> Figure:
    pairs = comparison.pairs[:MOST_ROWS]
    metrics = max(len(pair.metrics) for pair in pairs)
    if len(pairs) == 1:
        return _pair_figure(pairs[0])
    height = 1.8 + (0.4 if on_phone() else 0.22) * len(pairs)
    figure, all_axes = panels(metrics, 3, width=4.2 if metrics > 1 else 8, height=height)
    for index, axes in enumerate(all_axes):
        _draw_intervals(axes, pairs, index)
    entries = {
        label: handle for axes in all_axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(entries.values(), entries.keys(), loc="outside upper right", ncols=2 if on_phone() else 4)
    reading = "Each mark is a result's change, and its line the 95% interval. One that crosses zero is within noise."
    rest = len(comparison.pairs) - len(pairs)
    return caption(figure, [reading + (f" {rest} more results are not drawn." if rest else "")])


def _pair_figure(pair: Pair) -> Figure:
    sides, metrics = [[points for run in runs if (points := loss_points(run))] for runs in pair.runs], len(pair.metrics)
    figure, all_axes = panels(metrics + any(sides), max(metrics, 2), width=3.8 if metrics > 1 else 5.5, height=3.8)
    for axes, change in zip(all_axes, pair.metrics, strict=False):
        _draw_runs(axes, change)
    sentences = ["Each point is a run, and each line its side's mean. Titles give the change of the mean."]
    if any(sides):
        if metrics > 1 and not on_phone():
            all_axes[-1].set_subplotspec(all_axes[-1].get_gridspec()[1, :])  # type: ignore[index]
        _draw_losses(all_axes[-1], sides)
        sentences.append("In the last plot each line is one run's smoothed loss. Look for where the sides part.")
    return caption(figure, sentences)


def _draw_losses(axes: Axes, sides: list[list[Points]]) -> None:
    for runs, (label, colour, style) in zip(sides, (("base", BLUE, "-"), ("candidate", ORANGE, "--")), strict=True):
        for points in runs:
            axes.plot(*zip(*points, strict=True), style, color=colour, alpha=0.7, linewidth=0.9, label=label)
    axes.set(xlabel="samples trained", ylabel="training loss")
    axes.set_title("Training loss" + ("" if all(sides) else ", which only one side logs"))
    axes.xaxis.set_major_formatter(TICKS)
    legend_below(axes)


def _draw_runs(axes: Axes, change: Change) -> None:
    for column, (side, colour, marker) in enumerate(((change.base, BLUE, "o"), (change.candidate, ORANGE, "s"))):
        axes.scatter(
            column + np.array(spread(side.values, 0.08, 0.7)), side.values, 24, colour, marker=marker, alpha=0.8
        )
        axes.hlines(side.mean, column - 0.4, column + 0.4, "black", linewidth=1.5)
    name = short(metric_label(change.metric), 40)
    axes.set_xticks((0, 1), ("base", "candidate"))
    axes.set_ylabel(f"{change.unit or name} ({change.better} is better)")
    axes.set_title(f"{name}\n{signed_percent(change.change_percent)}, {change.label}")
    axes.yaxis.set_major_formatter(TICKS)


def _draw_intervals(axes: Axes, pairs: tuple[Pair, ...], index: int) -> None:
    """A pair whose runs have no times has only the first metric."""
    changes = {row: pair.metrics[index] for row, pair in enumerate(pairs) if index < len(pair.metrics)}
    for row, change in changes.items():
        colour, marker = (ORANGE, "v") if change.void else _VERDICT_MARKS[change.verdict]
        if math.isfinite(change.change_percent):
            axes.plot(change.interval_percent or (), [row] * len(change.interval_percent or ()), color=colour)
            axes.plot(change.change_percent, row, marker, color=colour, label=change.label)
    first = next(iter(changes.values()))
    axes.axvline(0, color="black", linewidth=0.8)
    _name_rows(axes, pairs, index)
    axes.set(ylim=(len(pairs) - 0.5, -0.75), xlabel=f"change in % ({first.better} is better)")
    axes.set_title(short(metric_label(first.metric), 40))


def _name_rows(axes: Axes, pairs: tuple[Pair, ...], index: int) -> None:
    """Beside the first panel, or on a phone above each row of each panel."""
    if not on_phone():
        axes.set_yticks(range(len(pairs)), [short(pair_label(pair), 50) if index == 0 else "" for pair in pairs])
        return
    axes.set_yticks([])
    for row, pair in enumerate(pairs):
        name = short(pair_label(pair), 46)
        axes.text(0.01, row - 0.25, name, transform=axes.get_yaxis_transform(), in_layout=False, bbox=BLANK)
