"""The figure of `rcp-tool plan`: the score against the batch size."""

from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, NullLocator

from rcp_checker.commands.plan import Plan
from rcp_checker.report.plot.canvas import BLUE, GREEN, GREY, caption, legend_below, panels

HOW_TO_READ = (
    "Lower is better. A bar is the 95% interval of the score. A hollow point cannot be submitted, because the rules "
    "forbid its batch size or no RCP covers it."
)


def plan_figure(plan: Plan) -> Figure:
    figure, (axes,) = panels(1, width=7, height=4.4)
    sizes = [option.batch_size for option in plan.options]
    axes.plot(sizes, [option.expected_score_minutes for option in plan.options], color=GREY, linewidth=0.6)
    for option in plan.options:
        best, covered = option.batch_size == plan.best_batch_size, option.can_be_submitted
        obstacle = "not compliant" if option.broken_rule else "no RCP"
        colour, label = (GREEN, "best") if best else (BLUE, "option") if covered else (GREY, obstacle)
        axes.vlines(option.batch_size, *option.score_interval, color=colour)
        axes.plot(
            option.batch_size,
            option.expected_score_minutes,
            linestyle="",
            marker="*" if best else "o",
            markersize=13 if best else 7,
            color=colour,
            markerfacecolor=colour if covered else "white",
            label=label,
        )
    axes.set_xscale("log", base=2)
    axes.set(xlim=(min(sizes) / 1.3, max(sizes) * 1.3), title=f"{plan.benchmark}, ruleset {plan.ruleset}")
    axes.set(xlabel="global batch size (samples per step)", ylabel="expected score (minutes)")
    axes.xaxis.set(major_locator=FixedLocator(sizes), minor_locator=NullLocator(), major_formatter="{x:,.0f}")
    legend_below(axes)
    return caption(figure, [HOW_TO_READ])
