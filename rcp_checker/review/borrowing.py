"""Hold each result whose hyperparameters changed during the review against the rules on borrowing."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rcp_checker.base.findings import Finding
from rcp_checker.base.structs import replace
from rcp_checker.base.values import canonical, grouped
from rcp_checker.base.words import contrasted, figure, listed
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.verdict import Basis, NoRcp, Tested
from rcp_checker.mllog.events import PRECISION_PREFIX
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.mllog.machine import MODEL, NODES, PER_NODE, PROCESSOR, is_placeholder
from rcp_checker.reference.curve import build_curve
from rcp_checker.review.changes import Key, KeyedResults
from rcp_checker.review.hidden_settings import changed_keys
from rcp_checker.review.matching import runs_only_in
from rcp_checker.review.stored_results import StoredResult
from rcp_checker.submission.package_files import submitter_of
from rcp_checker.submission.system import System

SOFTWARE = ("framework", "framework_name", "other_software_stack", "operating_system", "sw_notes")
SCALE = (NODES, PER_NODE)
NAMES = ("submitter", "system_name", "status")

Keyed = tuple[Key, StoredResult]
Unseen = Callable[[str, set[str | None]], Iterable[Keyed]]
"""Today's results of a benchmark, but for those of the given submitters."""


class Borrowings:
    """A donor counts as it stood in the earlier check, or else two who made the same change would excuse each other."""

    def __init__(self, old: KeyedResults, new: KeyedResults, todays: Unseen) -> None:
        self._old, self._new, self._todays = old, new, todays
        self._of_submitter = grouped(old.items(), lambda each: (_contest(each[1]), _submitter(each[1])))
        self._of_contest: dict[Hashable, list[Keyed]] = {}

    def findings(self, key: Key, result: Assessment) -> list[Finding]:
        now = self._new[key]
        own = self._of_submitter.get((_contest(now), _submitter(now)), [])
        before = dict(own).get(key) if key in self._old else self._renamed(now, own)
        if not (before and result.basis and now.division == "closed" and now.organisation):
            return []
        change = _Change(before, now, result, result.basis)
        if not change.keys:
            return []
        if change.basis.curve.benchmark.may_borrow:
            found = [*change.against_donors(self._donors(now)), *change.of_system([each for _, each in own])]
        else:
            found = [_breach("benchmark", f"{change.summary}, and the rules allow no borrowing in {now.benchmark}.")]
        return [each.concerning(each.subject, (run.file for run in now.runs)) for each in found]

    def _renamed(self, now: StoredResult, own: Sequence[Keyed]) -> StoredResult | None:
        """A system's name often tells its scale, so a result that changed that may come under another."""
        chip = _system(now).accelerator.chip
        gone = [each for key, each in own if key not in self._new and _system(each).accelerator.chip == chip]

        def likeness(each: StoredResult) -> tuple[int, bool, int]:
            size = _system(each).accelerators or 0
            return -len(runs_only_in(now, each)), size == _system(now).accelerators, size

        return max(gone, key=likeness, default=None)

    def _donors(self, now: StoredResult) -> list[Keyed]:
        """Where the earlier check has no settings of a submitter, as after --org, today's stand in for them."""
        if (contest := _contest(now)) not in self._of_contest:
            known = [(key, each) for key, each in self._old.items() if _contest(each) == contest and _settings(each)]
            todays = self._todays(str(now.benchmark), {_submitter(each) for _, each in known})
            self._of_contest[contest] = [*known, *((key, each) for key, each in todays if _contest(each) == contest)]
        return [
            (key, each) for key, each in self._of_contest[contest] if _submitter(each) not in (None, _submitter(now))
        ]


class _Match(NamedTuple):
    place: str
    donor: StoredResult
    differing: list[str]


