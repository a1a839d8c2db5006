"""`rcp-tool runs`."""

from typing import Annotated

import typer

from rcp_checker.cli import options as shared
from rcp_checker.cli.options import flag
from rcp_checker.cli.output import chosen_format, deliver
from rcp_checker.report.formats import Report


def main(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Scratch folders, or logs of any name.")],
    watch: Annotated[bool, flag("--watch", "Keep following the logs until no run is live.")] = False,
    running: shared.Running = None,
    peers: shared.PeersPath = None,
    comply: Annotated[bool, flag("--comply", "Also run the official compliance checker on finished logs.")] = False,
    ruleset: shared.Ruleset = None,
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    bert_train_samples: shared.TrainSamples = False,
    strict: shared.Strict = False,
    format: shared.Format = None,
    output: shared.Output = None,
) -> None:
    """Follow running jobs: their pace, and the chance to pass.

    Exits with 1 on an error finding or a finished set that is not acceptable, and with 2 if no run could be checked.

    \b
    Example:
      rcp-tool runs sample_logs/scratch --ruleset 5.1 --running
    """
    from rcp_checker.cli.watch import follow
    from rcp_checker.commands.runs import monitor
    from rcp_checker.report.views.runs import runs_blocks, runs_totals

    format = chosen_format(format, output)
    jobs = monitor(paths, ruleset, running, peers, comply, rcps, benchmarks, bert_train_samples)
    if watch:
        outcome = follow(jobs, format, output)
    else:
        outcome = jobs.refresh()
        deliver(Report(outcome, lambda: runs_blocks(outcome)), format, output, runs_totals(outcome))
    raise typer.Exit(outcome.exit_code(strict))
