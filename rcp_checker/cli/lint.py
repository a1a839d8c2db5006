"""`rcp-tool lint`."""

from typing import Annotated

import typer

from rcp_checker.cli import options as shared
from rcp_checker.cli.author import LogsBenchmark
from rcp_checker.cli.output import chosen_format, deliver
from rcp_checker.report.formats import Report


def main(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="FILE", help="RCP files, or folders of them. Without any, the shipped RCPs are linted."),
    ] = None,
    logs: Annotated[
        list[str] | None,
        shared.text("--logs", "PATH", "Also check that these reference logs give the points. You may repeat it."),
    ] = None,
    benchmark: LogsBenchmark = None,
    ruleset: shared.Ruleset = None,
    rules: shared.Rules = None,
    benchmarks: shared.Benchmarks = None,
    bert_train_samples: shared.TrainSamples = False,
    strict: shared.Strict = False,
    format: shared.Format = None,
    output: shared.Output = None,
) -> None:
    """Find the mistakes in RCP files, and what the rules forbid in them.

    It exits with 1 on an error, and with 2 if a file cannot be opened.

    \b
    Example:
      rcp-tool lint new.json --ruleset 5.1 --logs sample_logs/reference
    """
    from rcp_checker.commands.lint import lint
    from rcp_checker.report.views.lint import lint_blocks

    format = chosen_format(format, output)
    outcome = lint(
        paths or (),
        logs=logs,
        ruleset=ruleset,
        benchmarks=benchmarks,
        bert_train_samples=bert_train_samples,
        benchmark=benchmark,
        rules=rules,
        jobs=shared.JOBS,
    )
    deliver(Report(outcome, lambda: lint_blocks(outcome)), format, output)
    raise typer.Exit(outcome.exit_code(strict))
