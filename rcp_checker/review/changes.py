"""What changed in a round between two checks."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from msgspec import UNSET

from rcp_checker.analysis.ranking import Contender, Rank, ranks
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import grouped
from rcp_checker.judging.score import published_minutes
from rcp_checker.judging.verdict import labelled, lets_through
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.review.hidden_settings import changed_keys
from rcp_checker.review.matching import findings_only_in, runs_only_in
from rcp_checker.review.places import Place
from rcp_checker.review.scores import score_against
from rcp_checker.review.stored_results import StoredResult
from rcp_checker.submission.system import System, differing_fields

ChangeKind = Literal["added", "removed", "runs", "status", "score", "energy", "settings", "system", "findings"]


class Key(NamedTuple):
    """A result is known by its place and, where a check covers several rounds, by its ruleset."""

    place: Place
    ruleset: str | None = None


KeyedResults = Mapping[Key, StoredResult]


@json_keys("status score_minutes")
@dataclass(frozen=True)
class Presence:
    status: str
    score_minutes: float | None


@json_keys("score_minutes filed_factor filed_score_minutes official_score_minutes rank")
@dataclass(frozen=True)
class Standing:
    score_minutes: float | None
    filed_factor: float | None
    filed_score_minutes: float | None
    official_score_minutes: float | None
    rank: Rank | None


@json_keys("path kind before after")
@dataclass(frozen=True)
class ResultChange:
    """docs/reference/json.md says what `before` and `after` hold for each kind."""

    path: str
    kind: ChangeKind
    before: Any = field(hash=False)
    after: Any = field(hash=False)


def changes_between(old: KeyedResults, new: KeyedResults) -> list[ResultChange]:
    """The changes in the order of the results' places."""
    old, new = _scored(old, new), _scored(new, old)
    old_ranks, new_ranks = _ranks(old, new), _ranks(new, old)
    changes = []
    for key in sorted({*old, *new}, key=lambda key: (key.place, key.ruleset or "")):
        before, after = old.get(key), new.get(key)
        if before and after:
            found = list(_differences(before, after, old_ranks.get(str(key)), new_ranks.get(str(key))))
        else:
            found = [("removed" if before else "added", _presence(before), _presence(after))]
        changes += [ResultChange(str(key.place), *each) for each in found]
    return changes


def _scored(side: KeyedResults, other: KeyedResults) -> KeyedResults:
    return {key: score_against(result, other.get(key)) for key, result in side.items()}


def _presence(result: StoredResult | None) -> Presence | None:
    return Presence(_status(result), result.score_minutes) if result else None


def _status(result: StoredResult) -> str:
    return labelled(result.status, result.bypassed)


def _differences(
    old: StoredResult, new: StoredResult, old_rank: Rank | None, new_rank: Rank | None
) -> Iterator[tuple[ChangeKind, Any, Any]]:
    """What one side's release did not store is never a difference."""
    gone, come = runs_only_in(old, new), runs_only_in(new, old)
    if gone or come:
        yield "runs", gone, come
    if _status(old) != _status(new):
        yield "status", _status(old), _status(new)
    if _score_moved(old, new):
        yield "score", _scores(old, old_rank), _scores(new, new_rank)
    if old.complied and new.complied and _differ(old.energy_joules, new.energy_joules):
        yield "energy", old.energy_joules, new.energy_joules
    settings = _settings(old, old), _settings(new, old)
    if keys := changed_keys(*settings, old.seals, new.seals):
        yield "settings", *_only(keys, *settings)
    if old.system_description is not UNSET and new.system_description is not UNSET:
        descriptions = old.system_description or {}, new.system_description or {}
        if fields := differing_fields(*descriptions):
            yield "system", *_only(fields, *descriptions)
    gone, come = _codes_only_in(old, new), _codes_only_in(new, old)
    if gone or come:
        yield "findings", gone, come


def _score_moved(old: StoredResult, new: StoredResult) -> bool:
    """An earlier release did not know the verify script's own factor, so there the parts of the score are compared."""
    if old.filed_factor is not UNSET and _differ(old.filed_factor, new.filed_factor):
        return True
    if old.official_score_minutes and new.official_score_minutes:
        if _differ(old.official_score_minutes, new.official_score_minutes):
            return True
        if not old.has_digests:
            return _differ(old.scaling_factor, new.scaling_factor)
    return _differ(old.score_minutes, new.score_minutes)


def _differ(old: object, new: object) -> bool:
    return not math.isclose(old, new) if isinstance(old, float) and isinstance(new, float) else old != new


def _scores(result: StoredResult, rank: Rank | None) -> Standing:
    return Standing(result.score_minutes, result.filed, result.filed_score_minutes, result.official_score_minutes, rank)


def _settings(result: StoredResult, old: StoredResult) -> dict[str, Any]:
    """Every release stored the batch size, and the first stored no other setting."""
    size = result.batch_size
    batch_size = {BATCH_SIZE: int(size) if size and size.is_integer() else size}
    return batch_size if old.settings is UNSET or result.settings is UNSET else batch_size | result.settings


def _only(keys: Sequence[str], old: Mapping[str, Any], new: Mapping[str, Any]) -> tuple[Any, Any]:
    return {key: old.get(key) for key in keys}, {key: new.get(key) for key in keys}


def _codes_only_in(result: StoredResult, other: StoredResult) -> list[str]:
    return list(dict.fromkeys(each.code for each in findings_only_in(result, other)))


def _ranks(side: KeyedResults, other: KeyedResults) -> dict[str, Rank]:
    """An earlier release stored no system description, so there the other side tells which systems are alike."""

    def contender(key: Key, result: StoredResult) -> Contender:
        described = other[key] if result.system_description is UNSET and key in other else result
        system = System(result.path, described.system_description or {})
        minutes = result.minutes if lets_through(result.status, result.bypassed) else None
        score = published_minutes(minutes, result.scaling_factor, result.filed, result.ruleset)
        return Contender(str(key), result.benchmark, result.division, system, score)

    rounds = grouped(side, lambda key: key.ruleset).values()
    return {name: rank for keys in rounds for name, rank in ranks(contender(key, side[key]) for key in keys).items()}
