"""`rcp-tool show`."""

from typing import Annotated

import typer

from rcp_checker.base.findings import UsageError
from rcp_checker.cli import options as shared
from rcp_checker.cli.options import text
from rcp_checker.cli.output import chosen_format, deliver, save_plot
from rcp_checker.report.formats import Report


def main(
    benchmark: Annotated[str | None, typer.Argument(metavar="BENCHMARK", help="Leave it out to list them.")] = None,
    batch_size: Annotated[
        list[int] | None, text("--batch-size", "B", "What if I run at B? Repeatable.", min=1, max=10**12)
    ] = None,
    eval_interval: shared.EvalInterval = None,
    ruleset: shared.Ruleset = None,
    method: shared.MethodName = "official",
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    no_prune: shared.NoPrune = False,
    format: shared.Format = None,
    output: shared.Output = None,
    plot: shared.Plot = None,
) -> None:
    """Show a benchmark's RCPs, and the risk at a batch size.

    \b
    Example:
      rcp-tool show stable_diffusion --ruleset 4.0 --batch-size 384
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
    )
    if isinstance(outcome, Listing):
        deliver(Report(outcome, lambda: listing_blocks(outcome)), format, output)
        return
    deliver(Report(outcome, lambda: overview_blocks(outcome)), format, output)
    if plot:
        from rcp_checker.report.plot.figures import overview_figure

        save_plot(plot, lambda: overview_figure(outcome))
