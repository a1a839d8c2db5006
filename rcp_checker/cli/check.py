"""`rcp-check`."""

import sys
from typing import Annotated

import typer

from rcp_checker.base.findings import UsageError
from rcp_checker.cli import options as shared
from rcp_checker.cli.guard import GuardedCommand
from rcp_checker.cli.options import choice, flag, target, text
from rcp_checker.cli.output import chosen_format, deliver, emit_text, progress_bar, save_plot
from rcp_checker.commands.check import check
from rcp_checker.commands.options import prunes
from rcp_checker.judging.verdict import STATUSES
from rcp_checker.reference.rulesets import full_version
from rcp_checker.report.formats import FORMATS, Report
from rcp_checker.report.views.check import check_blocks
from rcp_checker.report.views.phrases import totals

app = shared.new_app()


@app.command(no_args_is_help=True, cls=GuardedCommand)
def main(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Folders at any level, or one result's logs.")],
    ruleset: shared.Ruleset = None,
    method: shared.MethodName = "official",
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    no_prune: shared.NoPrune = False,
    bypass: shared.Bypass = False,
    bert_train_samples: shared.TrainSamples = False,
    seed_checker_bypass: shared.SeedBypass = False,
    running: shared.Running = None,
    strict: shared.Strict = False,
    comply: Annotated[
        bool, flag("--comply", "Add the compliance rules, the seed check, the official score and the energy.")
    ] = False,
    rules: shared.Rules = None,
    explain: Annotated[
        bool, flag("--explain", "Add the statistical evidence, and the outlook of unfinished results.")
    ] = False,
    eval_interval: shared.EvalInterval = None,
    peers: shared.PeersPath = None,
    benchmark: Annotated[
        list[str] | None, text("--benchmark", "NAME", "Check only this benchmark. You may repeat it.")
    ] = None,
    org: Annotated[
        list[str] | None,
        text(
            "--org",
            "NAME",
            "Check only this organisation. Its Markdown report lists the questions for it. You may repeat it.",
        ),
    ] = None,
    finding: Annotated[
        list[str] | None, text("--finding", "CODE", "Show only results with this finding. You may repeat it.")
    ] = None,
    status: Annotated[
        list[str] | None, choice("--status", STATUSES, "Show only this status. You may repeat it.")
    ] = None,
    since: Annotated[
        str | None, text("--since", "OLD", "Begin with what changed since this JSON report, or this other checkout.")
    ] = None,
    decisions: Annotated[
        str | None,
        text("--decisions", "FILE", "The committee's decisions, in TOML. A settled finding needs no attention."),
    ] = None,
    verbose: Annotated[
        bool, flag("--verbose", "Show every result in full, and all the statistics of --explain.")
    ] = False,
    format: Annotated[str | None, choice("--format", FORMATS, shared.FORMAT_HELP)] = None,
    output: shared.Output = None,
    plot: shared.Plot = None,
    write_scaling: shared.WriteScaling = False,
    force: shared.Force = False,
    version: shared.Version = False,
    rcp_usage: Annotated[str | None, choice("--rcp_usage", ("training", "hpc"), "", hidden=True)] = None,
    rcp_version: Annotated[str | None, text("--rcp_version", "R", "", hidden=True)] = None,
    rcp_pass: Annotated[str, text("--rcp_pass", "NAME", "", hidden=True)] = "pruned_rcps",
    custom_rcps: Annotated[str | None, text("--custom_rcps", "FILE", "", hidden=True)] = None,
    official_train_samples: Annotated[bool, flag("--bert_train_samples", "", hidden=True)] = False,
    log_output: Annotated[str | None, target("--log_output", "", hidden=True)] = None,
) -> None:
    """Check MLPerf Training results against the reference convergence points (RCPs).

    Exits with 0 if every result is acceptable, 1 if one is not, and 2 if one could not be checked. The official
    tool's --rcp_usage, --rcp_version, --rcp_pass, --custom_rcps, --bert_train_samples and --log_output work too.

    \b
    Examples:
      rcp-check sample_logs/llama31_8b --ruleset 5.1 --explain
      rcp-check training_results_v5.1 --output report.html
    """
    format, explain = chosen_format(format, output, FORMATS), explain or eval_interval is not None
    if ruleset and rcp_version and full_version(ruleset) == full_version(rcp_version):
        rcp_version = None
    with progress_bar("Reading logs") as progress:
        results = check(
            paths,
            ruleset=_either("--ruleset", ruleset, "--rcp_version", rcp_version),
            method=shared.method_of(method),
            rcps=_either("--rcps", rcps, "--custom_rcps", custom_rcps),
            benchmarks=benchmarks,
            prune=prunes(rcp_pass) and not no_prune,
            bypass=bypass,
            bert_train_samples=bert_train_samples or official_train_samples,
            seed_checker_bypass=seed_checker_bypass,
            running=running,
            comply=comply,
            rules=rules,
            explain=explain,
            peers=peers,
            eval_interval=eval_interval,
            benchmark=benchmark,
            org=org,
            finding=finding,
            status=status,
            since=since,
            decisions=decisions,
            usage=rcp_usage,
            write_scaling=write_scaling,
            force=force,
            pictures=format == "html" or plot is not None,
            jobs=shared.JOBS,
            progress=progress,
        )
    if org and format == "markdown" and not (verbose or explain):
        from rcp_checker.report.views.questions import question_blocks

        report = Report(results, lambda: question_blocks(results))
    else:
        report = Report(results, lambda: check_blocks(results, verbose, finding or ()), strict)
    deliver(report, format, output, totals(results))
    if log_output:
        emit_text(report.document(), log_output)
    if plot and not results:
        print(f"{plot} is not written, as the filters leave no result.", file=sys.stderr)
    elif plot:
        from rcp_checker.report.plot.figures import review_figure

        save_plot(plot, lambda: review_figure(results))
    raise typer.Exit(results.exit_code(strict))


def _either(name: str, value: str | None, other_name: str, other: str | None) -> str | None:
    if value and other and value != other:
        raise UsageError(f"{name} and {other_name} mean the same, and differ. Give one.")
    return other if value is None else value
