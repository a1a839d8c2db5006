"""The commands of `rcp-tool` for submitters and reviewers."""

from dataclasses import replace
from typing import Annotated

import typer

from rcp_checker.base.findings import UsageError
from rcp_checker.check.inputs import Options
from rcp_checker.cli import options as shared
from rcp_checker.cli.options import choice, flag, text
from rcp_checker.cli.output import progress_bar, report, save_plot
from rcp_checker.reference.catalog import Catalog
from rcp_checker.report.blocks import Para


def show(
    benchmark: Annotated[str | None, typer.Argument(metavar="BENCHMARK", help="Leave it out to list them.")] = None,
    batch_size: Annotated[
        list[int] | None, text("--batch-size", "B", "What if I run at B? Repeatable.", min=1, max=10**12)
    ] = None,
    eval_interval: shared.EvalInterval = None,
    ruleset: shared.Ruleset = None,
    method: shared.MethodName = "official",
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    no_prune: shared.NoPrune = False,
    format: shared.Format = None,
    output: shared.Output = None,
    plot: shared.Plot = None,
) -> None:
    """Show a benchmark's RCPs, and the risk at a batch size.

    \b
    Example:
      rcp-tool show stable_diffusion --ruleset 4.0 --batch-size 384
    """
    from rcp_checker.check.overview import listing, overview
    from rcp_checker.report.overview import listing_blocks, overview_blocks

    catalog = Catalog(rcps, benchmarks)
    if benchmark is None:
        if batch_size or plot or eval_interval is not None:
            raise UsageError("--batch-size, --eval-interval and --plot need a BENCHMARK. `rcp-tool show` lists them.")
        rounds = listing(catalog, ruleset)
        report(rounds, listing_blocks(rounds), format, output)
        return
    options = Options(ruleset=ruleset, method=shared.method_of(method), prune=not no_prune, eval_interval=eval_interval)
    curve = overview(benchmark, catalog, options, batch_size or ())
    report(curve, overview_blocks(curve), format, output)
    if plot:
        from rcp_checker.report.plot.figures import overview_figure

        save_plot(plot, lambda: overview_figure(curve))


def select(
    paths: Annotated[list[str], typer.Argument(metavar="FOLDER", help="All the runs that were made, or their folder.")],
    copy_to: Annotated[str | None, text("--copy-to", "DIR", "Lay the selected runs out as a result folder.")] = None,
    ruleset: shared.Ruleset = None,
    method: shared.MethodName = "official",
    rcps: shared.Rcps = None,
    benchmarks: shared.Benchmarks = None,
    no_prune: shared.NoPrune = False,
    bypass: shared.Bypass = False,
    bert_train_samples: shared.TrainSamples = False,
    strict: shared.Strict = False,
    format: shared.Format = None,
    output: shared.Output = None,
) -> None:
    """Apply the rule for more runs than a result needs.

    It takes the consecutive runs with the median time, whatever their verdict, and exits as rcp-check does on them.

    \b
    Example:
      rcp-tool select sample_logs/extra_runs --ruleset 5.1 --copy-to chosen
    """
    from rcp_checker.check import selection
    from rcp_checker.report.selection import selection_blocks

    options = Options(
        ruleset=ruleset,
        method=shared.method_of(method),
        prune=not no_prune,
        bypass=bypass,
        bert_train_samples=bert_train_samples,
    )
    chosen = selection.select(paths, Catalog(rcps, benchmarks), options)
    blocks = selection_blocks(chosen)
    if copy_to:
        selection.copy_selected(chosen, copy_to)
        blocks.append(Para(f"Copied the {len(chosen.selected)} selected runs to {copy_to}."))
    report(chosen, blocks, format, output)
    raise typer.Exit(chosen.result.exit_code(strict))


