"""`rcp-check`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, NamedTuple

from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import codes
from rcp_checker.commands import options
from rcp_checker.commands.filters import Shown, Wanted
from rcp_checker.commands.options import Names, Option, as_names, require_interval, require_write_scaling
from rcp_checker.commands.rcp_sources import RcpSources
from rcp_checker.commands.scaling_files import file_scaling
from rcp_checker.commands.session import Session
from rcp_checker.judging.audits.shared_runs import RunIndex
from rcp_checker.judging.judgement import Judgement
from rcp_checker.judging.result import result_of
from rcp_checker.judging.results import Results
from rcp_checker.judging.verdict import STATUSES
from rcp_checker.mllog.parallel import Progress
from rcp_checker.submission.experiment import Experiment

if TYPE_CHECKING:
    from rcp_checker.commands.review import Review
    from rcp_checker.judging.evidence import Evidence
    from rcp_checker.reference.peers import Peers

FILTERS = "Filters"
REVIEW = "During a review"


def check(
    path: Annotated[Paths, Option("PATH", "Folders at any level, or one result's logs.", repeats=True)],
    *more: Paths,
    comply: Annotated[
        bool, Option("--comply", "Add the compliance rules, the seed check, the official score and the energy.")
    ] = False,
    explain: Annotated[
        bool, Option("--explain", "Add the statistical evidence, and the outlook of unfinished results.")
    ] = False,
    benchmark: Annotated[
        Names | None, Option("--benchmark NAME", "Check only this benchmark.", FILTERS, repeats=True)
    ] = None,
    org: Annotated[
        Names | None,
        Option(
            "--org NAME",
            "Check only this organisation. Its Markdown report lists the questions for it.",
            FILTERS,
            repeats=True,
        ),
    ] = None,
    finding: Annotated[
        Names | None, Option("--finding CODE", "Show only results with this finding.", FILTERS, repeats=True)
    ] = None,
    status: Annotated[
        Names | None, Option("--status NAME", "Show only this status.", FILTERS, choices=STATUSES, repeats=True)
    ] = None,
    since: Annotated[
        PathLike | None,
        Option("--since OLD", "Begin with what changed since this JSON report, or this other checkout.", REVIEW),
    ] = None,
    decisions: Annotated[
        PathLike | None,
        Option("--decisions FILE", "The committee's decisions, in TOML. A settled finding needs no attention.", REVIEW),
    ] = None,
    usage: Annotated[str | None, Option("--rcp_usage NAME", choices=("training", "hpc"))] = None,
    ruleset: options.Ruleset = None,
    method: options.MethodName = "official",
    rcps: options.Rcps = None,
    rules: options.Rules = None,
    benchmarks: options.Benchmarks = None,
    prune: options.Prune = True,
    peers: options.PeersPath = None,
    running: options.Running = None,
    bert_train_samples: options.TrainSamples = False,
    bypass: options.Bypass = False,
    seed_checker_bypass: options.SeedBypass = False,
    write_scaling: options.WriteScaling = False,
    force: options.Force = False,
    eval_interval: options.EvalInterval = None,
    pictures: bool = False,
    jobs: int = 1,
    progress: Progress | None = None,
) -> Results:
    """Check every result at or below `path`, or below several paths. Prints nothing, and writes only if asked.

    What cannot be checked comes back as a Result with the status "error". UsageError is raised only for a request
    that cannot be carried out at all, such as an unknown ruleset or a malformed RCP file.

    The signature describes the keywords that are options of `rcp-check` too. `rules` implies `comply`. Results that
    `finding` or `status` hide still count for `Results.exit_code`.

    Args:
        usage: "training" or "hpc". A result of the other is an error.
        pictures: Also work out what plots and the HTML report draw.
        jobs: How many processes may read a large tree. Above 1, guard the script with `if __name__ == "__main__"`.
        progress: Called with the number of logs read and their total.
    """
    require_interval(eval_interval)
    require_write_scaling(write_scaling, force)
    comply = comply or rules is not None
    session = Session.of(locals(), official_answer=comply)
    wanted = Wanted([session.catalog.benchmark(name).name for name in as_names(benchmark)], as_names(org))
    shown = Shown(as_names(status, "status", STATUSES), as_names(finding, "finding", codes()) if finding else [])
    paths = as_paths(path, *more)
    review = _review(paths, since, decisions)
    experiments = session.loader.load(paths)
    judgements, unwanted = _judged(session, filter(review.is_of_today, experiments) if review else experiments, wanted)
    sources = RcpSources(judgements, session.catalog, session.checkout)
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
