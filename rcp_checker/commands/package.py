"""`rcp-tool package`."""

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import Finding, UsageError, any_blocking, gravest_first
from rcp_checker.base.outcome import Outcome, dataframe, json_keys
from rcp_checker.commands import options
from rcp_checker.commands.options import Option, require_write_scaling
from rcp_checker.commands.rcp_sources import RcpSources
from rcp_checker.commands.scaling_files import file_scaling
from rcp_checker.commands.session import Session
from rcp_checker.compliance.location import package_folder
from rcp_checker.judging.audits.shared_runs import RunIndex
from rcp_checker.judging.judgement import Judgement
from rcp_checker.judging.pipeline.checker import PackageChecker, misplaced_folder
from rcp_checker.judging.pipeline.folders import CheckerFlags
from rcp_checker.judging.pipeline.steps import Remarks, Step
from rcp_checker.judging.pipeline.table import ResultsTable, results_table
from rcp_checker.judging.result import Result, result_of
from rcp_checker.judging.results import Results
from rcp_checker.mllog.parallel import Progress
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.submission.organisation import RESULTS, Organisation, find_organisations, read_organisation
from rcp_checker.submission.requirements import read_requirements

if TYPE_CHECKING:
    import pandas as pd

    from rcp_checker.judging.evidence import Evidence


@json_keys("path usage ruleset accepted steps results werror findings table official_steps organisations")
@dataclass(frozen=True)
class PackageCheck(Outcome):
    path: str
    usage: str
    ruleset: str
    steps: tuple[Step, ...]
    """For each organisation, one for its system descriptions and one for each result folder."""
    results: Results
    werror: bool
    findings: tuple[Finding, ...] = ()
    """Those that belong to no result, such as a system description's."""
    table: ResultsTable | None = None
    official_steps: tuple[Step, ...] | None = None
    """The steps as MLCommons' own checker answered them, if it was asked."""
    organisations: tuple[str, ...] = ()
    """The path of each submission."""

    def exit_code(self) -> int:
        """0 if all will be accepted, 1 if something will not, and 2 if something could not be checked."""
        steps = (step.exit_code for step in (*self.steps, *(self.official_steps or ())))
        return max(self.results.exit_code(self.werror), int(any_blocking(self.findings, self.werror)), *steps)

    @property
    def accepted(self) -> bool:
        return self.exit_code() == 0

    @property
    def passes_checker(self) -> bool:
        """Whether every step of the package checker passes. Our own findings may still stand against it."""
        return all(step.passed for step in (*self.steps, *(self.official_steps or ())))

    @functools.cached_property
    def refused_organisations(self) -> list[str]:
        """The paths of the submissions that make the exit code more than 0."""
        places = [step.path for step in (*self.steps, *(self.official_steps or ())) if not step.passed]
        places += [result.path for result in self.results if result.exit_code(self.werror)]
        places += [each.file or "" for each in self.findings if any_blocking([each], self.werror)]
        return [org for org in self.organisations if any(each.startswith(os.path.join(org, "")) for each in places)]

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each step of the package checker."""
        return dataframe(map(vars, self.steps), ("path", "passed", "errors", "warnings"))


def package(
    organisation: Annotated[PathLike, Option("ORG", "The folder that holds results and systems, or a whole round.")],
    *,
    official: Annotated[
        bool, Option("--official", "Also run MLCommons' own package checker. A disagreement is an error.")
    ] = False,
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
    """Say whether a submission will be accepted and how it will score, by every step of MLCommons' pipeline.

    It judges by the rule files and the RCPs of the installed `mlperf_logging`, and writes only if asked.
    With `rules`, both come from that checkout. `strict` is the official --werror.
    """
    require_write_scaling(write_scaling, force)
    folders = find_organisations(path := os.fspath(organisation))
    official_folder = package_folder(None if rules is None else os.fspath(rules))
    session = Session.of(locals(), official_folder=official_folder, running=None, comply=True, official_answer=True)
    judgements = list(map(session.judge, session.loader.load([os.path.join(each, RESULTS) for each in folders])))
    usage, ruleset = _one_round(judgements)
    sources = RcpSources(judgements, session.catalog, session.checkout)
    filings = [file_scaling(each, session.judge, force) if write_scaling else (each, ()) for each in judgements]
    by_path = {each.experiment.path: each for each, _ in filings}

    organisations = [read_organisation(each, usage) for each in folders]
    requirements, flags = read_requirements(usage, ruleset, session.checkout), CheckerFlags(strict, bert_train_samples)
    checker = PackageChecker(requirements, usage == "training" and facts_of(ruleset).restricts_status, flags)
    placed = _by_place(organisations, by_path)
    remarks = [each for org in organisations for each in checker.check(org, placed)]
    official_steps = None
    if official:
        from rcp_checker.commands.official_check import OfficialCheck

        official_steps, remarks = OfficialCheck(session, usage, ruleset, flags).beside(organisations, placed, remarks)

    added = {each.experiment.path: [*sources.notes(each), *notes] for each, notes in filings}
    results = _results(session, path, list(by_path.values()), added, remarks, usage)
    visited = {each.path for each in remarks}
    steps, findings = tuple(each.step for each in remarks), _loose_findings(remarks, by_path)
    refused = _refused_folders(organisations, steps, findings, strict)
    table = results_table(
        (each for each in results if each.path in visited),
        requirements.run_counts,
        accepts=lambda result: result.path not in refused and not result.exit_code(strict),
    )
    return PackageCheck(path, usage, ruleset, steps, results, strict, findings, table, official_steps, tuple(folders))


def _one_round(judgements: Sequence[Judgement]) -> tuple[str, str]:
    experiments = [each.experiment for each in judgements]
    rounds = sorted({(each.benchmark.usage, each.ruleset) for each in experiments if each.benchmark and each.ruleset})
    if not rounds:
        raise UsageError(f"{experiments[0].path}: {judgements[0].verdict.reason}")
    if len(rounds) > 1:
        found = " and ".join(" ".join(each) for each in rounds)
        raise UsageError(f"A submission is for one ruleset, and these results are for {found}. Give --ruleset.")
    return rounds[0]


def _by_place(organisations: Sequence[Organisation], by_path: Mapping[str, Judgement]) -> dict[str, Judgement]:
    """A folder that is a link to another of the same system was read once, under the other's name."""
    real = {os.path.realpath(path): judgement for path, judgement in by_path.items()}
    places = (place.path for organisation in organisations for place in organisation.places)
    return {path: found for path in places if (found := by_path.get(path) or real.get(os.path.realpath(path)))}


