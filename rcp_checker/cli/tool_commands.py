"""What the terminal adds to each function of the library that `rcp-tool` offers. `signatures` joins the two.

A function imports what only it needs when it runs, as scipy.stats alone takes a second.
"""

import sys
from typing import Annotated

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import printable
from rcp_checker.cli.output import (
    LONG_WORK,
    Destination,
    Format,
    OutputFile,
    Plot,
    emit,
    emit_text,
    format_option,
    progress_bar,
    verbosity,
)
from rcp_checker.cli.signatures import Call
from rcp_checker.commands.options import Option, Strict
from rcp_checker.report.formats import FORMATS, PACKAGE_FORMATS, TOOL_FORMATS
from rcp_checker.report.formats.text import to_text
from rcp_checker.report.view_table import Report

Gate = Annotated[
    bool,
    Option(
        "--gate", "Print one line that says whether to start another run, and exit accordingly.", "In a launch loop"
    ),
]
Watch = Annotated[
    bool, Option("--watch", "Follow the logs until no run is live or, with --planned or --gate, until stop or done.")
]


def plan(
    call: Call,
    verbose: Annotated[bool, verbosity("Also show the eval schedule and the settings that the rules fix.")] = False,
    format: Format = None,
    output: OutputFile = None,
    plot: Plot = None,
) -> int:
    """Choose a batch size, by the expected score and the risk of each.

    \b
    Examples:
      rcp-tool plan llama31_8b --ruleset 5.1 --throughput 32=46 --throughput 64=88
      rcp-tool plan llama31_8b --ruleset 5.1 --from sample_logs/scratch
    """
    if plot and not (call.keywords["throughput"] or call.keywords["from_"]):
        raise UsageError("--plot draws the options, so it needs --throughput or --from.")
    Destination(format, output, plot).show(call(), verbose=verbose)
    return 0


def runs(
    call: Call,
    gate: Gate = False,
    watch: Watch = False,
    strict: Strict = False,
    verbose: Annotated[bool, verbosity("Show the runs of each group of a sweep too.")] = False,
    format: Format = None,
    output: OutputFile = None,
) -> int:
    """Follow running jobs, and say whether to start more.

    It holds each log against the compliance rules from its first lines, and gives each set's chance to pass.

    It exits with 1 on an error finding or a finished set that is not acceptable, and with 2 if no run could be checked.
    With --gate it exits with 0 for go on, 1 for stop, 3 for done and acceptable, and 2 if it cannot tell, as while the
    last planned runs are still going.

    \b
    A whole launch loop, of at most 15 jobs, is:
      for launch in $(seq 15); do
        rcp-tool runs DIR --no-running --gate && sbatch --wait job.sh || break
      done

    \b
    Example:
      rcp-tool runs sample_logs/scratch --ruleset 5.1 --running
    """
    from rcp_checker.cli.follow import follow
    from rcp_checker.commands.watch import monitor_for
    from rcp_checker.report.views.runs_answer import gate_line

    to = Destination(format, output)
    outcome = follow(monitor_for(*call.args, **call.keywords), to.format, output, verbose, gate) if watch else call()
    if not gate:
        if not watch:
            to.show(outcome, verbose=verbose)
        return outcome.exit_code(strict)
    if output or to.format != "text":
        emit(FORMATS[to.format](Report.of(outcome, to.format, verbose=verbose)), output)
    if output or to.format == "text":
        emit(printable(gate_line(outcome)) + "\n", utf8=False)
    return outcome.decision.exit_code


def select(call: Call, strict: Strict = False, format: Format = None, output: OutputFile = None) -> int:
    """Apply the rule for more runs than a result needs.

    It takes the consecutive runs with the median time, whatever their verdict, and exits as rcp-check does on them.

    \b
    Example:
      rcp-tool select sample_logs/extra_runs --ruleset 5.1 --copy-to chosen
    """
    return int(Destination(format, output).show(call()).exit_code(strict))


def assemble(call: Call, format: Format = None, output: OutputFile = None) -> int:
    """Turn a folder of job outputs into a submission.

    It splits the runs by machine, benchmark and settings, lays out each complete set, and drafts the systems'
    descriptions. Called again, it only adds what is new. It exits as `package` does, but with 1 if a complete set is
    held back or there is none, and with 2 if a log cannot be read.

    \b
    Examples:
      rcp-tool assemble sample_logs/extra_runs --ruleset 5.1
      rcp-tool assemble logs --into MyOrg --ruleset 5.1
    """
    to = Destination(format, output)
    with progress_bar("Assembling", least=2) as progress:
        outcome = call(progress=progress)
    return int(to.show(outcome).exit_code())


