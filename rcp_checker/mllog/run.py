"""One training run: all that later layers know of a log."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from rcp_checker.base.findings import Finding

State = Literal["starting", "running", "converged", "not-converged", "died", "empty", "no-events", "unreadable"]
Quirk = Literal["compressed", "name", "batch-size", "status", "trailing-text", "damage", "repeated-seed"]
"""What a log may have that we read past, and the official tools do not."""


class Eval(NamedTuple):
    """The qualities at one position, in the order of the benchmark's targets. None where one is not logged."""

    position: float
    qualities: tuple[float | None, ...]
    line: int
    minutes: float | None
    """Since run_start."""


class Seed(NamedTuple):
    value: str
    source: str | None
    """The file and line of the code that logged it."""


@dataclass(frozen=True)
class Run:
    """One log's last attempt. `value` is how far it trained before it converged, and is infinite if it did not."""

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
    state: State = field(default="died", repr=False, compare=False)
    benchmark: str | None = field(default=None, repr=False, compare=False)
    batch_size: float | None = field(default=None, repr=False, compare=False)
    division: str | None = field(default=None, repr=False, compare=False)
    settings: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    setting_lines: dict[str, int] = field(default_factory=dict, repr=False, compare=False)
    seed_lines: dict[Seed, int] = field(default_factory=dict, repr=False, compare=False)
    cache_cleared: bool | None = field(default=None, repr=False, compare=False)
    began_ms: float | None = field(default=None, repr=False, compare=False)
    """When the run started, or else when its job was launched."""
    last_ms: float | None = field(default=None, repr=False, compare=False)
    """When a run that has not stopped logged its last event."""
    start_line: int | None = field(default=None, repr=False, compare=False)
    stop_line: int | None = field(default=None, repr=False, compare=False)
    attempts: int = field(default=1, repr=False, compare=False)
    dead_launch: bool = field(default=False, repr=False, compare=False)
    stops_conflict: bool = field(default=False, repr=False, compare=False)
    resumed: bool = field(default=False, repr=False, compare=False)
    """Whether the attempt began at a checkpoint. The run's time is then unknown."""
    uncounted: Eval | None = field(default=None, repr=False, compare=False)
    """Where the log met the target, if it ends without a run_stop."""
    earlier_evals: tuple[Eval, ...] = field(default=(), repr=False, compare=False)
    """Those of the attempt before."""
    late_evals: tuple[Eval, ...] = field(default=(), repr=False, compare=False)
    """Those after the run_stop, which no verdict counts."""
    quirks: dict[Quirk, int | None] = field(default_factory=dict, repr=False, compare=False)
    """Each with its first line."""
    fault: Finding | None = field(default=None, repr=False, compare=False)
    """Why the run's value is unknown."""
    lacks: dict[str, Finding] = field(default_factory=dict, repr=False, compare=False)
    """Why the benchmark or the batch size is unknown, by its key."""

    @property
    def live(self) -> bool:
        return self.state in ("starting", "running")

    @property
    def start_order(self) -> tuple[float, str]:
        return self.began_ms or math.inf, self.file

    @property
    def has_events(self) -> bool:
        return self.state not in ("empty", "no-events", "unreadable")
