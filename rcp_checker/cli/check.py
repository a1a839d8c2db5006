"""`rcp-check`."""

import sys
from typing import Annotated, TypeVar

import typer

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import listed
from rcp_checker.check.engine import check_paths
from rcp_checker.check.inputs import Options
from rcp_checker.check.official import prunes
from rcp_checker.check.result import STATUSES
from rcp_checker.check.results import Results
from rcp_checker.check.scaling_files import with_scaling_written
from rcp_checker.cli import options as shared
from rcp_checker.cli.options import choice, flag, target, text
from rcp_checker.cli.output import emit, emit_text, progress_bar, save_plot
from rcp_checker.reference.catalog import Catalog
from rcp_checker.report.formats import REPORTERS, format_for
from rcp_checker.report.review import Review
from rcp_checker.report.tree import review_blocks

T = TypeVar("T")

app = shared.new_app()


@app.command(no_args_is_help=True)
def main(
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Folders at any level, or one result's logs.")],
    ruleset: shared.Ruleset = None,
    method: shared.MethodName = "official",
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    no_prune: shared.NoPrune = False,
    bypass: shared.Bypass = False,
    bert_train_samples: shared.TrainSamples = False,
    strict: shared.Strict = False,
    explain: Annotated[
        bool, flag("--explain", "Add the statistical evidence, and the outlook of unfinished results.")
    ] = False,
    eval_interval: shared.EvalInterval = None,
    benchmark: Annotated[
        list[str] | None, text("--benchmark", "NAME", "Check only this benchmark. Repeatable.")
    ] = None,
    status: Annotated[list[str] | None, choice("--status", STATUSES, "Show only this status. Repeatable.")] = None,
    verbose: Annotated[bool, flag("--verbose", "Show every result of a tree in full.")] = False,
    format: Annotated[
        str | None, choice("--format", REPORTERS, "Default: as --output's name suggests, else text.")
    ] = None,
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
    shared.require_write_scaling(write_scaling, force)
    catalog = Catalog(_either("--rcps", rcps, "--custom_rcps", custom_rcps), benchmarks)
    wanted = [catalog.benchmark(name).name for name in benchmark or ()]
    options = Options(
        ruleset=_either(
            "--ruleset", catalog.parse_ruleset(ruleset), "--rcp_version", catalog.parse_ruleset(rcp_version)
        ),
        method=shared.method_of(method),
        prune=prunes(rcp_pass) and not no_prune,
        bypass=bypass,
        bert_train_samples=bert_train_samples or official_train_samples,
        usage=rcp_usage,
        explain=explain or eval_interval is not None,
        eval_interval=eval_interval,
    )
    with progress_bar("Reading logs") as progress:
        results = _only(check_paths(paths, catalog, options, shared.JOBS, progress), wanted)
    if write_scaling:
        results = Results(with_scaling_written(result, force) for result in results)
    _deliver(Review(results, status or (), strict, verbose or options.explain), format, output, log_output, plot)
    raise typer.Exit(results.exit_code(strict))


def _either(name: str, value: T | None, other_name: str, other: T | None) -> T | None:
    if value and other and value != other:
        raise UsageError(f"{name} and {other_name} mean the same, and differ. Give one.")
    return value or other


def _only(results: Results, benchmarks: list[str]) -> Results:
    """A folder whose benchmark could not be read may be one of those wanted, so it stays."""
    kept = Results(result for result in results if not benchmarks or result.benchmark in (*benchmarks, None))
    if not kept:
        found = listed(sorted({str(result.benchmark) for result in results}), 40)
        raise UsageError(f"No result of {listed(benchmarks)} was found. There are results of: {found}.")
    return kept


def _deliver(review: Review, format: str | None, output: str | None, log_output: str | None, plot: str | None) -> None:
    format = format or format_for(output)
    if format == "text":
        emit_text(review_blocks(review), output)
    else:
        emit(REPORTERS[format](review), output)
    if log_output:
        emit(REPORTERS["text"](review), log_output)
    if plot and not review.shown:
        print(f"{plot} is not written, as --status leaves no result.", file=sys.stderr)
    elif plot:
        from rcp_checker.report.plot.figures import review_figure

        save_plot(plot, lambda: review_figure(review.shown))
