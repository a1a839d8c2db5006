"""What a new RCP file changes: its points, the limit, and the verdicts of real results."""

import itertools
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from rcp_checker.authoring.lint import lint_file
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.check.engine import assumed_ruleset, check_submissions
from rcp_checker.check.experiment import named_benchmark
from rcp_checker.check.inputs import Options, Submission, read_submissions
from rcp_checker.check.result import Result, Status
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.curve import Curve, Point, Source
from rcp_checker.reference.rulesets import ruleset_in_path
from rcp_checker.stats.official import Method
from rcp_checker.submission.discovery import find_results


@dataclass(frozen=True)
class PointChange:
    batch_size: int
    name: str
    old_mean: float | None
    new_mean: float | None
    fields: tuple[str, ...] = ()
    """The fields that differ, for a changed point."""
    pruned_by: tuple[int, ...] = ()


@dataclass(frozen=True)
class LimitChange:
    batch_size: int
    old_min_mean: float | None
    new_min_mean: float | None
    change_percent: float | None


@dataclass(frozen=True)
class Affected:
    path: str
    batch_size: float | None
    mean: float | None
    old_status: Status
    new_status: Status
    old_scaling_factor: float | None
    new_scaling_factor: float | None
    result: Result = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Diff:
    benchmark: str
    ruleset: str
    unit: str
    method: Method
    old: Source | None
    new: Source
    added: tuple[PointChange, ...]
    removed: tuple[PointChange, ...]
    changed: tuple[PointChange, ...]
    newly_pruned: tuple[PointChange, ...]
    no_longer_pruned: tuple[PointChange, ...]
    limits: tuple[LimitChange, ...]
    results_checked: int | None = None
    affected: tuple[Affected, ...] = ()
    findings: tuple[Finding, ...] = ()
    tree: str = field(default="", repr=False)
    old_curve: Curve | None = field(repr=False)
    new_curve: Curve = field(repr=False)


def diff(new: str, old: str | None, tree: str | None, table: str | None, options: Options, jobs: int = 1) -> Diff:
    """`old` defaults to the shipped RCPs, and `table` is a user's benchmark table."""
    after, before = _catalog(new, table), _catalog(old, table)
    ((name, _), file), *_ = after.custom.items()
    if old and (name, None) not in before.custom:
        raise UsageError(f"{new} holds RCPs for {name}, but {old} for {next(iter(before.custom))[0]}.")
    submissions = _submissions(tree, name, after, jobs) if tree else []
    places = [*(submission.folder.path for submission in submissions), new, *filter(None, [old])]
    ruleset, assumed = after.ruleset_for(name, options.ruleset, places)
    old_curve = before.curve_if_any(name, ruleset, options.method)
    errors = [finding for finding in lint_file(file, _catalog(None, table), ruleset) if finding.severity == "error"]
    found = _of_curves(old_curve, after.curve(name, ruleset, options.method))
    found = replace(
        found, tree=tree or "", findings=(*errors, *([assumed_ruleset(ruleset)] if assumed and not old else []))
    )
    return _with_results(found, submissions, before, after, replace(options, ruleset=ruleset)) if tree else found


def _catalog(path: str | None, table: str | None) -> Catalog:
    if path and os.path.isdir(path):
        raise UsageError(f"{path} is a folder. Name one RCP file.")
    return Catalog(path, table)


def _submissions(tree: str, name: str, catalog: Catalog, jobs: int) -> list[Submission]:
    folders = find_results([tree])
    if fault := next((folder.fault for folder in folders if folder.fault), None):
        raise UsageError(str(replace(fault, file=fault.file or tree)))
    return [each for each in read_submissions(folders, catalog, jobs) if named_benchmark(each.logs) == name]


def _of_curves(old: Curve | None, new: Curve) -> Diff:
    was = {point.batch_size: point for point in old.points} if old else {}
    now = {point.batch_size: point for point in new.points}
    changes = {size: _point_change(was.get(size), now.get(size)) for size in sorted({*was, *now})}

    def pruned(points: dict[int, Point]) -> set[int]:
        return {size for size, point in points.items() if point.pruned_by}

    def at(sizes: set[int]) -> tuple[PointChange, ...]:
        return tuple(changes[size] for size in sorted(sizes))

    return Diff(
        benchmark=new.benchmark.name,
        ruleset=new.ruleset,
        unit=new.benchmark.unit,
        method=new.method,
        old=old.source if old else None,
        new=new.source,
        added=at(now.keys() - was.keys()),
        removed=at(was.keys() - now.keys()),
        changed=tuple(change for change in changes.values() if change.fields),
        newly_pruned=at(pruned(now) - pruned(was)),
        no_longer_pruned=at((pruned(was) - pruned(now)) & now.keys()),
        limits=tuple(_limit_changes(old, new, list(changes))),
        old_curve=old,
        new_curve=new,
    )


def _point_change(old: Point | None, new: Point | None) -> PointChange:
    point = new or old
    assert point is not None
    fields: list[str] = []
    if old and new:
        before, after = ({"name": each.record.name} | each.record.fields for each in (old, new))
        fields = [key for key in before | after if before.get(key) != after.get(key)]
    means = (each.mean if each else None for each in (old, new))
    pruned_by = new.pruned_by if new else ()
    return PointChange(point.batch_size, point.record.name, next(means), next(means), tuple(fields), pruned_by)


def _limit_changes(old: Curve | None, new: Curve, sizes: Sequence[int]) -> Iterator[LimitChange]:
    """At every point of either file, and midway between them: between two points the limit is a straight line."""
    for size in sorted({*sizes, *((low + high) // 2 for low, high in itertools.pairwise(sizes))}):
        limits = (curve.limit_at(size) if curve else None for curve in (old, new))
        before, after = (limit.min_mean if limit else None for limit in limits)
        if _differ(before, after):
            change = 100 * (after - before) / before if before and after is not None else None
            yield LimitChange(size, before, after, change)


def _differ(before: float | None, after: float | None) -> bool:
    return before != after if before is None or after is None else not math.isclose(before, after, rel_tol=1e-9)


def _with_results(
    found: Diff, submissions: Sequence[Submission], before: Catalog, after: Catalog, options: Options
) -> Diff:
    findings = list(found.findings)
    if others := {ruleset_in_path(each.folder.path) for each in submissions} - {None, found.ruleset}:
        message = f"Results of {', '.join(sorted(map(str, others)))} are checked here under {found.ruleset}."
        findings.append(Finding("other-ruleset", "warning", message))
    affected = []
    old_results, new_results = (check_submissions(submissions, catalog, options) for catalog in (before, after))
    for old, new in zip(old_results, new_results, strict=True):
        if new.status == "error":
            findings.append(Finding("not-checked", "warning", new.reason, new.path))
        elif old.status != new.status or _differ(old.scaling_factor, new.scaling_factor):
            factors = (old.scaling_factor, new.scaling_factor)
            affected.append(Affected(new.path, new.batch_size, new.mean, old.status, new.status, *factors, new))
    return replace(found, results_checked=len(submissions), affected=tuple(affected), findings=tuple(findings))
