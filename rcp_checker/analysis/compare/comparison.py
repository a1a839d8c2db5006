"""Did a change alter convergence, or only speed? Pair two sides' results, and judge each metric."""

import collections
import math
import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rcp_checker.analysis.compare.measure import CONVERGENCE, Better, Metric, RcpVerdict, Side, metric_label
from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import DataFrame, Outcome, dataframe, json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.base.words import figure
from rcp_checker.mllog.machine import differing_keys, distinctions, identified
from rcp_checker.mllog.run import Run
from rcp_checker.stats.change import LEAST_RUNS, Summary, difference_interval, drift, first_run_offset, summarise
from rcp_checker.submission.settings import configuration, diff_settings

ChangeVerdict = Literal["regressed", "improved", "within-noise", "too-few-runs"]
FailOn = Literal["worse", "better"]
_Key = Callable[[Side], Hashable]


@json_keys("tolerance fail_on")
@dataclass(frozen=True)
class Threshold:
    """When a change makes the exit code 1."""

    tolerance: float
    fail_on: FailOn


@json_keys("metric unit better base candidate change_percent interval_percent verdict runs_needed failed void")
@dataclass(frozen=True, kw_only=True)
class Change:
    """One metric of one pair. Percentages are of the base's mean, and their sign is that of the metric itself."""

    metric: str
    unit: str
    better: Better
    base: Summary
    candidate: Summary
    change_percent: float
    interval_percent: tuple[float, float] | None
    verdict: ChangeVerdict
    runs_needed: int | None
    failed: bool
    void: bool = False
    """Whether the metric is better, but the candidate does not pass the RCP test, so that this is no improvement."""
    by_failed_runs: bool = False
    """Whether the verdict comes from too many failed runs on one side, and not from the figures."""

    @property
    def label(self) -> str:
        """The verdict as a reader is told it."""
        return f"{self.better}, but rejected" if self.void else self.verdict.replace("-", " ")


@json_keys("key base candidate")
@dataclass(frozen=True)
class SettingChange:
    """A setting that differs. Its value is None on a side that does not log it."""

    key: str
    base: Any = field(hash=False)
    candidate: Any = field(hash=False)


class Remark(NamedTuple):
    text: str
    evidence: str = ""
    """A statistic behind the remark, which changes no decision."""

    def __str__(self) -> str:
        return f"{self.text} {self.evidence}".strip()


@json_keys("benchmark system base candidate metrics notes settings_changed base_rcp candidate_rcp group")
@dataclass(frozen=True)
class Pair:
    benchmark: str | None
    system: str | None
    base: str
    candidate: str
    metrics: tuple[Change, ...]
    remarks: tuple[Remark, ...]
    settings_changed: tuple[SettingChange, ...] = ()
    base_rcp: RcpVerdict | None = None
    candidate_rcp: RcpVerdict | None = None
    group: str | None = None
    """Which of the jobs these are, where those below one folder make several results."""
    runs: tuple[Sequence[Run], Sequence[Run]] = field(default=((), ()), compare=False, repr=False)
    """Those of the base and the candidate. Only a picture reads their loss."""

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(map(str, self.remarks))

    @property
    def rejected(self) -> bool:
        """Whether the candidate does not pass the RCP test."""
        return bool(self.candidate_rcp and self.candidate_rcp.rejected)

    @property
    def unchanged(self) -> bool:
        """There is nothing to decide if both sides have one RCP verdict, not a rejection, and no metric moves."""
        base, candidate = (verdict and verdict.status for verdict in (self.base_rcp, self.candidate_rcp))
        steady = (each.verdict == "within-noise" or each.base.values == each.candidate.values for each in self.metrics)
        return base == candidate and not self.rejected and all(steady)


@json_keys("pairs only_in_base only_in_candidate findings gate")
@dataclass(frozen=True)
class Comparison(Outcome):
    pairs: tuple[Pair, ...]
    only_in_base: tuple[str, ...]
    only_in_candidate: tuple[str, ...]
    findings: tuple[Finding, ...]
    """Why some results could not be compared."""
    gate: Threshold | None

    def exit_code(self) -> int:
        if self.findings or not self.pairs:
            return 2
        return int(any(change.failed for pair in self.pairs for change in pair.metrics))

    def to_dataframe(self) -> DataFrame:
        """One row for each pair and metric."""
        return dataframe((_row(pair, change) for pair in self.pairs for change in pair.metrics), _COLUMNS)


