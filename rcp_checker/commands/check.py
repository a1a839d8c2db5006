"""`rcp-check`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import codes
from rcp_checker.base.structs import replace
from rcp_checker.commands import options
from rcp_checker.commands.assessing import Assessed, EvidenceRequest, with_layout
from rcp_checker.commands.filters import Shown, Wanted
from rcp_checker.commands.options import Names, Option, as_names, require_interval, require_write_scaling
from rcp_checker.commands.session import Session
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.judging.verdict import STATUSES
from rcp_checker.mllog.parallel import Progress
from rcp_checker.submission.experiment import Experiment

if TYPE_CHECKING:
    from rcp_checker.commands.review import Review

FILTERS = "Filters"
REVIEW = "During a review"


def check(
    path: Annotated[Paths, Option("PATH", "Folders at any level, or one result's logs.", repeats=True)],
    *more: Paths,
    comply: Annotated[
        bool,
        Option("--comply", "Also follow MLCommons' verify script, for its answer and its score."),
    ] = False,
    as_filed: options.AsFiled = False,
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
    borrowing: Annotated[
        bool, Option("--borrowing", "Say whose hyperparameters would improve each result's score.", REVIEW)
    ] = False,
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
    comply = comply or as_filed or rules is not None
    session = Session.of(locals())
    wanted = Wanted([session.catalog.benchmark(name).name for name in as_names(benchmark)], as_names(org))
    shown = Shown(as_names(status, "status", STATUSES), as_names(finding, "finding", codes()) if finding else [])
    paths = as_paths(path, *more)
    review = _review(session, paths, since, decisions)
    experiments = session.loader.load(paths)
    assessments, unwanted = _judged(session, filter(review.is_of_today, experiments) if review else experiments, wanted)
    assessments = with_layout(session, assessments, paths)
    own_peers = session.peers(peers) if peers else None
    assessed = Assessed.of(session, assessments, unwanted, write_scaling, force)
    others = _of_same_benchmarks(session, unwanted, assessments)
    assessed = assessed._replace(assessments=_with_like_systems(assessed.assessments, others))
    reviewed = review.of(assessed, session, wanted, unwanted, others) if review else None
    assessments = (reviewed or assessed).assessments
    is_single = sum(map(shown.holds, assessments)) == 1
    request = EvidenceRequest(session, own_peers, explain, pictures, pictures and is_single, eval_interval, is_single)
    results = [assessed.result(each, request.about(each) if shown.holds(each) else None) for each in assessments]
    results = _with_donors(results, others) if borrowing else results
    outcome = Results(results, shown.holds if any(shown) else None, paths, as_filed)
    return review.report(outcome, reviewed) if review and reviewed else outcome


def _review(session: Session, paths: list[str], since: PathLike | None, decisions: PathLike | None) -> "Review | None":
    if since is None and decisions is None:
        return None
    from rcp_checker.commands.review import Review  # A plain check need not load it.

    return Review(paths, since, decisions, session.catalog)


def _of_same_benchmarks(session: Session, unwanted: list[Experiment], wanted: list[Assessment]) -> list[Assessment]:
    """The results that --org leaves out are still those that the wanted ones are compared with."""
    names = {each.experiment.name for each in wanted}
    return [session.judge(each) for each in unwanted if each.name in names]


def _with_like_systems(assessments: list[Assessment], others: list[Assessment]) -> list[Assessment]:
    if len({each.experiment.package.organisation for each in (*assessments, *others)}) == 1:
        return assessments
    from rcp_checker.analysis.like_systems import like_system_findings  # Only the check of a round needs it.

    found = like_system_findings([*assessments, *others])
    return [each.adding([found[path]]) if (path := each.experiment.path) in found else each for each in assessments]


def _with_donors(results: list[Result], others: list[Assessment]) -> list[Result]:
    from rcp_checker.judging.donors import borrowing_for  # It needs scipy.

    answers = borrowing_for([each.assessment for each in results], others)
    return [replace(result, borrowing=answer) for result, answer in zip(results, answers, strict=True)]


def _judged(
    session: Session, experiments: Iterable[Experiment], wanted: Wanted
) -> tuple[list[Assessment], list[Experiment]]:
    """The wanted results are judged while others are still being read. The rest come back as they were read."""
    judge, assessments, unwanted = session.judge, [], []
    for experiment in experiments:
        if wanted.holds(experiment):
            assessments.append(judge(experiment))
        else:
            unwanted.append(experiment)
    wanted.require_found([*(each.experiment for each in assessments), *unwanted])
    return assessments, unwanted
