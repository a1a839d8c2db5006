"""`rcp-tool diff`."""

from typing import TYPE_CHECKING, Annotated

import typer

from rcp_checker.cli import options as shared
from rcp_checker.cli.options import text
from rcp_checker.cli.output import chosen_format, deliver, save_plot
from rcp_checker.report.formats import Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def main(
    new: Annotated[str, typer.Argument(metavar="NEW", help="The RCP file that is proposed.")],
    old: Annotated[
        str | None,
        typer.Argument(metavar="OLD", help="The file that it replaces. By default, that is the shipped one."),
    ] = None,
    results: Annotated[
        str | None, text("--results", "TREE", "Show whose verdict, score and rank would change in this round.")
    ] = None,
    ruleset: shared.Ruleset = None,
    method: shared.MethodName = "official",
    rules: shared.Rules = None,
    benchmarks: shared.Benchmarks = None,
    bert_train_samples: shared.TrainSamples = False,
    format: shared.Format = None,
    output: shared.Output = None,
    plot: shared.Plot = None,
) -> None:
    """Show what a new RCP file changes, and for whom.

    \b
    Example:
      rcp-tool diff new.json --ruleset 5.1 --results sample_logs --format markdown
    """
    from rcp_checker.commands.diff import diff
    from rcp_checker.report.views.diff import diff_blocks

    format = chosen_format(format, output)
    outcome = diff(
        new,
        old,
        results=results,
        ruleset=ruleset,
        method=shared.method_of(method),
        benchmarks=benchmarks,
        bert_train_samples=bert_train_samples,
        rules=rules,
        jobs=shared.JOBS,
    )

    def figure() -> "Figure":
        from rcp_checker.report.plot.figures import diff_figure

        return diff_figure(outcome)

    deliver(Report(outcome, lambda: diff_blocks(outcome), figure=figure), format, output)
    if plot:
        save_plot(plot, figure)
