"""One result: its runs beside the reference's, and each run's quality as it trained."""

import math
import textwrap

import numpy as np
from matplotlib.axes import Axes

from rcp_checker.base.words import printable
from rcp_checker.judging.positions import without_values
from rcp_checker.judging.result import Result
from rcp_checker.report.axis_ranges import (
    missing_positions,
    near_runs,
    near_target,
    reference_points,
    targets_of,
    training_curves,
)
from rcp_checker.report.plot.canvas import (
    BLANK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    RED,
    SKY,
    STATUS_MARKS,
    TICKS,
    legend_below,
    spread,
)

RUNS_HOW_TO_READ = (
    "Each point is a run, and the verdict compares the thick line, their olympic mean, with the dashed limit. Bars "
    "give the share of runs that the fit to the reference expects at each of this result's evals."
)
QUALITY_HOW_TO_READ = (
    "Each line is one run's quality at its evals, and should end at the first eval that meets the target."
)
_LIVE, _CONVERGED = ("-", PINK, "live run"), ("-", BLUE, "run that converged")
_NOT_CONVERGED = (":", ORANGE, "run that did not converge")


def draw_runs(axes: Axes, result: Result) -> None:
    points = reference_points(result)
    labels = [f"reference\nat {point.batch_size:,}" for point in points]
    for column, point in enumerate(points):
        runs = near_runs(point)
        far = len(point.record.runs) - len(runs)
        labels[column] += f"\n({far} off the scale)" if far else ""
        axes.scatter(
            column + np.array(spread(runs, 0.07, 0.85)),
            runs,
            22,
            SKY,
            edgecolors=BLUE,
            linewidths=0.5,
            label="reference run",
        )
    labels.append(_own_runs(axes, result, len(points)))
    labels += _fit(axes, result, len(labels))
    if result.min_mean is not None and result.rcp_mean is not None:
        axes.axhline(result.rcp_mean, color=BLUE, linewidth=1, label="reference mean")
        axes.axhline(result.min_mean, color=RED, linestyle="--", linewidth=1.4, label="limit")
    axes.margins(y=0.1)
    axes.set_xticks(range(len(labels)), labels)
    axes.set(xlim=(-0.6, len(labels) - 0.4), ylabel=f"{result.unit} to converge")
    axes.set_title("The runs beside the reference's")
    axes.yaxis.set_major_formatter(TICKS)
    legend_below(axes)


def _own_runs(axes: Axes, result: Result, column: int) -> str:
    colour, marker = STATUS_MARKS.get(result.status, (GREY, "s"))
    unknown = without_values(result)
    runs = [run for run in result.runs if math.isfinite(run.value) and run not in unknown]
    for run, offset in zip(runs, spread([run.value for run in runs], 0.09, 0.85), strict=True):
        face, label = ("white", "trimmed run") if run.trimmed else (colour, "run")
        axes.plot(column + offset, run.value, marker, color=colour, markerfacecolor=face, label=label, zorder=4)
    if result.mean is not None:
        axes.hlines(result.mean, column - 0.45, column + 0.45, "black", linewidth=2.5, label="olympic mean")
    missing = len(result.runs) - len(runs)
    return "this result" + (f"\n({missing} without a value)" if missing else "")


def _fit(axes: Axes, result: Result, column: int) -> list[str]:
    if result.evidence is None or (expected := result.evidence.expected_shares) is None:
        return []
    fit, evals, shares = expected.fit, np.array(expected.evals), np.array(expected.shares)
    height = min(
        0.7 * float(np.min(np.diff(evals), initial=math.inf)), 0.06 * max(np.ptp(axes.dataLim.intervaly), fit.stdev)
    )
    axes.barh(evals, 0.7 * shares / shares.max(), height, column - 0.4, color=(BLUE, 0.45), label=f"fit ({fit.family})")
    for position, share in zip(evals, shares, strict=True) if len(evals) <= 10 else ():
        axes.text(column - 0.37 + 0.7 * share / shares.max(), position, f"{share:.0%}", va="center", bbox=BLANK)
    return ["fitted\nreference"]


def draw_quality(axes: Axes, result: Result, index: int) -> None:
    """For the benchmark's target of this index."""
    target = targets_of(result)[index]
    curves = training_curves(result, index)
    if missing := missing_positions(result):
        text = textwrap.fill(printable(missing), 70)
        axes.text(0.5, 0.5, text, ha="center", va="center", transform=axes.transAxes, bbox=BLANK)
        if not any(curves):
            axes.set_axis_off()
            return
    for run, evals in zip(result.runs, curves, strict=True):
        style, colour, label = _LIVE if run.live else _CONVERGED if run.converged else _NOT_CONVERGED
        positions, qualities = [x for x, _ in evals], [y for _, y in evals]
        axes.plot(positions, qualities, style, marker=".", color=colour, alpha=0.6, linewidth=0.9, label=label)
    axes.axhline(target.value, color=GREEN, linestyle="--", linewidth=1.4, label=f"target: {target}")
    if near := near_target(curves, target.value):
        axes.set_ylim(*near[1])
        axes.set_xlim(left=max(axes.get_xlim()[0], near[0]))
    axes.set(xlabel=f"{result.unit} trained", ylabel=target.name)
    axes.set_title(f"{target.name} of each run, near the target")
    axes.xaxis.set_major_formatter(TICKS)
    legend_below(axes)
