"""What a new RCP file changes: its points, the limit, and the verdicts of real results."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import Outcome, dataframe, json_keys
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.result import Result, result_of
from rcp_checker.judging.verdict import Status
from rcp_checker.reference.curve import Curve, Point, Source
from rcp_checker.stats.official import Method
from rcp_checker.submission.experiment import Experiment

if TYPE_CHECKING:
    import pandas as pd


@json_keys("field old new")
@dataclass(frozen=True)
class FieldChange:
    """A value is None where the record lacks the field."""

    field: str
    """Such as `Creator`, or `Hyperparams.opt_name` for one inside another."""
    old: Any
    new: Any


@json_keys("batch_size name old_mean new_mean fields pruned_by changes")
@dataclass(frozen=True)
class PointChange:
    batch_size: int
    name: str
    old_mean: float | None
    new_mean: float | None
    fields: tuple[str, ...] = ()
    """The fields that differ, for a changed point."""
    pruned_by: tuple[int, ...] = ()
    changes: tuple[FieldChange, ...] = ()


@json_keys("batch_size old_min_mean new_min_mean change_percent")
@dataclass(frozen=True)
class LimitChange:
    batch_size: int
    old_min_mean: float | None
    new_min_mean: float | None
    change_percent: float | None


@json_keys("path batch_size mean old_status new_status old_scaling_factor new_scaling_factor")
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


@json_keys(
    "benchmark ruleset unit method old new added removed changed newly_pruned no_longer_pruned limits",
    "results_checked affected findings",
)
@dataclass(frozen=True, kw_only=True)
class Diff(Outcome):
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

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each batch size at which the limit moves."""
        return dataframe(map(vars, self.limits), ("batch_size", "old_min_mean", "new_min_mean", "change_percent"))


def of_curves(old: Curve | None, new: Curve) -> Diff:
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
    before, after = ({"name": each.record.name} | each.record.fields if each else {} for each in (old, new))
    fields = _differing(before, after) if old and new else ()
    changes = tuple(change for key in fields for change in _field_changes(key, before.get(key), after.get(key)))
    means = (each.mean if each else None for each in (old, new))
    pruned_by = new.pruned_by if new else ()
    return PointChange(point.batch_size, point.record.name, next(means), next(means), fields, pruned_by, changes)


def _differing(before: dict[str, Any], after: dict[str, Any]) -> tuple[str, ...]:
    return tuple(key for key in before | after if before.get(key) != after.get(key))


def _field_changes(name: str, old: Any, new: Any) -> Iterator[FieldChange]:
    """An object's members one by one. One inside another that comes or goes as a whole is one change."""
    kinds = dict if "." in name else dict | None
    if (old or new) and isinstance(old, kinds) and isinstance(new, kinds):
        before, after = old or {}, new or {}
        for key in _differing(before, after):
            yield from _field_changes(f"{name}.{key}", before.get(key), after.get(key))
    else:
        yield FieldChange(name, old, new)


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


def with_results(found: Diff, experiments: Sequence[Experiment], before: Judge, after: Judge) -> Diff:
    findings, affected = list(found.findings), []
    for experiment in experiments:
        old, new = result_of(before(experiment)), result_of(after(experiment))
        if new.status == "error":
            findings.append(Finding.of("not-checked", new.reason, new.path))
        elif old.status != new.status or _differ(old.scaling_factor, new.scaling_factor):
            factors = (old.scaling_factor, new.scaling_factor)
            affected.append(Affected(new.path, new.batch_size, new.mean, old.status, new.status, *factors, new))
    return replace(found, results_checked=len(experiments), affected=tuple(affected), findings=tuple(findings))