class _Change:
    """What became of one result's hyperparameters."""

    def __init__(self, before: StoredResult, now: StoredResult, result: Assessment, basis: Basis) -> None:
        self.before, self.now, self.result, self.basis = before, now, result, basis
        self._rules = SettingRules.of(basis.curve, result.options.rules)
        self.keys = self._differing(before, now) + [BATCH_SIZE] * (before.batch_size not in (None, now.batch_size))

    @property
    def summary(self) -> str:
        return f"The hyperparameters changed ({_contrast(self.keys, _stated(self.before), _stated(self.now))})"

    def _differing(self, other: StoredResult, own: StoredResult) -> list[str]:
        """A value that the rules fix, or derive from the others, is nobody's choice."""
        theirs, ours = (self.basis.curve.benchmark.borrowed_in(_settings(each)) for each in (other, own))
        keys = [key for key in changed_keys(theirs, ours, other.seals, own.seals) if key in theirs and key in ours]
        required = self._rules.as_required(own.batch_size or 0, _settings(own)) if keys else set()
        return [key for key in keys if key not in required]

    def _matches(self, donors: Sequence[Keyed]) -> list[_Match]:
        """The closest comes first. A donor must have logged whatever changed."""
        group = self.basis.curve.benchmark.borrowed_in
        matches = [
            _Match(str(key.place), each, self._differing(each, self.now))
            for key, each in donors
            if group(_settings(each)) and _stated(each).keys() >= set(self.keys)
        ]
        return sorted(matches, key=lambda each: (len(each.differing), each.donor.batch_size != self.now.batch_size))

    def against_donors(self, donors: Sequence[Keyed]) -> Iterator[Finding]:
        matches = self._matches(donors)
        if matches and not matches[0].differing:
            yield Finding.of("borrowed", f"It took the hyperparameters of {matches[0].place}.")
            if self.keys != [BATCH_SIZE] and _has_borrowed(self.before):
                yield _breach("twice", "The earlier check found that it had borrowed already. A result may do so once.")
            return
        same_size = [each for each in matches if each.donor.batch_size == self.now.batch_size]
        tried = next((each for each in same_size if self._fell_short_of(each.donor)), None)
        closest = tried or next(iter(same_size), None)
        passes, test = self._test_against(closest) if closest else (None, "")
        if tried and passes:
            message = f"It converged worse with the hyperparameters of {tried.place}, and has changed them further."
            yield Finding.of("borrowed", f"{message} {test}")
        elif not tried or passes is None:
            yield _breach("donor", self._no_donor(closest or next(iter(matches), None), test))
        if passes is False:
            yield _breach("convergence", f"{test} Further changes may make it comparable to the donor, and no better.")

    def _fell_short_of(self, donor: StoredResult) -> bool:
        """Whether the earlier check shows the donor's own settings, and that they converged worse here."""
        before = self.before
        if before.batch_size != donor.batch_size or self._differing(donor, before):
            return False
        is_slower = (before.mean or 0) > (donor.mean or math.inf)
        return before.status == "invalid" or (is_slower and (_has_borrowed(before) or _is_beyond_luck(before, donor)))

    def _no_donor(self, closest: _Match | None, test: str) -> str:
        message = f"{self.summary}, and no other submitter that was checked had the new ones as a group."
        if closest is None:
            return f"{message} Name the whole round, with --org for one organisation."
        theirs = listed(f"{key} {contrasted(_settings(closest.donor)[key], None)[0]}" for key in closest.differing)
        return (
            f"{message} The closest is {closest.place}, with {theirs}. The rules allow the fewest further changes, and "
            f"only after the donor's settings converged worse at the donor's batch size. {test}"
        ).rstrip()

    def _test_against(self, match: _Match) -> tuple[bool | None, str]:
        """The RCP test with the donor's runs as the reference. One that did not converge counts as its slowest."""
        curve, verdict, runs = self.basis.curve, self.result.verdict, match.donor.runs
        values = _values(match.donor)
        if not isinstance(verdict, Tested | NoRcp) or len(values) < max(curve.benchmark.runs - curve.benchmark.trim, 2):
            return None, "There are too few runs for the RCP test with the donor as the reference."
        values += [max(values)] * (max(len(runs), curve.benchmark.runs) - len(values))
        record = replace(curve.points[0].record, runs=tuple(values))
        reference = build_curve(curve.benchmark, curve.ruleset, [record], curve.source, curve.method)
        limit = reference.limit_of(reference.points[0])
        passes = limit.passes(verdict.mean)
        return passes, (
            f"It {'passes' if passes else 'fails'} the RCP test with {match.place} as the reference: the mean is "
            f"{figure(verdict.mean)} {curve.benchmark.unit}, and the limit {figure(limit.min_mean)}."
        )

    def of_system(self, own: Sequence[StoredResult]) -> Iterator[Finding]:
        """`own` has the submitter's earlier results of the benchmark. To fill in a placeholder changes nothing."""
        old, new = _equipment(self.before), _equipment(self.now)
        fields = [key for key in old if key in new and canonical(old[key]) != canonical(new[key]) and key not in NAMES]
        if _system(self.before).accelerator == _system(self.now).accelerator:
            fields = [key for key in fields if key != MODEL]
        software = [key for key in fields if key in SOFTWARE or key.startswith(PRECISION_PREFIX)]
        scale = [key for key in fields if key in SCALE]
        hardware = [key for key in fields if key not in software + scale]
        was = _system(self.before)
        is_largest = all(
            (other.accelerators or 0) <= (was.accelerators or 0)
            for other in map(_system, own)
            if _make(other) == _make(was)
        )
        for subject, keys, rule in (
            ("software", software, "A result that borrows keeps its software."),
            ("system", hardware, "A result that borrows keeps its system."),
            ("scale", [] if is_largest else scale, "Only a system's largest result may change its scale."),
        ):
            if keys:
                what = _contrast(keys, old, new)
                yield _breach(subject, f"The {subject} changed with the hyperparameters: {what}. {rule}")


