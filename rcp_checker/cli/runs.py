"""`rcp-tool runs`."""

from typing import Annotated

import typer

from rcp_checker.base.words import printable
from rcp_checker.cli import options as shared
from rcp_checker.cli.options import flag, percentage, text
from rcp_checker.cli.output import chosen_format, deliver, emit
from rcp_checker.report.formats import FORMATS, Report

Gate = Annotated[bool, flag("--gate", "Print one line that says whether to start another run, and exit accordingly.")]
Planned = Annotated[
    int | None, text("--planned", "M", "The number of runs that you chose beforehand. Default: what a result needs.")
]
StopBelow = Annotated[
    float, text("--stop-below", "PERCENT", "Stop a set whose chance to pass is under this.", parser=percentage)
]
Watch = Annotated[
    bool, flag("--watch", "Follow the logs until no run is live or, with --planned or --gate, until stop or done.")
]
Comply = Annotated[bool, flag("--comply", "Let a broken rule count for --strict, and refuse a ruleset without rules.")]
Verbose = Annotated[bool, flag("--verbose", "Show the runs of each group of a sweep too.")]


def main(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Scratch folders, or logs of any name.")],
    gate: Gate = False,
    planned: Planned = None,
    stop_below: StopBelow = "5%",  # type: ignore[assignment]  # Typer parses a default too.
    watch: Watch = False,
    running: shared.Running = None,
    peers: shared.PeersPath = None,
    comply: Comply = False,
    ruleset: shared.Ruleset = None,
    rules: shared.Rules = None,
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    bert_train_samples: shared.TrainSamples = False,
    strict: shared.Strict = False,
    verbose: Verbose = False,
    format: shared.Format = None,
    output: shared.Output = None,
) -> None:
    """Follow running jobs, and say whether to start more.

    It holds each log against the compliance rules from its first lines, and gives each set's chance to pass.

    It exits with 1 on an error finding or a finished set that is not acceptable, and with 2 if no run could be checked.
    With --gate it exits with 0 for go on, 1 for stop, 3 for done and acceptable, and 2 if it cannot tell, as while the
    last planned runs are still going.

    \b
    A whole launch loop is:
      while rcp-tool runs DIR --gate; do sbatch --wait job.sh; done

    \b
    Example:
      rcp-tool runs sample_logs/scratch --ruleset 5.1 --running
    """
    from rcp_checker.cli.watch import follow
    from rcp_checker.commands.watch import monitor_for
    from rcp_checker.report.views.runs import runs_blocks
    from rcp_checker.report.views.runs_answer import gate_line, runs_totals

    format = chosen_format(format, output)
    monitor = monitor_for(
        paths,
        ruleset=ruleset,
        bert_train_samples=bert_train_samples,
        running=running,
        comply=comply,
        rules=rules,
        rcps=rcps,
        benchmarks=benchmarks,
        peers=peers,
        planned=planned,
        stop_below=stop_below,
    )
    outcome = follow(monitor, format, output, verbose, gate) if watch else monitor.refresh()
    report = Report(outcome, lambda: runs_blocks(outcome, verbose))
    if not gate:
        if not watch:
            deliver(report, format, output, runs_totals(outcome))
        raise typer.Exit(outcome.exit_code(strict))
    if output or format != "text":
        emit(FORMATS[format](report), output)
    if output or format == "text":
        emit(printable(gate_line(outcome)) + "\n", utf8=False)
    raise typer.Exit(outcome.decision.exit_code)
