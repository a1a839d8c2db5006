"""`rcp-tool select`."""

from typing import Annotated

import typer

from rcp_checker.cli import options as shared
from rcp_checker.cli.options import text
from rcp_checker.cli.output import chosen_format, deliver
from rcp_checker.report.formats import Report


def main(
    paths: Annotated[list[str], typer.Argument(metavar="FOLDER", help="All the runs that were made, or their folder.")],
    copy_to: Annotated[str | None, text("--copy-to", "DIR", "Lay the selected runs out as a result folder.")] = None,
    write_scaling: shared.WriteScaling = False,
    ruleset: shared.Ruleset = None,
    rules: shared.Rules = None,
    method: shared.MethodName = "official",
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    no_prune: shared.NoPrune = False,
    bypass: shared.Bypass = False,
    bert_train_samples: shared.TrainSamples = False,
    running: shared.Running = None,
    strict: shared.Strict = False,
    format: shared.Format = None,
    output: shared.Output = None,
) -> None:
    """Apply the rule for more runs than a result needs.

    It takes the consecutive runs with the median time, whatever their verdict, and exits as rcp-check does on them.

    \b
    Example:
      rcp-tool select sample_logs/extra_runs --ruleset 5.1 --copy-to chosen
    """
    from rcp_checker.commands.select import select
    from rcp_checker.report.views.select import selection_blocks

    format = chosen_format(format, output)
    outcome = select(
        paths,
        copy_to=copy_to,
        write_scaling=write_scaling,
        ruleset=ruleset,
        rules=rules,
        method=shared.method_of(method),
        rcps=rcps,
        benchmarks=benchmarks,
        prune=not no_prune,
        bypass=bypass,
        running=running,
        bert_train_samples=bert_train_samples,
    )
    deliver(Report(outcome, lambda: selection_blocks(outcome)), format, output)
    raise typer.Exit(outcome.exit_code(strict))