def _has_borrowed(result: StoredResult) -> bool:
    return any(each.code == "borrowed" for each in result.findings)


def _is_beyond_luck(slower: StoredResult, donor: StoredResult) -> bool:
    """Many results have the same settings without borrowing, and of any two of them one is the slower."""
    from rcp_checker.stats.change import difference_interval, summarise  # scipy.stats takes a second to import.

    sides = [summarise(values) for each in (donor, slower) if (values := _values(each))]
    return len(sides) == 2 and (difference_interval(*sides) or (0, 0))[0] > 0


def _values(result: StoredResult) -> list[float]:
    return [run.value for run in result.runs if run.converged and run.value is not None and math.isfinite(run.value)]


def _breach(subject: str, message: str) -> Finding:
    return Finding.of("borrowing-rule", message).concerning(subject)


def _contrast(keys: Iterable[str], old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
    return listed("{} from {} to {}".format(key, *contrasted(old[key], new[key])) for key in keys)


def _contest(result: StoredResult) -> Hashable:
    return result.ruleset, result.benchmark, result.division


def _make(system: System) -> Hashable:
    """What one system has at every scale."""
    return system.accelerator, canonical(system.text(PROCESSOR))


def _submitter(result: StoredResult) -> str | None:
    return submitter_of(result.organisation)


def _settings(result: StoredResult) -> dict[str, Any]:
    return result.settings or {}


def _stated(result: StoredResult) -> dict[str, Any]:
    return _settings(result) | {BATCH_SIZE: canonical(result.batch_size)}


def _system(result: StoredResult) -> System:
    return System(result.path, result.system_description or {})


def _equipment(result: StoredResult) -> dict[str, Any]:
    system = _system(result)
    precisions = {key: value for key, value in _settings(result).items() if key.startswith(PRECISION_PREFIX)}
    return {key: text for key in system.fields if (text := system.text(key)) and not is_placeholder(text)} | precisions
