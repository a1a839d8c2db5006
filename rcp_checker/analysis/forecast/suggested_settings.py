"""The settings that `plan` suggests as a starting point. They are those of others, held against the rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import most_common
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.reference.curve import Point
from rcp_checker.reference.peers import Peer
from rcp_checker.submission.settings import configuration


@json_keys("batch_size settings free_settings")
@dataclass(frozen=True)
class Usual:
    """The settings that others used at `batch_size`, corrected where the rules require another value of the user."""

    batch_size: float
    settings: dict[str, Any] = field(hash=False)
    free_settings: tuple[str, ...] = ()
    """The keys of the settings that the user may choose."""


def of_reference(rules: SettingRules, batch_size: float, point: Point) -> Usual:
    """An RCP file has its own names for some settings, so each counts as free unless the rules fix it."""
    settings = rules.corrected(batch_size, point.record.hyperparameters)
    required = rules.required(batch_size, settings)
    return Usual(point.batch_size, settings, tuple(key for key in settings if key not in required))


def of_peer(rules: SettingRules, batch_size: float, peer: Peer) -> Usual:
    settings = rules.corrected(batch_size, rules.benchmark.hyperparameters_in(peer.settings))
    return Usual(peer.batch_size, settings, tuple(sorted(rules.free(batch_size, settings))))


def of_peers(rules: SettingRules, batch_size: float, near: Sequence[Peer]) -> Usual | None:
    """The commonest whole configuration, as the commonest value of one key need not go with that of another."""
    nearest = [peer for peer in near if peer.batch_size == near[0].batch_size]
    keys = [configuration(rules.benchmark.hyperparameters_in(peer.settings)) for peer in nearest]
    return of_peer(rules, batch_size, nearest[keys.index(most_common(keys) or ())]) if near else None
