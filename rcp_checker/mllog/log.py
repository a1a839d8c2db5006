"""What one file says about its last attempt, before its benchmark is known."""

import copy
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field, structs

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.structs import replace
from rcp_checker.base.values import without_nested_text
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.machine import CONFIG_FILE, PLATFORM
from rcp_checker.mllog.run import RunIdentity, Seed
from rcp_checker.mllog.source import LogSource

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import Compliance
    from rcp_checker.mllog.loss import LoggedLoss

BENCHMARK, DIVISION, BATCH_SIZE = "submission_benchmark", "submission_division", "global_batch_size"
DECLARED_KEYS = (BENCHMARK, DIVISION, BATCH_SIZE, PLATFORM, CONFIG_FILE)


class Attempt(Struct):
    """One launch of the job. An event that several ranks logged is kept once."""

    start: Event | None = None
    stop: Event | None = None
    evals: list[Event] = []
    """These are the evals up to `stop`, and the damaged events that may be evals."""
    late_evals: list[Event] = []
    """These are the evals that were logged after `stop`."""
    seeds: dict[Seed, int] = {}
    """Each seed maps to its line in the log."""
    cache_cleared: bool | None = None
    settings: dict[str, Any] = {}
    """Each setting has the value that it had at `start` or, failing that, the first value logged afterwards."""
    setting_lines: dict[str, int] = {}
    counters: dict[str, Event] = {}
    """Each key that the caller asked for has its last event before `stop` or, failing that, its first one after."""
    positions: dict[str, float] = {}
    """Each key of the metadata that the caller asked for has the furthest position logged since `start`."""
    loss: "LoggedLoss | None" = None
    """It is read from `start` to `stop`, and only by a reader that notes positions."""
    damaged_stop: Event | None = None
    stops_conflict: bool = False
    launched_ms: float | None = None
    repeated_seeds: dict[Seed, int] = {}
    """Each seed that is logged again from the same source maps to the line where it is."""

    def copy(self) -> "Attempt":
        own = {name: copy.copy(value) for name, value in structs.asdict(self).items() if type(value) in (list, dict)}
        return replace(self, **own, loss=copy.copy(self.loss))


class Log(Struct):
    """What one file says. If it has a `fault`, the file could not be read."""

    source: LogSource
    name: str
    attempt: Attempt = field(default_factory=Attempt)
    attempts: int = 1
    declared: dict[str, Event] = {}
    description: Event | None = None
    """The last `:::SYSJSON` line before the attempt's run_start or, failing that, the first after it."""
    has_events: bool = False
    has_start: bool = False
    """Whether any of its attempts logged a run_start."""
    blank: bool = True
    last_ms: float | None = None
    """The time of the last event of any kind."""
    earlier: Attempt | None = None
    """The last attempt before this one that logged an eval."""
    trailing_text: int | None = None
    """The first line on which text follows an event."""
    damaged_line: int | None = None
    """The first line with a damaged event."""
    has_hole: bool = False
    """Whether it holds a stretch of NUL bytes. Only a log that is followed is searched for them."""
    copies: tuple[str, ...] = ()
    """The paths of the other files that hold just this run."""
    fault: Finding | None = None
    compliance: "Compliance | None" = None

    @property
    def started_ms(self) -> float | None:
        """When the run began, or else when its job was launched."""
        start = self.attempt.start
        return start.time_ms if start and start.time_ms is not None else self.attempt.launched_ms

    @property
    def identity(self) -> RunIdentity:
        start, stop = (event.time_ms if event else None for event in (self.attempt.start, self.attempt.stop))
        return RunIdentity(start, stop, tuple(sorted({seed.value for seed in self.attempt.seeds})))

    @property
    def began_training(self) -> bool:
        """Whether any attempt in the file got as far as its run_start, an eval or a successful run_stop."""
        evaluated = any(event.key for event in (*self.attempt.evals, *self.attempt.late_evals))
        return self.has_start or evaluated or self.earlier is not None or succeeded(self.attempt)

    def error(self, code: str, message: str, event: Event | None = None) -> InputError:
        return InputError(code, message, self.name, event.line if event else None)

    def text(self, key: str) -> str | None:
        """The value of a key in DECLARED_KEYS, as text."""
        event = self.declared.get(key)
        return None if event is None or event.value is None else str(without_nested_text(event.value)).strip()


def status_of(stop: Event) -> str:
    return str(stop.metadata.get("status")).strip().lower()


def succeeded(attempt: Attempt) -> bool:
    return attempt.stop is not None and status_of(attempt.stop) == "success"
