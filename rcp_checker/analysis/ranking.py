"""Where a score stands among those of like systems."""

import bisect
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rcp_checker.base.outcome import json_keys
from rcp_checker.base.values import grouped
from rcp_checker.submission.system import System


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


def ranks(entries: Iterable[Contender]) -> dict[str, Rank]:
    """The rank of each result of one round among like systems, by its path.

    Like systems have the same benchmark, division, number of accelerators and model of accelerator. A result for
    which one of these is unknown, or that has no score, gets no rank and takes no place from the others.
    """
    scored = [(entry, entry.score) for entry in entries if entry.score is not None and math.isfinite(entry.score)]
    found: dict[str, Rank] = {}
    for kind, alike in grouped(scored, lambda each: _kind(each[0])).items():
        if all(kind):
            scores = sorted(score for _, score in alike)
            found |= {entry.path: Rank(bisect.bisect_left(scores, score) + 1, len(alike)) for entry, score in alike}
    return found


def _kind(entry: Contender) -> tuple[str | None, str, int | None, str]:
    """Submitters type the model's name, so its case and punctuation make no difference."""
    model = "".join(filter(str.isalnum, (entry.system.accelerator_model or "").casefold()))
    return entry.benchmark, (entry.division or "").casefold(), entry.system.accelerators, model
