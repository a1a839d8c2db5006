"""What a new RCP file changes: its points, and the limit that they set."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rcp_checker.authoring.impact import Affected, differ
from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import DataFrame, Outcome, dataframe_of, json_keys
from rcp_checker.base.words import counted, listed, quoted
from rcp_checker.compliance.setting_rules import same_value
from rcp_checker.reference.curve import Curve, Point, RcpSource
from rcp_checker.reference.records import Record
from rcp_checker.stats.official import Method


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


@json_keys(
    "benchmark ruleset unit method old new added removed changed newly_pruned no_longer_pruned limits",
    "results_checked affected displaced findings",
)
@dataclass(frozen=True, kw_only=True)
class Diff(Outcome):
    benchmark: str
    ruleset: str
    unit: str
    method: Method
    old: RcpSource | None
    new: RcpSource
    added: tuple[PointChange, ...]
    removed: tuple[PointChange, ...]
    changed: tuple[PointChange, ...]
    newly_pruned: tuple[PointChange, ...]
    no_longer_pruned: tuple[PointChange, ...]
    limits: tuple[LimitChange, ...]
    results_checked: int | None = None
    affected: tuple[Affected, ...] = ()
    """The results whose verdict or scaling factor changes."""
    displaced: tuple[Affected, ...] = ()
    """Those that keep both, and change their rank because another result does."""
    findings: tuple[Finding, ...] = ()
    tree: str = field(default="", repr=False)
    old_curve: Curve | None = field(repr=False)
    new_curve: Curve = field(repr=False)

    def to_dataframe(self) -> DataFrame:
        """One row for each batch size at which the limit moves."""
        return dataframe_of(self.limits, LimitChange)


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
        if differ(before, after):
            change = 100 * (after - before) / before if before and after is not None else None
            yield LimitChange(size, before, after, change)


def unchanged_runs(old: Curve | None, new: Curve) -> Iterator[Finding]:
    """Other hyperparameters hardly ever give the very same runs, so such a point was probably not measured again."""
    for after in (point.record for point in new.points):
        point = old.point_at(after.batch_size) if old else None
        if point and _same_runs(point.record, after) and (changes := _changed_values(point.record, after)):
            message = (
                f"its hyperparameters change, but its {counted(len(after.runs), 'run')} stay the same: "
                f"{listed(changes)}. Measure the point again with the new values. If the old ones were only written "
                "down wrongly, say so in the pull request."
            )
            yield after.finding("unchanged-runs", message)


def _same_runs(before: Record, after: Record) -> bool:
    """With few evals, new runs can have the old values. The digests of their logs then tell them apart."""
    old_logs, new_logs = _digests(before), _digests(after)
    return sorted(before.runs) == sorted(after.runs) and not (old_logs and new_logs and old_logs.isdisjoint(new_logs))


def _digests(record: Record) -> set[str]:
    match record.fields.get("Provenance"):
        case {"runs": list(runs)}:
            return {str(run["sha256"]) for run in runs if isinstance(run, dict) and "sha256" in run}
    return set()


def _changed_values(before: Record, after: Record) -> list[str]:
    """A key that only one side lists says more or less about the runs, and does not contradict the other side."""
    old, new = before.hyperparameters, after.hyperparameters
    shared = (key for key in new if key in old and not same_value(old[key], new[key]))
    return [f"{key} goes from {quoted(old[key])} to {quoted(new[key])}" for key in shared]
