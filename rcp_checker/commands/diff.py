"""`rcp-tool diff`."""

import os
from collections.abc import Iterator
from dataclasses import replace

from rcp_checker.authoring.diff import Diff, of_curves, unchanged_runs
from rcp_checker.authoring.impact import impact_on
from rcp_checker.authoring.lint import Linter
from rcp_checker.authoring.rule_checks import too_few_batch_sizes
from rcp_checker.base.files import PathLike, as_paths
from rcp_checker.base.findings import Finding, UsageError, gravest_first
from rcp_checker.commands.session import Session
from rcp_checker.commands.submitted import Submitted, submitted
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.judgement import JudgingOptions
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import assumed_ruleset
from rcp_checker.reference.targets import target_faults
from rcp_checker.stats.official import Method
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
    rules: PathLike | None = None,
) -> Diff:
    """Show what the RCP file `new` changes against `old`, or against the shipped RCPs, and for which of `results`.

    `rules` is a checkout of mlcommons/logging whose compliance rules apply in place of the installed ones.
    """
    after, before = (Judge(_catalog(path, benchmarks), JudgingOptions(method)) for path in (new, old))
    ((name, _), file), *_ = after.catalog.custom.items()
    if old and (name, None) not in before.catalog.custom:
        raise UsageError(f"{new} holds RCPs for {name}, but {old} for {next(iter(before.catalog.custom))[0]}.")
    tree, files = os.fspath(results) if results else "", as_paths(filter(None, (new, old)))
    reading = ReadingOptions(after.catalog.parse_ruleset(ruleset, any_round=True), bert_train_samples)
    if tree:
        given = submitted(Session(after.catalog, reading, jobs=jobs), tree, name, files)
    else:
        given = Submitted([], *after.catalog.ruleset_for(name, ruleset, files), [])
    old_curve = before.catalog.curve_if_any(name, given.ruleset, method)
    found = of_curves(old_curve, after.catalog.curve(name, given.ruleset, method))
    linter = Linter.of(file, Catalog(None, benchmarks), given.ruleset, None if rules is None else os.fspath(rules))
    impact = impact_on(given.experiments, before, after)
    assumed = [assumed_ruleset(given.ruleset)] if given.ruleset_assumed and not old else []
    return replace(
        found,
        tree=tree,
        results_checked=len(given.experiments) if tree else None,
        affected=impact.affected,
        displaced=impact.displaced,
        findings=gravest_first([*_about_the_file(linter, found), *assumed, *given.findings, *impact.findings]),
    )


def _about_the_file(linter: Linter, found: Diff) -> Iterator[Finding]:
    """What must not be merged unseen: any error, and what the rules forbid in the points that the new file touches."""
    yield from (each for each in linter.findings() if each.severity == "error")
    touched = {each.batch_size for each in (*found.added, *found.changed)}
    for record in linter.file.records:
        yield from target_faults(record, linter.benchmark)
        yield from linter.book.of_record(record) if record.batch_size in touched else ()
    yield from unchanged_runs(found.old_curve, found.new_curve)
    yield from too_few_batch_sizes(linter.file)
    yield from linter.book.notes if touched else ()


def _catalog(path: PathLike | None, table: PathLike | None) -> Catalog:
    if path and os.path.isdir(path):
        raise UsageError(f"{path} is a folder. Name one RCP file.")
    return Catalog(path, table)
