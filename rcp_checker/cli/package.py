"""`rcp-tool package`."""

from pathlib import Path
from typing import Annotated

import typer

from rcp_checker.base.access import Use, announce
from rcp_checker.cli import options as shared
from rcp_checker.cli.options import flag
from rcp_checker.cli.output import chosen_format, deliver, progress_bar
from rcp_checker.report.formats import Report


def main(
    organisation: Annotated[str, typer.Argument(metavar="ORG", help="The folder that holds results and systems.")],
    ruleset: shared.Ruleset = None,
    rcps: shared.Rcps = None,
    bypass: shared.Bypass = False,
    bert_train_samples: shared.TrainSamples = False,
    seed_checker_bypass: shared.SeedBypass = False,
    strict: shared.Strict = False,
    write_scaling: shared.WriteScaling = False,
    force: shared.Force = False,
    verbose: Annotated[bool, flag("--verbose", "Show every message of the package checker.")] = False,
    format: shared.Format = None,
    output: shared.Output = None,
) -> None:
    """Run MLCommons' package checker, and rcp-check.

    Exits with 0 on success, 1 if a check fails and 2 if one could not run. Needs the extra [mlperf].

    \b
    Example:
      rcp-tool package MyOrg --ruleset 5.1
    """
    from rcp_checker.commands.package import package
    from rcp_checker.report.views.package import package_blocks

    format = chosen_format(format, output)
    for file in _read_by_the_package_checker(Path(organisation)) if output else ():
        announce(str(file), Use.READ)
    with progress_bar("Checking results", least=3) as progress:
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
        )
    deliver(Report(outcome, lambda: package_blocks(outcome, verbose)), format, output)
    raise typer.Exit(outcome.exit_code())


def _read_by_the_package_checker(organisation: Path) -> list[Path]:
    """It runs in another process, and also reads every system's description, the power logs and the source code."""
    patterns = ("systems/*.json", "results/**/power/*/*", "benchmarks/**/*.py")
    return [file for pattern in patterns for file in organisation.glob(pattern)]