def _results(
    session: Session,
    path: str,
    judgements: Sequence[Judgement],
    notes: Mapping[str, Sequence[Finding]],
    remarks: Sequence[Remarks],
    usage: str,
) -> Results:
    """Each result also gets what its step found."""
    index, by_path = RunIndex([each.experiment for each in judgements]), {each.path: each for each in remarks}

    def result(judgement: Judgement) -> Result:
        experiment = judgement.experiment
        if step := by_path.get(experiment.path):
            found = [each for each in step.findings if each not in judgement.findings]
        else:
            skipped = judgement.official and judgement.official.skipped
            found = [misplaced_folder(usage)] if experiment.runs and not skipped else []
        found += [*notes[experiment.path], *index.findings(experiment)]
        return result_of(judgement, found, index.shared_with(experiment), _leads(judgement, session))

    return Results(map(result, judgements), paths=[path])


def _refused_folders(
    organisations: Sequence[Organisation], steps: Sequence[Step], findings: Sequence[Finding], strict: bool
) -> set[str]:
    """A fault in a system description stands against every result of that system."""
    faulty = {each.file for each in findings if any_blocking([each], strict)}
    by_system = (each.path for org in organisations for each in org.places if org.system_path(each.system) in faulty)
    return {*by_system, *(step.path for step in steps if not step.passed)}


def _leads(judgement: Judgement, session: Session) -> "Evidence | None":
    if judgement.status != "fail":
        return None
    from rcp_checker.analysis.peers.leads import top_leads  # Only a result that fails needs the peers.
    from rcp_checker.judging.evidence import Evidence

    return Evidence(top_leads(judgement, session.peers(None)))


def _loose_findings(remarks: Sequence[Remarks], results: Mapping[str, Judgement]) -> tuple[Finding, ...]:
    """The findings of the steps that have no result to carry them. Each names its file or folder."""
    loose = (each for each in remarks if each.path not in results)
    found = (
        finding if finding.file else replace(finding, file=each.path) for each in loose for finding in each.findings
    )
    return gravest_first(dict.fromkeys(found))
