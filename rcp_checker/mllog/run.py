"""One training run, as the check sees it."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple


class Eval(NamedTuple):
    """The qualities at one position, in the order of the benchmark's targets. None where one is not logged."""

    position: float
    qualities: tuple[float | None, ...]
    offset: int


@dataclass(frozen=True)
class Run:
    """One log. `value` is how far it trained before it converged, and is infinite if it did not."""

    file: str
    converged: bool
    value: float = math.inf
    minutes: float | None = None
    trimmed: bool = False
    """Whether the olympic mean leaves this run's value out."""
    start_ms: float | None = None
    stop_ms: float | None = None
    seeds: tuple[str, ...] = ()
    evals: tuple[Eval, ...] = field(default=(), repr=False, compare=False)
    final_eval: Eval | None = field(default=None, repr=False, compare=False)
    """The eval at which the run converged."""
