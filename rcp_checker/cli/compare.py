"""`rcp-tool compare`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from rcp_checker.cli import options as shared
from rcp_checker.cli.options import choice, text
from rcp_checker.cli.output import chosen_format, deliver, save_plot
from rcp_checker.report.formats import Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def main(
    base: Annotated[str, typer.Argument(metavar="BASE", help="A folder, tree or log from before the change.")],
    candidate: Annotated[str, typer.Argument(metavar="CANDIDATE", help="The same from after it.")],
    metric: Annotated[str | None, text("--metric", "KEY", "Compare this numeric event instead, or KEY.FIELD.")] = None,
    better: Annotated[str | None, choice("--better", ("higher", "lower"), "The direction of --metric.")] = None,
    tolerance: Annotated[
        float | None, text("--tolerance", "PERCENT", "Exit with 1 on a larger change.", parser=shared.percentage)
    ] = None,
    fail_on: Annotated[
        str | None, choice("--fail-on", ("worse", "better"), "Which change fails. Default: worse.")
    ] = None,
    ruleset: shared.Ruleset = None,
    benchmarks: shared.Benchmarks = None,
    bert_train_samples: shared.TrainSamples = False,
    format: shared.Format = None,
    output: shared.Output = None,
    plot: shared.Plot = None,
) -> None:
    """Tell whether a change altered convergence, or only speed.

    \b
    Examples:
      rcp-tool compare sample_logs/llama31_8b sample_logs/too_fast
      rcp-tool compare old.txt new.txt --metric result_samples_per_second \\
          --better higher --tolerance 10 --fail-on better
    """
    from rcp_checker.commands.compare import compare
    from rcp_checker.report.views.compare import comparison_blocks, grouped_blocks

    format = chosen_format(format, output)
    choices: dict[str, Any] = {"better": better, "fail_on": fail_on}
    outcome = compare(
        base,
        candidate,
        metric=metric,
        tolerance=tolerance,
        ruleset=ruleset,
        benchmarks=benchmarks,
        bert_train_samples=bert_train_samples,
        jobs=shared.JOBS,
        **choices,
    )

    def figure() -> "Figure":
        from rcp_checker.report.plot.changes import comparison_figure

        return comparison_figure(outcome)

    view = grouped_blocks if format == "markdown" else comparison_blocks
    deliver(Report(outcome, lambda: view(outcome), figure=figure if outcome.pairs else None), format, output)
    if plot and outcome.pairs:
        save_plot(plot, figure)
    raise typer.Exit(outcome.exit_code())
