"""Settings that differ from the reference's and the peers' near a batch size. A plain check may import this."""

import collections
import functools
import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rcp_checker.base.values import as_logged, canonical, to_number
from rcp_checker.base.words import counted, figure, listed
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.evidence import Lead
from rcp_checker.reference.curve import Curve, Point, neighbours, times_apart
from rcp_checker.reference.peers import ALIKE, Peer, Peers

TOP_LEADS = 3
SAME = 1e-3
ROUNDED_SCALING = 0.02
CROWD = 10
"""Among this many peers, a value that one alone has is not usual."""
TUNED = 3
"""A setting with this many usual values is tuned, and any value between them is usual too."""

_LAYOUT = re.compile(
    r"accumulation|parallel|(?:micro|local|device|gpu|eval)_?batch|backend|(?:number_of|num)_(?:nodes|gpus|ranks)"
)
"""How a batch is spread over a system, which does not change what is computed."""
_OFTEN_SCALED = re.compile(r"steps|learning_rate|(?:^|_)lr(?:_|$)")


class _Observation(NamedTuple):
    batch_size: float
    value: Any
    is_reference: bool


class _Configuration(NamedTuple):
    batch_size: float
    settings: Mapping[str, Any]
    is_reference: bool = False


class _Others:
    """The reference's and the peers' settings around one batch size. The results of a round mostly ask the same."""

    def __init__(self, curve: Curve, batch_size: float, peers: Peers) -> None:
        around = {point.batch_size: point for point in neighbours(curve.points, batch_size) if point}
        self._near = [*map(_of_point, around.values()), *map(_of_peer, peers.near(curve.benchmark, batch_size))]
        self._everyone = [*map(_of_point, curve.points), *map(_of_peer, peers.of(curve.benchmark))]
        self._batch_size = batch_size
        self._leads: dict[tuple[str, str], Lead | None] = {}

    def lead(self, key: str, value: Any) -> Lead | None:
        if (asked := (key, repr(as_logged(value)))) not in self._leads:
            near, everyone = _observations(key, self._near), _observations(key, self._everyone)
            self._leads[asked] = _lead(key, value, self._batch_size, near, everyone)
        return self._leads[asked]


_others = functools.lru_cache(maxsize=64)(_Others)


def unusual_settings(
    settings: Mapping[str, Any], curve: Curve, batch_size: float, peers: Peers, checkout: str | None = None
) -> tuple[Lead, ...]:
    """Those on which all peers agree come first, and among equals the hyperparameters.

    A value that the rules require is never unusual. `checkout` holds the rule files, if not the installed package.
    """
    others = _others(curve, batch_size, peers)
    found = [lead for key, value in settings.items() if not _LAYOUT.search(key) and (lead := others.lead(key, value))]
    if found:
        required = SettingRules.of(curve, checkout).as_required(batch_size, settings)
        found = [lead for lead in found if lead.key not in required]
    is_hyperparameter = curve.benchmark.is_hyperparameter
    return tuple(sorted(found, key=lambda lead: (not lead.unanimous, not is_hyperparameter(lead.key))))


def leads_of(case: Case, peers: Peers) -> tuple[Lead, ...]:
    """A result's unusual settings."""
    if (basis := case.basis) is None:
        return ()
    return unusual_settings(case.settings, basis.curve, basis.batch_size, peers, case.options.rules)


def top_leads(case: Case, peers: Peers) -> tuple[Lead, ...]:
    """There are none where the logs count in another unit, as that explains the mean by itself."""
    return () if case.in_other_unit else leads_of(case, peers)[:TOP_LEADS]


def _of_peer(peer: Peer) -> _Configuration:
    return _Configuration(peer.batch_size, peer.settings)


def _of_point(point: Point) -> _Configuration:
    return _Configuration(point.batch_size, settings_of(point), is_reference=True)


def settings_of(point: Point) -> dict[str, Any]:
    """RCP files may give in samples what logs give in steps."""
    settings = point.record.hyperparameters
    in_steps = {
        key.removesuffix("samples") + "steps": math.ceil(number / point.batch_size)
        for key, value in settings.items()
        if key.endswith("_samples") and (number := to_number(value)) is not None
    }
    return in_steps | settings


def _observations(key: str, sources: Sequence[_Configuration]) -> list[_Observation]:
    return [
        _Observation(each.batch_size, each.settings[key], each.is_reference)
        for each in sources
        if each.settings.get(key) not in (None, "", [])
    ]


def _lead(
    key: str, value: Any, batch_size: float, near: list[_Observation], everyone: list[_Observation]
) -> Lead | None:
    powers = _powers(key, everyone)
    if powers != (0,):
        near = [each for each in near if times_apart(each.batch_size, batch_size) <= ALIKE] or near
    counts = collections.Counter(canonical(each.value) for each in near)
    usual = [each for each in near if each.is_reference or counts[canonical(each.value)] > 1 or len(near) < CROWD]
    usual = usual or near
    if not usual or any(_explains(each, value, batch_size, powers) for each in usual) or _between(value, usual):
        return None
    values = {canonical(each.value): each.value for each in sorted(usual, key=lambda w: -counts[canonical(w.value)])}
    of_peers = [canonical(each.value) for each in near if not each.is_reference]
    return Lead(key, value, tuple(values.values()), _source(near), len(of_peers) > 1 and len(set(of_peers)) == 1)


def _powers(key: str, everyone: Sequence[_Observation]) -> tuple[int, ...]:
    """The powers of the batch size between which a setting may move with it. (0,) if it stays as it is."""
    numbers = {(each.batch_size, number) for each in everyone if (number := to_number(each.value)) is not None}
    if len({size for size, _ in numbers}) < 2:
        return (-1, 1) if _OFTEN_SCALED.search(key) else (0,)
    pairs = itertools.combinations(sorted(numbers)[:: len(numbers) // 100 + 1], 2)
    trend = sum((high > low) - (high < low) for (small, low), (large, high) in pairs if large > small)
    return (0,) if not trend else (0, 1) if trend > 0 else (-1, 0)


def _explains(observation: _Observation, value: Any, batch_size: float, powers: tuple[int, ...]) -> bool:
    own, theirs = to_number(canonical(value)), to_number(canonical(observation.value))
    if own is None or theirs is None:
        return canonical(value) == canonical(observation.value)
    reach = [theirs * (batch_size / observation.batch_size) ** power for power in powers]
    slack = abs(own) * (SAME if min(reach) == max(reach) else ROUNDED_SCALING)
    return min(reach) - slack <= own <= max(reach) + slack


def _between(value: Any, usual: Sequence[_Observation]) -> bool:
    numbers = {number for each in usual if (number := to_number(each.value)) is not None}
    return len(numbers) >= TUNED and (own := to_number(value)) is not None and min(numbers) <= own <= max(numbers)


def _source(near: Sequence[_Observation]) -> str:
    peers = sum(not each.is_reference for each in near)
    who = ["the reference"] * (peers < len(near)) + [counted(peers, "peer")] * bool(peers)
    sizes = sorted({each.batch_size for each in near})
    return f"{' and '.join(who)} at batch size {listed(map(figure, sizes), 4)}"
