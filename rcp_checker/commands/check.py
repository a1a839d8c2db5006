"""`rcp-check`."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import codes
from rcp_checker.commands.arguments import as_names, require_interval, require_write_scaling
from rcp_checker.commands.filters import Shown, Wanted
from rcp_checker.commands.rcp_sources import RcpSources
from rcp_checker.commands.scaling_files import file_scaling
from rcp_checker.commands.session import Session
from rcp_checker.judging.audits.shared_runs import RunIndex
from rcp_checker.judging.judgement import Judgement, JudgingOptions
from rcp_checker.judging.result import result_of
from rcp_checker.judging.results import Results
from rcp_checker.judging.verdict import STATUSES
from rcp_checker.mllog.parallel import Progress
from rcp_checker.reference.catalog import Catalog
from rcp_checker.stats.official import Method
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import ReadingOptions

if TYPE_CHECKING:
    from rcp_checker.commands.review import Review
    from rcp_checker.judging.evidence import Evidence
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
    comply: bool = False,
    rules: PathLike | None = None,
    explain: bool = False,
    peers: PathLike | None = None,
    eval_interval: float | None = None,
    benchmark: str | Iterable[str] | None = None,
    org: str | Iterable[str] | None = None,
    finding: str | Iterable[str] | None = None,
    status: str | Iterable[str] | None = None,
    since: PathLike | None = None,
    decisions: PathLike | None = None,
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
        comply: Hold the logs against MLCommons' compliance rules, and add the seed checker's answer, the summarizer's
            score and the energy.
        rules: A checkout of mlcommons/logging to take those rules from, and not the installed package. It implies
            `comply`. The rule files hold code that is run, so name only a checkout that you trust.
        explain: Add the statistical evidence as `Result.explanation`.
        peers: A results tree, or earlier runs, in place of the shipped peers.
        eval_interval: The distance between evals for `explain`, in place of that in the logs.
        benchmark: Check only these benchmarks.
        org: Check only these organisations.
        finding: Return only results with one of these codes.
        status: Return only these statuses. The others still count for `Results.exit_code`.
        since: An earlier JSON report, or an earlier checkout. What changed is then in the outcome's `changes`.
        decisions: The review committee's file of decisions. What became of each is in the outcome's `decisions`.
        usage: "training" or "hpc". A result of the other is an error.
        write_scaling: Write scaling.json where a factor is due. With `force`, also over a file that differs.
        pictures: Also work out what plots and the HTML report draw.
        jobs: How many processes may read a large tree. Above 1, guard the script with `if __name__ == "__main__"`.
        progress: Called with the number of logs read and their total.
    """
    require_interval(eval_interval)
    require_write_scaling(write_scaling, force)
    catalog = Catalog(rcps, benchmarks)
    wanted = Wanted([catalog.benchmark(name).name for name in as_names(benchmark)], as_names(org))
    statuses = as_names(status, "status", STATUSES)
    checkout, comply = None if rules is None else os.fspath(rules), comply or rules is not None
    reading = ReadingOptions(
        catalog.parse_ruleset(ruleset), bert_train_samples, seed_checker_bypass, running, comply=comply, rules=checkout
    )
    session = Session(catalog, reading, JudgingOptions(method, prune, bypass, usage, comply, checkout), jobs, progress)
    shown = Shown(statuses, as_names(finding, "finding", codes()) if finding else [])
    paths = as_paths(path, *more)
    review = _review(paths, since, decisions)
    experiments = session.loader.results(paths)
    judgements, unwanted = _judged(session, filter(review.is_of_today, experiments) if review else experiments, wanted)
    sources = RcpSources(judgements, catalog, checkout)
    failed = any(each.status == "fail" for each in judgements)
    others = session.peers(peers) if explain or pictures or peers or failed else None
    filings = [file_scaling(each, session.judge, force) if write_scaling else (each, ()) for each in judgements]
    index = RunIndex([*(each.experiment for each, _ in filings), *unwanted])
    remarks = [(j, [*sources.notes(j), *index.findings(j.experiment), *notes]) for j, notes in filings]
    is_shown = [shown.holds(each.status, [*each.findings, *findings]) for each, findings in remarks]
    request = _EvidenceRequest(others, explain, pictures, pictures and sum(is_shown) == 1, eval_interval)
    results = (
        result_of(
            each,
            findings,
            index.shared_with(each.experiment),
            request.about(each) if visible else None,
            review.decided(each.experiment) if review else None,
        )
        for (each, findings), visible in zip(remarks, is_shown, strict=True)
    )
    outcome = Results(results, (lambda each: shown.holds(each.status, each.findings)) if any(shown) else None, paths)
    return review.of(outcome, session, wanted, unwanted) if review else outcome


def _review(paths: list[str], since: PathLike | None, decisions: PathLike | None) -> "Review | None":
    if since is None and decisions is None:
        return None
    from rcp_checker.commands.review import Review  # A plain check need not load it.

    return Review(paths, since, decisions)


def _judged(
    session: Session, experiments: Iterable[Experiment], wanted: Wanted
) -> tuple[list[Judgement], list[Experiment]]:
    """The wanted results are judged while others are still being read. The rest come back as they were read."""
    judge, judgements, unwanted = session.judge, [], []
    for experiment in experiments:
        if wanted.holds(experiment):
            judgements.append(judge(experiment))
        else:
            unwanted.append(experiment)
    wanted.require_found([*(each.experiment for each in judgements), *unwanted])
    return judgements, unwanted


class _EvidenceRequest(NamedTuple):
    """Each part is imported only when it is asked for, as numpy and scipy take longer to import than a check does."""

    peers: "Peers | None"
    explain: bool
    band: bool
    fit: bool
    """The fit is slow, and only the plot of a single result draws it."""
    eval_interval: float | None

    def about(self, judgement: Judgement) -> "Evidence | None":
        if self.peers is None or (basis := judgement.basis) is None:
            return None
        from rcp_checker.analysis.peers.leads import top_leads
        from rcp_checker.judging.evidence import Evidence

        explanation = band = shares = None
        if self.explain or self.fit:
            from rcp_checker.analysis.forecast.explanation import expected_shares, explain

            explanation = explain(judgement, self.eval_interval, self.peers) if self.explain else None
            shares = expected_shares(basis, self.eval_interval) if self.fit else None
        if self.band:
            from rcp_checker.analysis.peers.band import band_of

            band = band_of(basis, self.peers)
        leads = top_leads(judgement, self.peers) if judgement.status == "fail" else ()
        return Evidence(leads, explanation, band, shares)
