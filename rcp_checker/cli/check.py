"""The program `rcp-check`: what the terminal adds to the library's `check`."""

import sys
from functools import partial
from typing import Annotated

from rcp_checker.base.findings import UsageError
from rcp_checker.cli.output import (
    Destination,
    OutputFile,
    Plot,
    emit_text,
    format_option,
    progress_bar,
    save_plot,
    verbosity,
)
from rcp_checker.cli.signatures import JOBS, Call, Version, app_of
from rcp_checker.commands.check import check
from rcp_checker.commands.options import Option, Strict, prunes
from rcp_checker.mllog.digest import read_digests
from rcp_checker.reference.rulesets import full_version
from rcp_checker.report.formats import CHECK_FORMATS
from rcp_checker.report.view_table import Report


def main(
    call: Call,
    strict: Strict = False,
    verbose: Annotated[bool, verbosity("Show every result in full, and all the statistics of --explain.")] = False,
    format: Annotated[str | None, format_option(CHECK_FORMATS)] = None,
    output: OutputFile = None,
    plot: Plot = None,
    version: Version = False,
    rcp_version: Annotated[str | None, Option("--rcp_version R")] = None,
    rcp_pass: Annotated[str, Option("--rcp_pass NAME")] = "pruned_rcps",
    custom_rcps: Annotated[str | None, Option("--custom_rcps FILE")] = None,
    official_train_samples: Annotated[bool, Option("--bert_train_samples")] = False,
    log_output: Annotated[str | None, Option("--log_output FILE", writes="report")] = None,
) -> int:
    """Check MLPerf Training results against the reference convergence points (RCPs).

    Exits with 0 if every result is acceptable, 1 if one is not, and 2 if one could not be checked. The official
    tool's --rcp_usage, --rcp_version, --rcp_pass, --custom_rcps, --bert_train_samples and --log_output work too.

    \b
    Examples:
      rcp-check sample_logs/llama31_8b --ruleset 5.1 --explain
      rcp-check training_results_v5.1 --output report.html
    """
    to, given = Destination(format, output, offered=CHECK_FORMATS), call.keywords
    explain = given["explain"] or given["eval_interval"] is not None
    if given["ruleset"] and rcp_version and full_version(given["ruleset"]) == full_version(rcp_version):
        rcp_version = None
    with progress_bar("Reading logs") as progress:
        results = call(
            ruleset=_either("--ruleset", given["ruleset"], "--rcp_version", rcp_version),
            rcps=_either("--rcps", given["rcps"], "--custom_rcps", custom_rcps),
            prune=prunes(rcp_pass) and given["prune"],
            bert_train_samples=given["bert_train_samples"] or official_train_samples,
            explain=explain,
            pictures=to.format == "html" or plot is not None,
            progress=progress,
        )
    report = Report.of(results, verbose=verbose, codes=given["finding"] or ())._replace(strict=strict)
    for_submitter = given["org"] and to.format == "markdown" and not (verbose or explain or given["borrowing"])
    if for_submitter and (questions := report.view.questions):
        report = report._replace(document=partial(questions, results))
    if to.format == "json":
        read_digests([run.digest for result in results for run in result.runs if run.digest], JOBS)
    to.write(report)
    if log_output:
        emit_text(report.document(), log_output)
    if plot and not results:
        print(f"{plot} is not written, as the filters leave no result.", file=sys.stderr)
    elif plot and (figure := report.view.figure):
        save_plot(plot, partial(figure, results))
    return int(results.exit_code(strict))


def _either(name: str, value: str | None, other_name: str, other: str | None) -> str | None:
    if value and other and value != other:
        raise UsageError(f"{name} and {other_name} mean the same, and differ. Give one.")
    return other if value is None else value


app = app_of(check, main, no_args_is_help=True)