def package(
    call: Call,
    verbose: Annotated[bool, verbosity("Show every result in full, and every message of --official.")] = False,
    format: Annotated[
        str | None,
        format_option(PACKAGE_FORMATS, "csv and xlsx are the results table. Default: by --output's name, else text."),
    ] = None,
    output: OutputFile = None,
) -> int:
    """Say whether a submission will be accepted, and give its scores.

    It follows every step of MLCommons' package checker and summarizer, by the rule files and the RCPs of the installed
    mlperf-logging. It exits with 0 if all will be accepted, 1 if not, and 2 if something could not be checked.

    \b
    Examples:
      rcp-tool package MyOrg --ruleset 5.1
      rcp-tool package training_results_v5.1 --as-filed --output results.xlsx
    """
    to = Destination(format, output, offered=PACKAGE_FORMATS)
    with progress_bar("Checking", least=3 if call.keywords["official"] else LONG_WORK) as progress:
        outcome = call(progress=progress)
    return int(to.show(outcome, verbose=verbose).exit_code())


def show(call: Call, format: Format = None, output: OutputFile = None, plot: Plot = None) -> int:
    """Show a benchmark's RCPs, the risk at a batch size, or how they served a round.

    \b
    Examples:
      rcp-tool show stable_diffusion --ruleset 4.0 --batch-size 384
      rcp-tool show flux1 --results training_results_v5.1 --plot flux1.png
    """
    from rcp_checker.commands.show import NEEDS_BENCHMARK

    if plot and call.args == (None,):
        raise UsageError(NEEDS_BENCHMARK)
    Destination(format, output, plot).show(call())
    return 0


def compare(
    call: Call,
    verbose: Annotated[bool, verbosity("Also show unchanged pairs, all figures and rank correlations.")] = False,
    format: Format = None,
    output: OutputFile = None,
    plot: Plot = None,
) -> int:
    """Tell whether a change altered convergence, or only speed.

    It first gives the RCP verdict of each side. That verdict does not change the exit code.

    \b
    Examples:
      rcp-tool compare sample_logs/llama31_8b sample_logs/too_fast
      rcp-tool compare old.txt new.txt --metric result_samples_per_second \\
          --better higher --tolerance 10 --fail-on better
    """
    return int(Destination(format, output, plot).show(call(), verbose=verbose).exit_code())


def author(
    call: Call,
    format: Annotated[
        str | None, format_option(TOOL_FORMATS, "Choose the format of the report of --pilot, or of several targets.")
    ] = None,
) -> int:
    """Make an RCP file from reference logs.

    It exits with 2 if the logs cannot make an RCP, and with 1 if the new file has a lint error.

    \b
    Examples:
      rcp-tool author sample_logs/reference --ruleset 5.1 --merge --output new.json
      rcp-tool author sample_logs/reference/run_0[0-4].log --ruleset 5.1 --pilot
      rcp-tool author sample_logs/reference --target 3.3 --target 3.27
      rcp-tool author --steps-to-samples rcps_stable_diffusion.json
    """
    from rcp_checker.authoring.draft import Draft
    from rcp_checker.report.views.author import saved_blocks

    output = call.keywords["output"]
    if output:
        _require_json(format)
    outcome = call()
    if not isinstance(outcome, Draft):
        Destination(format, None).show(outcome)
    elif output:
        emit_text(saved_blocks(outcome, output))
    else:
        _require_json(format)
        emit(outcome.text)
        sys.stderr.write(to_text(saved_blocks(outcome, None)))
    return int(outcome.exit_code())


def _require_json(format: str | None) -> None:
    if format not in (None, "json"):
        raise UsageError(
            f"An RCP file is JSON. --format {format} goes with the report of --pilot or of several targets, which "
            "takes no --output."
        )


def lint(call: Call, strict: Strict = False, format: Format = None, output: OutputFile = None) -> int:
    """Find the mistakes in RCP files, and what the rules forbid in them.

    It exits with 1 on an error, and with 2 if a file cannot be opened.

    \b
    Examples:
      rcp-tool lint new.json --ruleset 5.1 --logs sample_logs/reference
      rcp-tool lint logging --since logging_before
    """
    return int(Destination(format, output).show(call()).exit_code(strict))


def diff(call: Call, format: Format = None, output: OutputFile = None, plot: Plot = None) -> int:
    """Show what a new RCP file changes, and for whom.

    \b
    Example:
      rcp-tool diff new.json --ruleset 5.1 --results sample_logs --format markdown
    """
    Destination(format, output, plot).show(call())
    return 0
