"""`rcp-tool author`."""

import sys
from typing import Annotated

import typer

from rcp_checker.cli import options as shared
from rcp_checker.cli.options import flag, target, text
from rcp_checker.cli.output import emit, emit_text
from rcp_checker.report.formats.text import to_text


def main(
    paths: Annotated[list[str], typer.Argument(metavar="LOGS", help="Reference logs: folders, or files of any name.")],
    creator: Annotated[str | None, text("--creator", "TEXT", "Who ran the reference.")] = None,
    platform: Annotated[str | None, text("--platform", "TEXT", "On what.")] = None,
    precision: Annotated[str | None, text("--precision", "TEXT", "In which precision.")] = None,
    commit: Annotated[str | None, text("--commit", "HASH", "The reference's commit.")] = None,
    merge: Annotated[bool, flag("--merge", "Start from the ruleset's points, or from --rcps.")] = False,
    replace: Annotated[bool, flag("--replace", "Allow a point, or the output file, to be replaced.")] = False,
    steps_to_samples: Annotated[bool, flag("--steps-to-samples", "LOGS is one RCP file in steps: convert it.")] = False,
    ruleset: shared.Ruleset = None,
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    bert_train_samples: shared.TrainSamples = False,
    output: Annotated[
        str | None, target("--output", "Write the RCP file here, and not to stdout.", is_rcp_file=True)
    ] = None,
) -> None:
    """Make an RCP file from reference logs.

    \b
    Examples:
      rcp-tool author sample_logs/reference --ruleset 5.1 --merge --output new.json
      rcp-tool author --steps-to-samples rcps_stable_diffusion.json
    """
    from rcp_checker.commands.author import author
    from rcp_checker.report.views.author import draft_blocks

    draft = author(
        paths,
        creator=creator,
        platform=platform,
        precision=precision,
        commit=commit,
        merge=merge,
        replace=replace,
        steps_to_samples=steps_to_samples,
        ruleset=ruleset,
        rcps=rcps,
        benchmarks=benchmarks,
        bert_train_samples=bert_train_samples,
        output=output,
        jobs=shared.JOBS,
    )
    if output:
        emit_text(draft_blocks(draft, output))
    else:
        emit(draft.text)
        sys.stderr.write(to_text(draft_blocks(draft, None)))
    raise typer.Exit(draft.exit_code())
