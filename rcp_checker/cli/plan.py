"""`rcp-tool plan`."""

from typing import TYPE_CHECKING, Annotated

import typer

from rcp_checker.base.findings import UsageError
from rcp_checker.cli import options as shared
from rcp_checker.cli.options import text
from rcp_checker.cli.output import chosen_format, deliver, save_plot
from rcp_checker.report.formats import Report

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def main(
    benchmark: Annotated[
        str, typer.Argument(metavar="BENCHMARK", help="The benchmark's name. `rcp-tool show` lists them.")
    ],
    throughput: Annotated[
        list[str] | None,
        text("--throughput", "BS=RATE", "Give the samples per second at a batch size, with evals. You may repeat it."),
    ] = None,
    from_: Annotated[
        list[str] | None,
        text("--from", "PATH", "Take the speed and the convergence from these pilot logs. You may repeat it."),
    ] = None,
    accelerators: Annotated[
        int | None, text("--accelerators", "N", "List the published systems nearest to this size.")
    ] = None,
    eval_interval: shared.EvalInterval = None,
    ruleset: shared.Ruleset = None,
    peers: shared.PeersPath = None,
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    rules: shared.Rules = None,
    verbose: Annotated[
        bool, shared.flag("--verbose", "Also show the eval schedule and the settings that the rules fix.")
    ] = False,
    format: shared.Format = None,
    output: shared.Output = None,
    plot: shared.Plot = None,
) -> None:
    """Choose a batch size, by the expected score and the risk of each.

    \b
    Examples:
      rcp-tool plan llama31_8b --ruleset 5.1 --throughput 32=46 --throughput 64=88
      rcp-tool plan llama31_8b --ruleset 5.1 --from sample_logs/scratch
    """
    from rcp_checker.commands.plan import plan
    from rcp_checker.report.views.plan import plan_blocks

    format = chosen_format(format, output)
    if plot and not (throughput or from_):
        raise UsageError("--plot draws the options, so it needs --throughput or --from.")
    outcome = plan(
        benchmark,
        throughput=throughput,
        from_=from_,
        accelerators=accelerators,
        eval_interval=eval_interval,
        ruleset=ruleset,
        peers=peers,
        rcps=rcps,
        benchmarks=benchmarks,
        rules=rules,
    )

    def figure() -> "Figure":
        from rcp_checker.report.plot.plan import plan_figure

        return plan_figure(outcome)

    report = Report(outcome, lambda: plan_blocks(outcome, verbose), figure=figure if outcome.options else None)
    deliver(report, format, output)
    if plot:
        save_plot(plot, figure)
