"""`rcp-tool diff`."""

import os
from dataclasses import replace

from rcp_checker.authoring.diff import Diff, of_curves, with_results
from rcp_checker.authoring.lint import lint_file
from rcp_checker.base.files import PathLike, as_paths
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.commands.session import Session
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.judgement import JudgingOptions
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import assumed_ruleset, ruleset_in_path
from rcp_checker.reference.targets import target_faults
from rcp_checker.stats.official import Method
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import ReadingOptions


def diff(
    new: PathLike,
    old: PathLike | None = None,
    *,
    results: PathLike | None = None,
    ruleset: str | None = None,
    method: Method = "official",
    benchmarks: PathLike | None = None,
    bert_train_samples: bool = False,
    jobs: int = 1,
) -> Diff:
    """What the RCP file `new` changes against `old`, or against the shipped RCPs, and for which of `results`."""
    after, before = (Judge(_catalog(path, benchmarks), JudgingOptions(method)) for path in (new, old))
    ((name, _), file), *_ = after.catalog.custom.items()
    if old and (name, None) not in before.catalog.custom:
        raise UsageError(f"{new} holds RCPs for {name}, but {old} for {next(iter(before.catalog.custom))[0]}.")
    tree = os.fspath(results) if results else ""
    reading = ReadingOptions(after.catalog.parse_ruleset(ruleset, any_round=True), bert_train_samples)
    session = Session(after.catalog, reading, jobs=jobs)
    experiments = _experiments(session, tree, name)
    places = [each.path for each in experiments]
    chosen, assumed = after.catalog.ruleset_for(name, ruleset, [*places, *as_paths(filter(None, (new, old)))])
    if any(each.ruleset != chosen for each in experiments):
        experiments = _experiments(session.under(chosen), tree, name)
    linted = lint_file(file, Catalog(None, benchmarks), chosen)
    findings = [each for each in linted if each.severity == "error"]
    findings += [
        each for record in file.records for each in target_faults(record, after.catalog.benchmark(name, chosen))
    ]
    findings += [assumed_ruleset(chosen)] if assumed and not old else []
    if others := sorted(set(filter(None, map(ruleset_in_path, places))) - {chosen}):
        findings.append(Finding.of("other-ruleset", f"Results of {', '.join(others)} are checked here under {chosen}."))
    found = of_curves(before.catalog.curve_if_any(name, chosen, method), after.catalog.curve(name, chosen, method))
    found = replace(found, tree=tree, findings=tuple(findings))
    return with_results(found, experiments, before, after) if tree else found


def _catalog(path: PathLike | None, table: PathLike | None) -> Catalog:
    if path and os.path.isdir(path):
        raise UsageError(f"{path} is a folder. Name one RCP file.")
    return Catalog(path, table)


def _experiments(session: Session, tree: str, name: str) -> list[Experiment]:
    found = [each for each in session.loader.results([tree]) if each.fault or each.name == name] if tree else []
    if fault := next((each.fault for each in found if each.fault), None):
        raise UsageError(str(replace(fault, file=fault.file or tree)))
    return found
