"""`rcp-tool diff`."""

import os
from collections.abc import Iterator
from typing import Annotated

from rcp_checker.authoring.diff import Diff, of_curves, unchanged_runs
from rcp_checker.authoring.impact import impact_on
from rcp_checker.authoring.linter import Linter
from rcp_checker.authoring.rule_checks import forbidden_in_record, too_few_batch_sizes, unchecked_settings
from rcp_checker.base.files import PathLike, as_paths
from rcp_checker.base.findings import Finding, UsageError, gravest_first
from rcp_checker.base.structs import replace
from rcp_checker.commands import options
from rcp_checker.commands.options import Option
from rcp_checker.commands.session import Session
from rcp_checker.commands.submitted import Submitted, submitted
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import assumed_ruleset
from rcp_checker.reference.targets import target_faults


def diff(
    new: Annotated[PathLike, Option("NEW", "The RCP file that is proposed.")],
    old: Annotated[
        PathLike | None, Option("OLD", "The file that it replaces. By default, that is the shipped one.")
    ] = None,
    *,
    results: Annotated[
        PathLike | None, Option("--results TREE", "Show whose verdict, score and rank would change in this round.")
    ] = None,
    ruleset: options.Ruleset = None,
    method: options.MethodName = "official",
    rules: options.Rules = None,
    benchmarks: options.Benchmarks = None,
    bert_train_samples: options.TrainSamples = False,
    jobs: int = 1,
) -> Diff:
    """Show what the RCP file `new` changes against `old`, or against the shipped RCPs, and for which of `results`."""
    if folder := next((path for path in (new, old) if path and os.path.isdir(path)), None):
        raise UsageError(f"{folder} is a folder. Name one RCP file.")
    session = Session.of(locals(), any_round=True, rcps=new)
    after, before = session.judge, replace(session, catalog=Catalog(old, benchmarks)).judge
    ((name, _), file), *_ = after.catalog.custom.items()
    if old and (name, None) not in before.catalog.custom:
        raise UsageError(f"{new} holds RCPs for {name}, but {old} for {next(iter(before.catalog.custom))[0]}.")
    tree, files = os.fspath(results) if results else "", as_paths(filter(None, (new, old)))
    if tree:
        given = submitted(session, tree, name, files)
    else:
        given = Submitted([], *after.catalog.ruleset_for(name, ruleset, files), [])
    old_curve = before.catalog.curve_if_any(name, given.ruleset, method)
    found = of_curves(old_curve, after.catalog.curve(name, given.ruleset, method))
    linter = Linter.of(file, Catalog(None, benchmarks), given.ruleset, session.checkout)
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
        yield from forbidden_in_record(record, linter.rules) if record.batch_size in touched else ()
    yield from unchanged_runs(found.old_curve, found.new_curve)
    yield from too_few_batch_sizes(linter.file)
    yield from unchecked_settings(linter.rules) if touched else ()
