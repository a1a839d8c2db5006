"""`rcp-tool compare`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from rcp_checker.cli import options as shared
from rcp_checker.cli.options import choice, flag, text
from rcp_checker.cli.output import chosen_format, deliver, save_plot
from rcp_checker.report.formats import Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def main(
    base: Annotated[str, typer.Argument(metavar="BASE", help="A folder, tree or log from before the change.")],
    candidate: Annotated[str, typer.Argument(metavar="CANDIDATE", help="The same from after it.")],
    metric: Annotated[
        str | None, text("--metric", "KEY", "Compare this numeric event, or KEY.FIELD, in place of the training.")
    ] = None,
    better: Annotated[str | None, choice("--better", ("higher", "lower"), "Say which way --metric is better.")] = None,
    tolerance: Annotated[
        float | None,
        text("--tolerance", "PERCENT", "Exit with 1 if a metric changes by more than this.", parser=shared.percentage),
    ] = None,
    fail_on: Annotated[
        str | None, choice("--fail-on", ("worse", "better"), "Say which change exits with 1. By default, a worse one.")
    ] = None,
    verbose: Annotated[
        bool, flag("--verbose", "Also show unchanged pairs, all figures and rank correlations.")
    ] = False,
    running: shared.Running = None,
    ruleset: shared.Ruleset = None,
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    bert_train_samples: shared.TrainSamples = False,
    format: shared.Format = None,
    output: shared.Output = None,
    plot: shared.Plot = None,
) -> None:
    """Tell whether a change altered convergence, or only speed.

    It first gives the RCP verdict of each side. That verdict does not change the exit code.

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
        rcps=rcps,
        running=running,
        jobs=shared.JOBS,
        **choices,
    )

    def figure() -> "Figure":
        from rcp_checker.report.plot.changes import comparison_figure

        return comparison_figure(outcome)

    view = grouped_blocks if format == "markdown" else comparison_blocks
    deliver(Report(outcome, lambda: view(outcome, verbose), figure=figure if outcome.pairs else None), format, output)
    if plot and outcome.pairs:
        save_plot(plot, figure)
    raise typer.Exit(outcome.exit_code())