_COLUMNS = (
    *("benchmark", "system", "base", "candidate", "metric", "unit", "base_mean", "candidate_mean", "change_percent"),
    *("low_percent", "high_percent", "verdict", "failed", "void"),
)


def _row(pair: Pair, change: Change) -> dict[str, object]:
    low, high = change.interval_percent or (None, None)
    means = {"base_mean": change.base.mean, "candidate_mean": change.candidate.mean}
    return vars(change) | vars(pair) | means | {"low_percent": low, "high_percent": high}


def compare_sides(base: Sequence[Side], candidate: Sequence[Side], gate: Threshold | None) -> Comparison:
    matches, only_base, only_candidate = _match(base, candidate)
    findings = [_placed(side, side.fault) for side in (*base, *candidate) if side.fault]
    pairs = []
    for first, second in matches:
        if first.values and next(iter(first.values)) in second.values:
            pairs.append(_pair(first, second, gate))
        elif first.values and second.values:
            units = [next(iter(side.values)).unit for side in (first, second)]
            message = f"It counts {units[1]}, and {first.path} counts {units[0]}, so they cannot be compared."
            findings.append(Finding.of("unit-mismatch", message, second.path))
    unpaired = (tuple(side.name for side in sides if not side.fault) for sides in (only_base, only_candidate))
    return Comparison(tuple(pairs), next(unpaired), next(unpaired), tuple(dict.fromkeys(findings)), gate)


def _placed(side: Side, fault: Finding) -> Finding:
    whole = fault.file in (None, side.path) or os.path.isfile(side.path)
    message = fault.message + f" These are the jobs with {side.group}." * bool(side.group)
    return replace(fault, message=message, file=side.path if whole else os.path.join(side.path, str(fault.file)))


def _match(base: Sequence[Side], candidate: Sequence[Side]) -> tuple[list[tuple[Side, Side]], list[Side], list[Side]]:
    """Pair results by their place in the tree, and the rest by benchmark and system.

    Jobs have no fixed place, so they pair by all their settings, else by their hyperparameters, and else by their
    batch size. Where a folder holds several machines, sets of the same machine pair first. A system whose own folder
    the user named does not have to be the same on both sides.
    """
    for_jobs: list[_Key] = [
        lambda side: (side.benchmark, side.batch_size, configuration(side.settings)),
        lambda side: (side.benchmark, side.batch_size, configuration(side.hyperparameters)),
        lambda side: (side.benchmark, side.batch_size),
    ]
    known = identified(side.machine for side in (*base, *candidate))

    def on_machine(key: _Key) -> _Key:
        return lambda side: (known[side.machine], key(side))

    for_machines = map(on_machine, [*for_jobs, lambda side: side.benchmark])
    named_system = any(all(s.system not in s.relative.split(os.sep) for s in side) for side in (base, candidate))
    keys: list[_Key] = [
        *(for_machines if any(map(_holds_several_machines, (base, candidate))) else ()),
        *(for_jobs if any(side.of_jobs for side in (*base, *candidate)) else ()),
        lambda side: (side.benchmark, side.relative),
        lambda side: (side.benchmark, side.system),
        lambda side: (side.benchmark, None if named_system else side.system),
    ]
    matches: list[tuple[Side, Side]] = []
    for key in keys:
        left, right = _unique(base, key), _unique(candidate, key)
        matches += [(left[name], right[name]) for name in left if name in right]
        taken = {id(side) for match in matches for side in match}
        base, candidate = ([side for side in sides if id(side) not in taken] for sides in (base, candidate))
    return matches, list(base), list(candidate)


def _holds_several_machines(sides: Sequence[Side]) -> bool:
    places = grouped(sides, lambda side: (side.benchmark, None if side.of_jobs else side.path))
    return any(differing_keys([side.machine for side in alike]) for alike in places.values())


def _unique(sides: Sequence[Side], key: _Key) -> dict[Hashable, Side]:
    counts = collections.Counter(map(key, sides))
    return {key(side): side for side in sides if counts[key(side)] == 1}


