"""`rcp-tool package`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import Finding, UsageError, gravest_first
from rcp_checker.base.outcome import DataFrame, Outcome, dataframe, json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped, most_common
from rcp_checker.commands import options
from rcp_checker.commands.assessing import Assessed, EvidenceRequest
from rcp_checker.commands.options import Option, require_write_scaling
from rcp_checker.commands.session import Session
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.results import Results
from rcp_checker.judging.table import ResultsTable, results_table
from rcp_checker.judging.verify.organisation import OrganisationCheck, refuse_lost
from rcp_checker.judging.verify.submission import Step, Submission
from rcp_checker.mllog.parallel import Progress
from rcp_checker.reference.rulesets import stated_ruleset
from rcp_checker.submission.discovery import RESULTS, SCALINGS
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.organisation import find_organisations, lost_in_round
from rcp_checker.submission.requirements import read_requirements


@json_keys(
    "path usage ruleset accepted verified steps results werror as_filed findings table official_steps organisations"
)
@dataclass(frozen=True)
class PackageCheck(Outcome):
    path: str
    usage: str
    ruleset: str
    results: Results
    werror: bool
    as_filed: bool
    table: ResultsTable
    submissions: tuple[Submission, ...] = field(repr=False, compare=False)
    official_steps: tuple[Step, ...] | None = None
    """The steps as MLCommons' own tools answered them, if they were asked."""

    def exit_code(self) -> int:
        """0 if all will be accepted, 1 if something will not, and 2 if something could not be checked."""
        return max(each.exit_code(self.werror) for each in self.submissions)

    @property
    def accepted(self) -> bool:
        return self.exit_code() == 0

    @property
    def verified(self) -> bool:
        """Whether the verify script is known to accept every submission. Our own errors may still stand against one."""
        return not any(each.refusals for each in self.submissions) and all(step.passed for step in self.steps)

    @property
    def organisations(self) -> tuple[str, ...]:
        return tuple(each.path for each in self.submissions)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for each in self.submissions for step in each.steps)

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those that belong to no one result, such as a system description's."""
        return gravest_first(finding for each in self.submissions for finding in each.findings)

    def to_dataframe(self) -> DataFrame:
        """One row for each step."""
        return dataframe(map(vars, self.steps), ("path", "passed", "errors", "warnings"))


def package(
    organisation: Annotated[PathLike, Option("ORG", "The folder that holds results and systems, or a whole round.")],
    *,
    official: Annotated[
        bool, Option("--official", "Also run MLCommons' own tools, on a copy. A disagreement is an error.")
    ] = False,
    as_filed: options.AsFiled = False,
    ruleset: options.Ruleset = None,
    rcps: options.Rcps = None,
    rules: options.Rules = None,
    benchmarks: options.Benchmarks = None,
    bert_train_samples: options.TrainSamples = False,
    strict: options.Strict = False,
    bypass: options.Bypass = False,
    seed_checker_bypass: options.SeedBypass = False,
    write_scaling: options.WriteScaling = False,
    force: options.Force = False,
    progress: Progress | None = None,
    jobs: int = 1,
) -> PackageCheck:
    """Say whether a submission will be accepted and how it will score, by every step of MLCommons' verify script.

    It judges by the rule files and the RCPs of the installed `mlperf_logging`, and writes only if asked.
    With `rules`, both come from that checkout. `strict` is the official --werror.
    """
    require_write_scaling(write_scaling, force)
    folders = find_organisations(path := os.fspath(organisation))
    session = Session.of(locals(), running=None, comply=True, werror=strict)
    session, experiments = _under_one_ruleset(session, [os.path.join(each, RESULTS) for each in folders])
    judge = session.judge
    judge.script.take_for_submissions(folders)
    assessments = list(map(judge, experiments))
    requirements = read_requirements(*_one_round(assessments, session.reading.ruleset), session.checkout)
    checks = [judge.script.organisation(each, requirements) for each in folders]
    assessments = _without_stray_names(assessments, checks)
    assessed = Assessed.of(session, assessments, write_scaling=write_scaling, force=force)
    own = grouped(assessed.assessments, lambda each: next(_holding(folders, each.experiment.path)))
    submissions = [Submission(check, own.get(each, [])) for each, check in zip(folders, checks, strict=True)]
    official_steps = None
    if official:
        from rcp_checker.commands.official_check import beside_official

        official_steps, submissions = beside_official(session, requirements, submissions)
    submissions += (Submission(refuse_lost(each), []) for each in lost_in_round(path))
    evidence = EvidenceRequest(session)
    results = Results((assessed.result(each, evidence.about(each)) for each in assessed.assessments), paths=[path])
    table = results_table(results, requirements.run_counts, strict, as_filed)
    usage, ruleset = requirements.usage, requirements.ruleset
    return PackageCheck(path, usage, ruleset, results, strict, as_filed, table, tuple(submissions), official_steps)


def _without_stray_names(assessments: list[Assessment], checks: Sequence[OrganisationCheck]) -> list[Assessment]:
    """Where the script does not look, a file that is named almost like a log is of no concern."""
    places = {place.path for each in checks for place in each.organisation.places}
    with_places = [each.organisation.path for each in checks if each.organisation.places]

    def is_stray(each: Experiment) -> bool:
        is_unread = each.fault is not None and each.fault.code == "no-result"
        return is_unread and each.path not in places and any(_holding(with_places, each.path))

    return [each for each in assessments if not is_stray(each.experiment)]


def _holding(folders: Sequence[str], path: str) -> Iterator[str]:
    return (folder for folder in folders if path.startswith(os.path.join(folder, RESULTS)))


def _under_one_ruleset(session: Session, paths: Sequence[str]) -> tuple[Session, Iterable[Experiment]]:
    """A round has one ruleset. Where none is given, stray logs have no say in it, and are refused under it."""
    if session.reading.ruleset:
        return session, session.loader.load(paths)
    experiments = list(session.loader.load(paths))
    known = [each for each in experiments if each.benchmark and each.ruleset]
    results = [each for each in known if len(each.runs) > 1 and os.path.basename(each.path) == each.name] or known
    stated = most_common(each.ruleset for each in results if not each.ruleset_assumed for _ in each.runs)
    newest = session.catalog.newest_with(str(each.name) for each in results)
    ruleset = stated or most_common(newest[str(each.name)] for each in results for _ in each.runs)
    if all(each.ruleset == ruleset for each in known):
        return session, experiments
    session = session.under(ruleset)
    return session, (replace(each, ruleset_assumed=not stated) for each in session.loader.load(paths))


def _one_round(assessments: Sequence[Assessment], given: str | None) -> tuple[str, str]:
    """The usage and the ruleset that most logs were held against. The folders of any others are refused under those."""
    logs = (run.compliance for each in assessments if each.experiment.benchmark for run in each.experiment.runs)
    if found := most_common((log.usage, log.ruleset) for log in logs if log):
        return found
    first = assessments[0].experiment
    if (ruleset := stated_ruleset(given, [first.path])) and os.path.basename(first.path) != RESULTS:
        return "hpc" if Path(first.path).parent.name in SCALINGS else "training", ruleset
    cause = first.fault.message if first.fault else "No log names a benchmark. Give --ruleset to check them."
    raise UsageError(f"{first.path}: {cause}")
