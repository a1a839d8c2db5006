"""One training run: all that later layers know of a log."""

import math
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from msgspec import Struct

from rcp_checker.base.findings import Finding
from rcp_checker.mllog.machine import Machine
from rcp_checker.mllog.source import LogSource

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import Compliance
    from rcp_checker.mllog.loss import LossCurve

State = Literal["starting", "running", "converged", "not-converged", "died", "empty", "no-events", "unreadable"]
Quirk = Literal["compressed", "name", "batch-size", "status", "trailing-text", "damage"]
"""Something in a log that this checker tolerates, and the official tools do not."""
Doubt = Literal["clock", "empty", "hole"]
"""A file is newer than its events say, is new and still empty, or has NUL bytes where text may yet appear."""


class Eval(NamedTuple):
    """The qualities at one position, in the order of the benchmark's targets. One that is not logged is None."""

    position: float
    qualities: tuple[float | None, ...]
    line: int
    minutes: float | None
    """The time since run_start."""


class Seed(NamedTuple):
    value: str
    source: str | None
    """The file and line of the code that logged it."""


class Lack(NamedTuple):
    """Why the benchmark or the batch size of a run is unknown."""

    why: Literal["absent", "invalid", "damaged"]
    finding: Finding


class Config(Struct, frozen=True):
    """What the run says it was launched with."""

    benchmark: str | None
    batch_size: float | None
    division: str | None
    machine: Machine
    settings: dict[str, Any]
    setting_lines: dict[str, int]
    seed_lines: dict[Seed, int]
    repeated_seeds: dict[Seed, int]
    cache_cleared: bool | None
    lacks: dict[str, Lack]
    """This has an entry, under the event's key, for a benchmark or a batch size that is None."""


class Moment(NamedTuple):
    """Where and when an event was logged."""

    line: int
    time_ms: float | None


class Timeline(Struct, frozen=True):
    start: Moment | None
    stop: Moment | None
    began_ms: float | None
    """When the run started, or else when its job was launched."""
    last_ms: float | None
    """When a run that has not stopped logged its last event."""
    resumed: bool
    """Whether the log shows that this attempt took up from a checkpoint."""
    position: float | None = None
    """How far it has trained by events other than evals. Only a log that is followed is read for them."""

    @property
    def start_ms(self) -> float | None:
        return self.start.time_ms if self.start else None

    @property
    def stop_ms(self) -> float | None:
        return self.stop.time_ms if self.stop else None

    @property
    def start_line(self) -> int | None:
        return self.start.line if self.start else None

    @property
    def stop_line(self) -> int | None:
        return self.stop.line if self.stop else None

    @property
    def minutes(self) -> float | None:
        """The time to train. It is unknown for a resumed run, whose log covers the last leg alone."""
        start, stop = self.start_ms, self.stop_ms
        return None if self.resumed or start is None or stop is None or stop < start else (stop - start) / 60_000


class Converged(Struct, frozen=True):
    value: float
    """How far the run trained before it converged."""
    final_eval: Eval | None
    state: State = "converged"
    """A reference run counts once it has met the target, so its log may end in any state."""


class Failed(Struct, frozen=True):
    state: State
    uncounted: Eval | None = None
    """Where the log met the target, if it ends without a run_stop."""


class Live(Struct, frozen=True):
    state: Literal["starting", "running"]


class Unknown(Struct, frozen=True):
    """The run's value cannot be read. There is no `fault` where the log has no events or no known benchmark."""

    state: State
    fault: Finding | None = None
    evals_are_sound: bool = False
    """Whether the fault lies only in what the run_stop claims."""


RunOutcome = Converged | Failed | Live | Unknown


class Anomalies(Struct, frozen=True):
    """The unusual things in a log, which audits report."""

    attempts: int
    stops_conflict: bool
    earlier_evals: tuple[Eval, ...]
    """The evals of the attempt before the last."""
    late_evals: tuple[Eval, ...]
    """The evals that follow the run_stop. No verdict counts them."""
    quirks: dict[Quirk, int | None]
    """Each quirk has the line on which it first shows."""


class RunIdentity(NamedTuple):
    """What tells one run from another, wherever its log stands and whatever else the file holds."""

    start_ms: float | None
    stop_ms: float | None
    seeds: tuple[str, ...]

    @property
    def times(self) -> tuple[float, float] | None:
        """These alone show a copy within one result, even if its seeds were changed. None if one is not logged."""
        return None if self.start_ms is None or self.stop_ms is None else (self.start_ms, self.stop_ms)

    @property
    def launch(self) -> tuple[float | None, tuple[str, ...]] | None:
        """This stays the same while a log grows. It is None if the log has neither a start time nor a seed."""
        return (self.start_ms, self.seeds) if self.start_ms or self.seeds else None


class Run(Struct, frozen=True):
    """The last attempt in one log. The properties are short forms of what is asked most."""

    file: str
    source: LogSource
    config: Config
    timeline: Timeline
    evals: tuple[Eval, ...]
    outcome: RunOutcome
    anomalies: Anomalies
    compliance: "Compliance | None" = None
    """How the whole file stands against the compliance rules. It is None if that was not checked."""
    doubt: Doubt | None = None
    """Why the outcome may not be the last word. No verdict rests on this, but the gate waits."""
    loss: "LossCurve | None" = None
    """Only a log that is followed has it. Ask `loss_of`, which reads any other when it is needed."""
    copies: tuple[str, ...] = ()
    """The paths of the other files that hold just this run. Its power logs may lie beside one of those."""

    @property
    def state(self) -> State:
        return self.outcome.state

    @property
    def converged(self) -> bool:
        """Whether it counts as converged or, where its value is unknown, says that it is."""
        return isinstance(self.outcome, Converged) or (isinstance(self.outcome, Unknown) and self.state == "converged")

    @property
    def live(self) -> bool:
        return isinstance(self.outcome, Live)

    @property
    def has_events(self) -> bool:
        return self.state not in ("empty", "no-events", "unreadable")

    @property
    def value(self) -> float:
        """How far it trained before it converged. That is infinite if it did not, and NaN if it cannot be read."""
        if isinstance(self.outcome, Converged):
            return self.outcome.value
        return math.nan if self.converged else math.inf

    @property
    def final_eval(self) -> Eval | None:
        return self.outcome.final_eval if isinstance(self.outcome, Converged) else None

    @property
    def fault(self) -> Finding | None:
        return self.outcome.fault if isinstance(self.outcome, Unknown) else None

    @property
    def minutes(self) -> float | None:
        return self.timeline.minutes

    @property
    def batch_size(self) -> float | None:
        return self.config.batch_size

    @property
    def settings(self) -> dict[str, Any]:
        return self.config.settings

    @property
    def machine(self) -> Machine:
        return self.config.machine

    @property
    def seeds(self) -> tuple[str, ...]:
        return tuple(sorted({seed.value for seed in self.config.seed_lines}))

    @property
    def identity(self) -> RunIdentity:
        return RunIdentity(self.timeline.start_ms, self.timeline.stop_ms, self.seeds)

    @property
    def start_order(self) -> tuple[float, str]:
        return self.timeline.began_ms or math.inf, self.file
