"""Where a score stands among those of like systems."""

import bisect
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import grouped
from rcp_checker.submission.system import Accelerator, System


class Contender(NamedTuple):
    """What it takes to rank one result. Any figure that is unknown is None."""

    path: str
    benchmark: str | None
    division: str | None
    system: System
    score: float | None
    """In minutes, so a lower one is better. It is None for a result that would not be published."""


@json_keys("place of")
@dataclass(frozen=True)
class Rank:
    place: int
    """The best score has place 1, and equal scores share a place."""
    of: int
    """How many like systems have a score, this one included."""

    def __str__(self) -> str:
        return f"{self.place} of {self.of}"


def like_systems(entries: Iterable[Contender]) -> Iterator[list[Contender]]:
    """The results of one round that have the same benchmark, division, number of accelerators and model of accelerator.

    A result for which one of these is unknown, or that has no score, is in no group. A model's name may leave out its
    memory, as long as the others with that chip agree on it.
    """
    scored = [(each, each.system.accelerator) for each in entries if math.isfinite(each.score or math.inf)]
    for kind, own in grouped(scored, lambda pair: _kind(*pair)).items():
        sizes = grouped(own, lambda pair: pair[1].gigabytes)
        if all(kind):
            groups = sizes.values() if len(sizes.keys() - {None}) > 1 else [own]
            yield from ([entry for entry, _ in group] for group in groups)


def ranks(entries: Iterable[Contender]) -> dict[str, Rank]:
    """The rank of each result of one round among like systems, by its path."""
    found: dict[str, Rank] = {}
    for alike in like_systems(entries):
        scores = sorted(each.score or 0 for each in alike)
        found |= {each.path: Rank(bisect.bisect_left(scores, each.score or 0) + 1, len(alike)) for each in alike}
    return found


def _kind(entry: Contender, accelerator: Accelerator) -> tuple[str | None, str, int | None, str]:
    return entry.benchmark, (entry.division or "").casefold(), entry.system.accelerators, accelerator.chip
