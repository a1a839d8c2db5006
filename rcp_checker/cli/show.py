"""`rcp-tool show`."""

import functools
from typing import TYPE_CHECKING, Annotated

import typer

from rcp_checker.base.findings import UsageError
from rcp_checker.cli import options as shared
from rcp_checker.cli.options import text
from rcp_checker.cli.output import chosen_format, deliver, save_plot
from rcp_checker.report.formats import Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from rcp_checker.commands.show import Overview


def main(
    benchmark: Annotated[
        str | None, typer.Argument(metavar="BENCHMARK", help="Leave it out to list the benchmarks of each ruleset.")
    ] = None,
    batch_size: Annotated[
        list[int] | None,
        text(
            "--batch-size", "B", "Show the limit and the risk at this batch size. You may repeat it.", min=1, max=10**12
        ),
    ] = None,
    results: Annotated[
        str | None, text("--results", "ROUND", "Show how the RCPs served this round, and which point to measure next.")
    ] = None,
    eval_interval: shared.EvalInterval = None,
    ruleset: shared.Ruleset = None,
    method: shared.MethodName = "official",
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    no_prune: shared.NoPrune = False,
    bert_train_samples: shared.TrainSamples = False,
    format: shared.Format = None,
    output: shared.Output = None,
    plot: shared.Plot = None,
) -> None:
    """Show a benchmark's RCPs, the risk at a batch size, or how they served a round.

    \b
    Examples:
      rcp-tool show stable_diffusion --ruleset 4.0 --batch-size 384
      rcp-tool show flux1 --results training_results_v5.1 --plot flux1.png
    """
    from rcp_checker.commands.show import NEEDS_BENCHMARK, Listing, show
    from rcp_checker.report.views.show import listing_blocks, overview_blocks

    format = chosen_format(format, output)
    if plot and benchmark is None:
        raise UsageError(NEEDS_BENCHMARK)
    outcome = show(
        benchmark,
        batch_size=batch_size,
        eval_interval=eval_interval,
        ruleset=ruleset,
        method=shared.method_of(method),
        rcps=rcps,
        benchmarks=benchmarks,
        prune=not no_prune,
        results=results,
        bert_train_samples=bert_train_samples,
        jobs=shared.JOBS,
    )
    if isinstance(outcome, Listing):
        deliver(Report(outcome, lambda: listing_blocks(outcome)), format, output)
        return
    figure = functools.partial(_figure, outcome)
    on_page = figure if outcome.coverage and outcome.coverage.results else None
    deliver(Report(outcome, lambda: overview_blocks(outcome), figure=on_page), format, output)
    if plot:
        save_plot(plot, figure)


def _figure(overview: "Overview") -> "Figure":
    from rcp_checker.report.plot.figures import overview_figure

    return overview_figure(overview)
