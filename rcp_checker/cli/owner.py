"""The commands of `rcp-tool` for reference owners."""

import sys
from typing import Annotated

import typer

from rcp_checker.base.findings import UsageError, any_blocking
from rcp_checker.check.inputs import Options
from rcp_checker.cli import options as shared
from rcp_checker.cli.options import flag, target, text
from rcp_checker.cli.output import emit, emit_text, report, save_plot
from rcp_checker.reference.catalog import Catalog
from rcp_checker.report.text import to_text


def author(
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
    from rcp_checker.authoring import build
    from rcp_checker.report.authoring import draft_blocks

    catalog = Catalog(rcps, benchmarks)
    credits = {"Creator": creator, "Platform": platform, "Precision": precision}
    if rcps and not merge:
        raise UsageError("--rcps goes with --merge: it names the file to start from.")
    if not steps_to_samples:
        request = build.Request(ruleset, merge, replace, bert_train_samples, commit, credits)
        draft = build.author(paths, catalog, request, shared.JOBS)
    elif len(paths) > 1 or merge or commit or any(credits.values()):
        raise UsageError("--steps-to-samples converts one RCP file, and changes nothing but its runs.")
    else:
        draft = build.steps_to_samples(paths[0], catalog, ruleset)
    if output:
        build.save(draft, output, replace)
        emit_text(draft_blocks(draft, output))
    else:
        emit(draft.text)
        sys.stderr.write(to_text(draft_blocks(draft, None)))
    raise typer.Exit(int(any_blocking(draft.findings, strict=False)))


def lint(
    paths: Annotated[list[str] | None, typer.Argument(metavar="FILE", help="Default: the shipped data.")] = None,
    ruleset: shared.Ruleset = None,
    benchmarks: shared.Benchmarks = None,
    strict: shared.Strict = False,
    format: shared.Format = None,
    output: shared.Output = None,
) -> None:
    """Find the mistakes in RCP files.

    Exits with 1 on an error, and with 2 if a file cannot be opened.

    \b
    Example:
      rcp-tool lint new.json --ruleset 5.1
    """
    from rcp_checker.authoring.lint import lint as lint_files
    from rcp_checker.report.authoring import lint_blocks

    outcome = lint_files(paths or (), Catalog(None, benchmarks), ruleset)
    report(outcome, lint_blocks(outcome), format, output)
    raise typer.Exit(outcome.exit_code(strict))


def diff(
    new: Annotated[str, typer.Argument(metavar="NEW", help="An RCP file.")],
    old: Annotated[str | None, typer.Argument(metavar="OLD", help="Default: the shipped ruleset.")] = None,
    results: Annotated[str | None, text("--results", "TREE", "List whose verdict or factor changes.")] = None,
    ruleset: shared.Ruleset = None,
    method: shared.MethodName = "official",
    benchmarks: shared.Benchmarks = None,
    bert_train_samples: shared.TrainSamples = False,
    format: shared.Format = None,
    output: shared.Output = None,
    plot: shared.Plot = None,
) -> None:
    """Show what a new RCP file changes, and for whom.

    \b
    Example:
      rcp-tool diff new.json --ruleset 5.1 --results sample_logs --format markdown
    """
    from rcp_checker.authoring.diff import diff as diff_files
    from rcp_checker.report.authoring import diff_blocks

    options = Options(ruleset=ruleset, method=shared.method_of(method), bert_train_samples=bert_train_samples)
    outcome = diff_files(new, old, results, benchmarks, options, shared.JOBS)
    report(outcome, diff_blocks(outcome), format, output)
    if plot:
        from rcp_checker.report.plot.figures import diff_figure

        save_plot(plot, lambda: diff_figure(outcome))
