"""The figures of `rcp-check`, `rcp-tool show` and `rcp-tool diff`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from matplotlib.figure import Figure

from rcp_checker.base.findings import UsageError
from rcp_checker.judging.result import Result
from rcp_checker.reference.curve import Curve
from rcp_checker.report.plot.canvas import caption, panels, short
from rcp_checker.report.plot.coverage import coverage_figure
from rcp_checker.report.plot.curve import HOW_TO_READ, Mark, draw_curve
from rcp_checker.report.plot.result import QUALITY_HOW_TO_READ, RUNS_HOW_TO_READ, draw_quality, draw_runs
from rcp_checker.report.views.phrases import status_label

if TYPE_CHECKING:
    from rcp_checker.authoring.diff import Diff
    from rcp_checker.commands.show import Overview


def marks_by_curve(results: Sequence[Result]) -> dict[Curve, list[Mark]]:
    marks: dict[Curve, list[Mark]] = {}
    for result in results:
        if result.curve and result.batch_size and result.mean is not None:
            marks.setdefault(result.curve, []).append(Mark(result.batch_size, result.mean, result.status))
    return dict(sorted(marks.items(), key=lambda item: (item[0].benchmark.name, item[0].ruleset)))


def review_figure(results: Sequence[Result]) -> Figure:
    curves = marks_by_curve(results)
    if len(results) == 1 and results[0].curve:
        return _result_figure(results[0], results[0].curve, curves.get(results[0].curve, []))
    if not curves:
        raise UsageError("There is nothing to plot: no result was measured against an RCP.")
    figure, all_axes = panels(len(curves), 2 if len(curves) <= 12 else 4)
    for axes, (curve, marks) in zip(all_axes, curves.items(), strict=True):
        draw_curve(axes, curve, marks)
    return caption(figure, [HOW_TO_READ])


def _result_figure(result: Result, curve: Curve, marks: list[Mark]) -> Figure:
    figure, (first, second, *rest) = panels(2 + len(curve.benchmark.eval_spec.targets))
    draw_curve(first, curve, marks)
    draw_runs(second, result)
    for index, axes in enumerate(rest):
        if len(rest) == 1:
            axes.set_subplotspec(axes.get_gridspec()[1, :])  # type: ignore[index]
        draw_quality(axes, result, index)
    figure.suptitle(f"{status_label(result).upper()}: {short(result.path, 100)}", fontweight="bold")
    specs = {"Top left": HOW_TO_READ, "Top right": RUNS_HOW_TO_READ, "Below": QUALITY_HOW_TO_READ}
    return caption(figure, [f"{place}: {text}" for place, text in specs.items()])


def overview_figure(overview: "Overview") -> Figure:
    asked = {forecast.batch_size: forecast.min_mean for forecast in overview.at}
    if overview.coverage and overview.coverage.results:
        return coverage_figure(overview.curve, overview.coverage, asked)
    figure, (axes,) = panels(1, width=7.5, height=5)
    draw_curve(axes, overview.curve, asked=asked)
    return caption(figure, [HOW_TO_READ])


def diff_figure(diff: "Diff") -> Figure:
    figure, (axes,) = panels(1, width=7.5, height=5)
    marks = marks_by_curve([each.result for each in diff.affected]).get(diff.new_curve, [])
    draw_curve(axes, diff.new_curve, marks, old=diff.old_curve)
    change = "Where the dashed limit lies above the dotted one, the new file is stricter."
    return caption(
        figure, [f"{change}{' Marks are the affected results, by their new status.' * bool(marks)} {HOW_TO_READ}"]
    )