def _pair(base: Side, candidate: Side, gate: Threshold | None) -> Pair:
    remarks = [
        remark._replace(text=f"{name}: {remark.text}")
        for name, side in (("Base", base), ("Candidate", candidate))
        for remark in (*map(Remark, side.notes), *_dependence(side))
    ]
    if base.batch_size != candidate.batch_size:
        sizes = f"from {figure(base.batch_size)} to {figure(candidate.batch_size)}"
        remarks.append(Remark(f"The batch size goes {sizes}, which alters convergence by itself."))
    if differing_keys(machines := [base.machine.hardware, candidate.machine.hardware]):
        remarks.append(Remark("The machine goes from {} to {}.".format(*distinctions(machines))))
    shared = [metric for metric in base.values if metric in candidate.values]
    changes = tuple(_change(metric, base.values[metric], candidate.values[metric], gate) for metric in shared)
    if base.unreliable != candidate.unreliable:
        changes = tuple(_decided(c, candidate.unreliable, gate) if c.metric == CONVERGENCE else c for c in changes)
    if candidate.rcp_verdict and candidate.rcp_verdict.rejected:
        changes = tuple(replace(change, void=change.verdict == "improved") for change in changes)
    return Pair(
        benchmark=base.benchmark,
        system=base.system if base.system == candidate.system else None,
        base=base.path,
        candidate=candidate.path,
        metrics=changes,
        remarks=tuple(remarks),
        settings_changed=_settings_changed(base, candidate),
        base_rcp=base.rcp_verdict,
        candidate_rcp=candidate.rcp_verdict,
        group=candidate.group or base.group,
        runs=(base.runs, candidate.runs),
    )


def _settings_changed(base: Side, candidate: Side) -> tuple[SettingChange, ...]:
    """The settings that differ. Those that both sides log come first."""
    keys = diff_settings((base, candidate), lambda side: side.settings, absence_counts=True)
    changed = [SettingChange(key, base.settings.get(key), candidate.settings.get(key)) for key in keys]
    return tuple(sorted(changed, key=lambda each: each.base is None or each.candidate is None))


def _decided(change: Change, worse: bool, gate: Threshold | None) -> Change:
    """Runs that never converge need infinitely many samples, which is beyond any tolerance."""
    failed = gate is not None and worse == (gate.fail_on == "worse")
    return replace(change, verdict="regressed" if worse else "improved", failed=failed, by_failed_runs=True)


def _change(metric: Metric, base_values: list[float], candidate_values: list[float], gate: Threshold | None) -> Change:
    base, candidate = summarise(base_values), summarise(candidate_values)

    def percent(difference: float) -> float:
        if not base.mean:
            return math.copysign(math.inf, difference) if difference else 0.0
        return round(100 * difference / abs(base.mean), 9)

    change, bounds = percent(candidate.mean - base.mean), difference_interval(base, candidate)
    interval = (percent(bounds[0]), percent(bounds[1])) if bounds else None
    gain = change if metric.better == "higher" else -change
    verdict: ChangeVerdict = "too-few-runs"
    if interval:
        verdict = "within-noise" if interval[0] <= 0 <= interval[1] else "improved" if gain > 0 else "regressed"
    beyond = gate is not None and (gain if gate.fail_on == "better" else -gain) > gate.tolerance
    return Change(
        metric=metric.name,
        unit=metric.unit,
        better=metric.better,
        base=base,
        candidate=candidate,
        change_percent=change,
        interval_percent=interval,
        verdict=verdict,
        runs_needed=None if interval else LEAST_RUNS,
        failed=beyond and verdict != "within-noise",
    )


def _dependence(side: Side) -> Iterator[Remark]:
    """The first sign that the repeats are not independent. A run that needed more samples is no such sign."""
    consequence = "So the runs are not independent, perhaps because of a warm cache, and the interval is too narrow."
    samples = next((values for metric, values in side.values.items() if metric.name == CONVERGENCE), None)
    usual_first = not samples or len(samples) < 2 or min(samples[1:]) <= samples[0] <= max(samples[1:])
    for metric, values in side.values.items() if side.ordered else ():
        if values is samples:
            continue
        name = metric_label(metric.name)
        if trend := drift(values):
            way = "rises" if trend > 0 else "falls"
            evidence = f"The rank correlation with the runs' order (Kendall's tau) is {trend:.2f}."
            yield Remark(f"The {name} drifts: it {way} from run to run. {consequence}", evidence)
            return
        if (usual_first or metric.better == "higher") and (offset := first_run_offset(values)):
            yield Remark(f"The first run's {name} is {offset:+.1%} from the mean of the others. {consequence}")
            return
