"""Check everything below some paths."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import get_args

from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.words import listed, unknown
from rcp_checker.check.experiment import named_benchmark
from rcp_checker.check.inputs import Options, Submission, read_submissions
from rcp_checker.check.result import Result
from rcp_checker.check.results import Results
from rcp_checker.check.single import check_one, with_findings
from rcp_checker.mllog.pool import Progress
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import ruleset_in_path
from rcp_checker.stats.official import Method
from rcp_checker.submission.discovery import find_results

PathLike = str | os.PathLike[str]


def check(
    path: PathLike | Iterable[PathLike],
    *,
    ruleset: str | None = None,
    method: Method = "official",
    rcps: PathLike | None = None,
    benchmarks: PathLike | None = None,
    prune: bool = True,
    bypass: bool = False,
    bert_train_samples: bool = False,
    explain: bool = False,
    eval_interval: float | None = None,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Results:
    """Check every result at or below `path`, or below several paths. Prints nothing and writes nothing.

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
        explain: Add the statistical evidence as `Result.explanation`.
        eval_interval: The distance between evals for `explain`, in place of that in the logs.
        jobs: How many processes may read a large tree. Above 1, guard the script with `if __name__ == "__main__"`.
        progress: Called with the number of logs read and their total.
    """
    paths = [path] if isinstance(path, str | os.PathLike) else list(path)
    catalog = Catalog(os.fspath(rcps) if rcps else None, os.fspath(benchmarks) if benchmarks else None)
    options = Options(
        ruleset=ruleset,
        method=method,
        prune=prune,
        bypass=bypass,
        bert_train_samples=bert_train_samples,
        explain=explain,
        eval_interval=eval_interval,
    )
    return check_paths([os.fspath(each) for each in paths], catalog, options, jobs, progress)


def check_paths(
    paths: Sequence[str], catalog: Catalog, options: Options, jobs: int = 1, progress: Progress | None = None
) -> Results:
    if not paths:
        raise UsageError("Name at least one folder or log file.")
    if options.method not in get_args(Method):
        raise UsageError(unknown("method", options.method, get_args(Method)))
    require_interval(options.eval_interval)
    results = check_submissions(read_submissions(find_results(paths), catalog, jobs, progress), catalog, options)
    return _with_source_notes(results, catalog)


def require_interval(eval_interval: float | None) -> None:
    if eval_interval is not None and not (math.isfinite(eval_interval) and eval_interval >= 0.001):
        raise UsageError(f"The eval interval is {eval_interval:g}, but must be a number, 0.001 or more.")


def check_submissions(submissions: Iterable[Submission], catalog: Catalog, options: Options) -> Results:
    given = catalog.parse_ruleset(options.ruleset)
    checked: dict[int, Result] = {}
    unplaced: dict[int, Submission] = {}
    for index, submission in enumerate(submissions):
        if ruleset := given or ruleset_in_path(submission.folder.path):
            checked[index] = check_one(submission, catalog, options, ruleset)
        else:
            unplaced[index] = submission
    checked.update(zip(unplaced, _under_assumed_rulesets(list(unplaced.values()), catalog, options), strict=True))
    return Results(_explained(result, options) if options.explain else result for _, result in sorted(checked.items()))


def _under_assumed_rulesets(submissions: Sequence[Submission], catalog: Catalog, options: Options) -> Iterator[Result]:
    names = [named_benchmark(submission.logs) or "" for submission in submissions]
    newest = catalog.newest_with(name for name in names if name in catalog.table)
    for submission, name in zip(submissions, names, strict=True):
        result = check_one(submission, catalog, options, newest.get(name))
        relies = result.ruleset and result.status != "skipped"
        yield with_findings(result, [assumed_ruleset(str(result.ruleset))]) if relies else result


def assumed_ruleset(ruleset: str) -> Finding:
    message = f"Ruleset {ruleset} is assumed: the newest that has the benchmarks found. Give --ruleset to choose."
    return Finding("assumed-ruleset", "note", message)


def _explained(result: Result, options: Options) -> Result:
    from rcp_checker.check.evidence import explain

    return replace(result, explanation=explain(result, options.eval_interval))


def _with_source_notes(results: Results, catalog: Catalog) -> Results:
    """Nobody should believe that their own RCPs were used when they were not."""
    shipped = [result.rcp_source.shipped for result in results if result.rcp_source]
    if not catalog.custom or not any(shipped):
        return results
    held = listed(sorted({f"{name} in {ruleset}" if ruleset else name for name, ruleset in catalog.custom}))
    if all(shipped):
        found = listed(sorted({f"{r.benchmark} in {r.ruleset}" for r in results if r.rcp_source}))
        raise UsageError(f"--rcps holds RCPs for {held}, but the results need {found}.")
    note = Finding("shipped-rcps", "note", f"The shipped RCPs were used, as --rcps holds only {held}.")
    return Results(with_findings(r, [note]) if r.rcp_source and r.rcp_source.shipped else r for r in results)
