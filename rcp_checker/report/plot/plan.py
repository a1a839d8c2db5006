"""The figure of `rcp-tool plan`: the score against the batch size."""

from matplotlib.figure import Figure

from rcp_checker.analysis.forecast.batch_size_option import BatchSizeOption
from rcp_checker.commands.plan import Plan
from rcp_checker.report.plot.canvas import BLUE, GREEN, GREY, RED, caption, legend_below, panels

HOW_TO_READ = (
    "Lower is better. A bar is the 95% interval of the score. A cross will probably fail the RCP test, and then has no "
    "score. A hollow point cannot be submitted, because the rules forbid its batch size or no RCP covers it."
)
LEVEL_LABELS = 7
"""More labels than this do not fit side by side."""


def plan_figure(plan: Plan) -> Figure:
    """The options stand evenly apart, because on a scale two close batch sizes would cover each other."""
    figure, (axes,) = panels(1, width=7, height=4.4)
    for place, option in enumerate(plan.options):
        label, colour, marker = _look(option, plan)
        axes.vlines(place, *option.score_interval, color=colour)
        axes.plot(
            place,
            option.expected_score_minutes,
            linestyle="",
            marker=marker,
            markersize=13 if marker == "*" else 8,
            color=colour,
            markerfacecolor=colour if option.can_be_submitted else "white",
            label=label,
        )
    labels = [f"{option.batch_size:,.0f}" for option in plan.options]
    axes.set_xticks(range(len(labels)), labels, rotation=90 if len(labels) > LEVEL_LABELS else 0)
    axes.set(xlim=(-0.5, len(labels) - 0.5), title=f"{plan.benchmark}, ruleset {plan.ruleset}")
    axes.set(xlabel="global batch size (samples per step)", ylabel="expected score (minutes)")
    legend_below(axes)
    return caption(figure, [HOW_TO_READ])


def _look(option: BatchSizeOption, plan: Plan) -> tuple[str, str, str]:
    """Its label, colour and marker."""
    if not option.can_be_submitted:
        return "not compliant" if option.broken_rule else "no RCP", GREY, "o"
    if option.likely_to_fail:
        return "likely to fail", RED, "X"
    return ("best", GREEN, "*") if option.batch_size == plan.best_batch_size else ("option", BLUE, "o")