def compare(
    base: Annotated[str, typer.Argument(metavar="BASE", help="A folder, tree or log from before the change.")],
    candidate: Annotated[str, typer.Argument(metavar="CANDIDATE", help="The same from after it.")],
    metric: Annotated[str | None, text("--metric", "KEY", "Compare this numeric event instead, or KEY.FIELD.")] = None,
    better: Annotated[str | None, choice("--better", ("higher", "lower"), "The direction of --metric.")] = None,
    tolerance: Annotated[
        float | None, text("--tolerance", "PERCENT", "Exit with 1 on a larger change.", parser=shared.percentage)
    ] = None,
    fail_on: Annotated[
        str | None, choice("--fail-on", ("worse", "better"), "Which change fails. Default: worse.")
    ] = None,
    ruleset: shared.Ruleset = None,
    benchmarks: shared.Benchmarks = None,
    bert_train_samples: shared.TrainSamples = False,
    format: shared.Format = None,
    output: shared.Output = None,
    plot: shared.Plot = None,
) -> None:
    """Tell whether a change altered convergence, or only speed.

    \b
    Examples:
      rcp-tool compare sample_logs/llama31_8b sample_logs/too_fast
      rcp-tool compare old.txt new.txt --metric result_samples_per_second \\
          --better higher --tolerance 10 --fail-on better
    """
    from rcp_checker.check import comparison
    from rcp_checker.check.measure import Metric, measure
    from rcp_checker.report.comparison import comparison_blocks, grouped_blocks

    if (metric is None) != (better is None):
        raise UsageError("--metric and --better go together: say whether higher or lower is better.")
    event = Metric(metric, "", "higher" if better == "higher" else "lower") if metric else None
    gate = comparison.Gate(tolerance or 0, "better" if fail_on == "better" else "worse")
    catalog = Catalog(None, benchmarks)
    options = Options(ruleset=catalog.parse_ruleset(ruleset), bert_train_samples=bert_train_samples)
    before, after = (measure(path, catalog, options, event, shared.JOBS) for path in (base, candidate))
    outcome = comparison.compare(before, after, gate if fail_on or tolerance is not None else None)
    report(outcome, comparison_blocks(outcome), format, output, markdown=grouped_blocks(outcome))
    if plot and outcome.pairs:
        from rcp_checker.report.plot.changes import comparison_figure

        save_plot(plot, lambda: comparison_figure(outcome))
    raise typer.Exit(outcome.exit_code())


def package(
    organisation: Annotated[str, typer.Argument(metavar="ORG", help="The folder that holds results and systems.")],
    ruleset: shared.Ruleset = None,
    rcps: shared.Rcps = None,
    bypass: shared.Bypass = False,
    bert_train_samples: shared.TrainSamples = False,
    seed_checker_bypass: Annotated[bool, flag("--seed-checker-bypass", "Skip the official seed check.")] = False,
    strict: shared.Strict = False,
    write_scaling: shared.WriteScaling = False,
    force: shared.Force = False,
    verbose: Annotated[bool, flag("--verbose", "Show every message of the package checker.")] = False,
    format: shared.Format = None,
    output: shared.Output = None,
) -> None:
    """Run MLCommons' package checker with this RCP step.

    Exits with 0 on success, 1 if a check fails and 2 if one could not run. Needs the extra [mlperf].

    \b
    Example:
      rcp-tool package MyOrg --ruleset 5.1
    """
    from rcp_checker.check.package_run import Flags, check_package
    from rcp_checker.check.results import Results
    from rcp_checker.check.scaling_files import with_scaling_written
    from rcp_checker.report.package import package_blocks

    shared.require_write_scaling(write_scaling, force)
    options = Options(ruleset=ruleset, bypass=bypass, bert_train_samples=bert_train_samples)
    with progress_bar("Checking results", least=2) as progress:
        outcome = check_package(organisation, Catalog(rcps), options, Flags(strict, seed_checker_bypass), progress)
    if write_scaling:
        outcome = replace(outcome, results=Results(with_scaling_written(each, force) for each in outcome.results))
    report(outcome, package_blocks(outcome, verbose), format, output)
    raise typer.Exit(outcome.exit_code())
