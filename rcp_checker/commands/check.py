"""`rcp-check`."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.registry import codes
from rcp_checker.base.words import listed, unknown
from rcp_checker.commands.arguments import as_names, require_interval, require_write_scaling
from rcp_checker.commands.scaling_files import with_scaling_written
from rcp_checker.judging.audits.across import RunIndex
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.result import STATUSES, Result, with_findings
from rcp_checker.judging.results import Results
from rcp_checker.mllog.pool import Progress
from rcp_checker.reference.catalog import Catalog
from rcp_checker.stats.official import Method
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import Loader

if TYPE_CHECKING:
    from rcp_checker.reference.peers import Peers


def check(
    path: Paths,
    *more: Paths,
    ruleset: str | None = None,
    method: Method = "official",
    rcps: PathLike | None = None,
    benchmarks: PathLike | None = None,
    prune: bool = True,
    bypass: bool = False,
    bert_train_samples: bool = False,
    seed_checker_bypass: bool = False,
    running: bool | None = None,
    explain: bool = False,
    peers: PathLike | None = None,
    eval_interval: float | None = None,
    benchmark: str | Iterable[str] | None = None,
    org: str | Iterable[str] | None = None,
    finding: str | Iterable[str] | None = None,
    status: str | Iterable[str] | None = None,
    usage: str | None = None,
    write_scaling: bool = False,
    force: bool = False,
    pictures: bool = False,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Results:
    """Check every result at or below `path`, or below several paths. Prints nothing, and writes only if asked.

    What cannot be checked comes back as a Result with the status "error". UsageError is raised only for a request
    that cannot be carried out at all, such as an unknown ruleset or a malformed RCP file.

    Args:
        ruleset: "5.1", "v5.1" or "5.1.0". By default it comes from the path, or is the newest that fits.
        method: "official" equals the official tool, and "rules" follows the written rules.
        rcps: An RCP file or folder to lay over the shipped RCPs.
        benchmarks: A benchmark table to lay over the shipped one.
        prune: False keeps every RCP.
        bypass: Mark results that fail or lack an RCP as bypassed.
        bert_train_samples: Take bert's value from its last train_samples event.
        seed_checker_bypass: Make a repeated seed a warning.
        running: Whether logs without a run_stop are of live jobs. By default their events' times decide.
        explain: Add the statistical evidence as `Result.explanation`.
        peers: A results tree, or earlier runs, in place of the shipped peers.
        eval_interval: The distance between evals for `explain`, in place of that in the logs.
        benchmark: Check only these benchmarks.
        org: Check only these organisations.
        finding: Return only results with one of these codes.
        status: Return only these statuses. The others still count for `Results.exit_code`.
        usage: "training" or "hpc". A result of the other is an error.
        write_scaling: Write scaling.json where a factor is due. With `force`, also over a file that differs.
        pictures: Also work out what plots and the HTML report draw.
        jobs: How many processes may read a large tree. Above 1, guard the script with `if __name__ == "__main__"`.
        progress: Called with the number of logs read and their total.
    """
    require_interval(eval_interval)
    require_write_scaling(write_scaling, force)
    catalog = Catalog(rcps, benchmarks)
    wanted = _Wanted([catalog.benchmark(name).name for name in as_names(benchmark)], as_names(org))
    statuses = as_names(status, "status", STATUSES)
    judge = Judge(catalog, method, prune, bypass, usage)
    ruleset = catalog.parse_ruleset(ruleset)
    loader = Loader(catalog, ruleset, bert_train_samples, jobs, progress, seed_checker_bypass, running)
    codes_shown = as_names(finding, "finding", codes()) if finding else []
    experiments, results = list[Experiment](), list[Result]()
    paths = as_paths(path, *more)
    for experiment in loader.results(paths):
        experiments.append(experiment)
        results += [judge(experiment)] if wanted.holds(experiment) else []
    wanted.require_found(experiments)
    results = list(map(RunIndex(experiments).audited, _with_source_notes(results, catalog)))

    def shown(result: Result) -> bool:
        has_code = not codes_shown or any(each.code in codes_shown for each in result.findings)
        return has_code and (not statuses or result.status in statuses)

    if explain or pictures or peers or any(result.status == "fail" for result in results):
        from rcp_checker.commands.peers import load_peers

        others = load_peers(peers, loader)
        results = [_with_evidence(r, others, explain, pictures, eval_interval) if shown(r) else r for r in results]
    if pictures and sum(map(shown, results)) == 1:
        results = [_with_fit(result, eval_interval) if shown(result) else result for result in results]
    if write_scaling:
        results = [with_scaling_written(result, force) for result in results]
    return Results(results, shown if statuses or codes_shown else None, paths)


def _with_evidence(result: Result, peers: "Peers", explain: bool, pictures: bool, interval: float | None) -> Result:
    from rcp_checker.analysis.leads import top_leads

    if result.status == "fail":
        result = replace(result, leads=top_leads(result, peers))
    if explain:
        from rcp_checker.analysis import evidence  # scipy.stats takes a second to import.

        result = replace(result, explanation=evidence.explain(result, interval, peers))
    if pictures:
        from rcp_checker.analysis.band import band_of

        result = replace(result, band=band_of(result, peers))
    return result


def _with_fit(result: Result, interval: float | None) -> Result:
    """It is slow, and only the plot of a single result draws it."""
    from rcp_checker.analysis.evidence import expected_shares

    return replace(result, expected_shares=expected_shares(result, interval))


class _Wanted(NamedTuple):
    """The other results are read all the same, as they may share runs with these."""

    benchmarks: list[str]
    organisations: list[str]

    def holds(self, experiment: Experiment) -> bool:
        """A folder that could not be read may be one of those wanted, so it stays."""
        names = {name.casefold() for name in self.organisations}
        parts = [experiment.package.organisation or ""] if not experiment.fault else experiment.path.split(os.sep)
        of_organisation = not names or any(part.casefold() in names for part in parts)
        return of_organisation and (not self.benchmarks or experiment.name in (*self.benchmarks, None))

    def require_found(self, experiments: list[Experiment]) -> None:
        present = sorted({each.package.organisation for each in experiments if each.package.organisation})
        for name in self.organisations:
            if name.casefold() not in map(str.casefold, present):
                raise UsageError(unknown("organisation", name, present or ["none, as no path is ORG/results/..."]))
        if not any(map(self.holds, experiments)):
            found = listed(sorted({str(each.name) for each in experiments}), 40)
            asked = listed([*self.benchmarks, *self.organisations])
            raise UsageError(f"No result of {asked} was found. There are results of: {found}.")


def _with_source_notes(results: list[Result], catalog: Catalog) -> list[Result]:
    """Nobody should believe that their own RCPs were used when they were not."""
    shipped = [result.rcp_source.shipped for result in results if result.rcp_source]
    if not catalog.custom or not any(shipped):
        return results
    held = listed(sorted({f"{name} in {ruleset}" if ruleset else name for name, ruleset in catalog.custom}))
    if all(shipped):
        found = listed(sorted({f"{r.benchmark} in {r.ruleset}" for r in results if r.rcp_source}))
        raise UsageError(f"--rcps holds RCPs for {held}, but the results need {found}.")
    note = Finding.of("shipped-rcps", f"The shipped RCPs were used, as --rcps holds only {held}.")
    return [with_findings(r, [note]) if r.rcp_source and r.rcp_source.shipped else r for r in results]
