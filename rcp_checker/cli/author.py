"""`rcp-tool author`."""

import sys
from typing import Annotated

import typer

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import printable
from rcp_checker.cli import options as shared
from rcp_checker.cli.options import choice, flag, target, text
from rcp_checker.cli.output import deliver, emit, emit_text
from rcp_checker.report.formats import TOOL_FORMATS, Report
from rcp_checker.report.formats.text import to_text

LogsBenchmark = Annotated[
    str | None, text("--benchmark", "NAME", "Say which benchmark the logs are of, if they call it by another name.")
]


def main(
    paths: Annotated[list[str], typer.Argument(metavar="LOGS", help="Reference logs: folders, or files of any name.")],
    benchmark: LogsBenchmark = None,
    pilot: Annotated[bool, flag("--pilot", "Make no file, and forecast the point from its first few runs.")] = False,
    targets: Annotated[
        list[str] | None,
        text("--target", "[NAME=]VALUE", "Use another quality target. Give several to compare them and make no file."),
    ] = None,
    merge: Annotated[bool, flag("--merge", "Add the new points to the ruleset's, or to those of --rcps.")] = False,
    replace: Annotated[bool, flag("--replace", "Allow an existing point, or the output file, to be replaced.")] = False,
    creator: Annotated[str | None, text("--creator", "TEXT", "Record who ran the reference.")] = None,
    when: Annotated[str | None, text("--when", "TEXT", "Record when it was run.")] = None,
    platform: Annotated[str | None, text("--platform", "TEXT", "Record the system that it ran on.")] = None,
    precision: Annotated[str | None, text("--precision", "TEXT", "Record its precision: FP32 or BF16.")] = None,
    commit: Annotated[str | None, text("--commit", "HASH", "Record the commit of the reference's code.")] = None,
    steps_to_samples: Annotated[
        bool, flag("--steps-to-samples", "Take one RCP file in place of LOGS, and convert its steps to samples.")
    ] = False,
    ruleset: shared.Ruleset = None,
    rcps: shared.Rcps = None,
    rules: shared.Rules = None,
    benchmarks: shared.Benchmarks = None,
    bert_train_samples: shared.TrainSamples = False,
    format: Annotated[
        str | None,
        choice("--format", TOOL_FORMATS, "Choose the format of the report of --pilot, or of several targets."),
    ] = None,
    output: Annotated[
        str | None, target("--output", "Write the RCP file here, and not to stdout.", is_rcp_file=True)
    ] = None,
) -> None:
    """Make an RCP file from reference logs.

    It exits with 2 if the logs cannot make an RCP, and with 1 if the new file has a lint error.

    \b
    Examples:
      rcp-tool author sample_logs/reference --ruleset 5.1 --merge --output new.json
      rcp-tool author sample_logs/reference/run_0[0-4].log --ruleset 5.1 --pilot
      rcp-tool author sample_logs/reference --target 3.3 --target 3.27
      rcp-tool author --steps-to-samples rcps_stable_diffusion.json
    """
    from rcp_checker.authoring.build import Draft
    from rcp_checker.commands.author import author
    from rcp_checker.report.views.author import draft_blocks, study_blocks

    if format in ("text", "markdown") and not pilot and len(targets or ()) < 2:
        raise UsageError(f"An RCP file is JSON. --format {format} goes with --pilot, or with several --target.")
    outcome = author(
        paths,
        creator=creator,
        when=when,
        platform=platform,
        precision=precision,
        commit=commit,
        merge=merge,
        replace=replace,
        target=targets,
        pilot=pilot,
        steps_to_samples=steps_to_samples,
        ruleset=ruleset,
        rcps=rcps,
        benchmarks=benchmarks,
        bert_train_samples=bert_train_samples,
        output=output,
        benchmark=benchmark,
        rules=rules,
        jobs=shared.JOBS,
    )
    if not isinstance(outcome, Draft):
        deliver(Report(outcome, lambda: study_blocks(outcome)), format or "text", None)
        if output:
            print(
                printable(f"{output} is not written: this call makes a report, and not an RCP file."), file=sys.stderr
            )
    elif output:
        emit_text(draft_blocks(outcome, output))
    else:
        emit(outcome.text)
        sys.stderr.write(to_text(draft_blocks(outcome, None)))
    raise typer.Exit(outcome.exit_code())
