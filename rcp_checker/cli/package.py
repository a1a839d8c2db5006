"""`rcp-tool package`."""

from typing import Annotated

import typer

from rcp_checker.cli import options as shared
from rcp_checker.cli.options import choice, flag
from rcp_checker.cli.output import LONG_WORK, chosen_format, deliver, progress_bar
from rcp_checker.report.formats import TOOL_FORMATS, Report

FORMATS = (*TOOL_FORMATS, "csv")


def main(
    organisation: Annotated[
        str, typer.Argument(metavar="ORG", help="The folder that holds results and systems, or a whole round.")
    ],
    ruleset: shared.Ruleset = None,
    rcps: shared.Rcps = None,
    rules: shared.Rules = None,
    benchmarks: shared.Benchmarks = None,
    bypass: shared.Bypass = False,
    bert_train_samples: shared.TrainSamples = False,
    seed_checker_bypass: shared.SeedBypass = False,
    strict: shared.Strict = False,
    write_scaling: shared.WriteScaling = False,
    force: shared.Force = False,
    official: Annotated[
        bool, flag("--official", "Also run MLCommons' own package checker. A disagreement is an error.")
    ] = False,
    verbose: Annotated[bool, flag("--verbose", "Show every result in full, and every message of --official.")] = False,
    format: Annotated[
        str | None, choice("--format", FORMATS, "csv is the results table. Default: by --output's name, else text.")
    ] = None,
    output: shared.Output = None,
) -> None:
    """Say whether a submission will be accepted, and give its scores.

    It follows every step of MLCommons' package checker and summarizer, by the rule files and the RCPs of the installed
    mlperf-logging. It exits with 0 if all will be accepted, 1 if not, and 2 if something could not be checked.

    \b
    Examples:
      rcp-tool package MyOrg --ruleset 5.1
      rcp-tool package training_results_v5.1 --output table.csv
    """
    from rcp_checker.commands.package import package
    from rcp_checker.report.views.package import headline, package_blocks

    format = chosen_format(format, output, FORMATS)
    with progress_bar("Checking", least=3 if official else LONG_WORK) as progress:
        outcome = package(
            organisation,
            ruleset=ruleset,
            rcps=rcps,
            bypass=bypass,
            bert_train_samples=bert_train_samples,
            seed_checker_bypass=seed_checker_bypass,
            strict=strict,
            write_scaling=write_scaling,
            force=force,
            progress=progress,
            rules=rules,
            benchmarks=benchmarks,
            official=official,
            jobs=shared.JOBS,
        )
    deliver(Report(outcome, lambda: package_blocks(outcome, verbose)), format, output, headline(outcome))
    raise typer.Exit(outcome.exit_code())
