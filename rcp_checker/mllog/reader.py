"""Collect the events of a file's last attempt. This needs no benchmark, as some logs name theirs after `run_stop`."""

import copy
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, NamedTuple

from rcp_checker.base.files import unreadable
from rcp_checker.base.findings import InputError
from rcp_checker.base.structs import replace
from rcp_checker.base.values import to_number, without_nested_text
from rcp_checker.mllog.attempts import is_another_ranks_file
from rcp_checker.mllog.events import DESCRIPTION, EVAL_KEYS, PROGRESS_KEYS, SEED, Event, setting_value
from rcp_checker.mllog.log import BENCHMARK, DECLARED_KEYS, Attempt, Log, status_of
from rcp_checker.mllog.run import Seed
from rcp_checker.mllog.scanner import Scanner
from rcp_checker.mllog.source import READ_ERRORS, LogSource

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import RuleSource

MAX_KEPT_EVENTS = 150_000
MAX_KEPT_CHARACTERS = 32 << 20
MOST_SETTINGS = 1000
RANK_SKEW_MS = 60_000
_TELL_NO_POSITION = frozenset(("block_start", "epoch_start", "weights_initialization", *EVAL_KEYS))
"""The start of a block or an epoch often gives where that will end. Evals are kept whole, with their positions."""


class LogRequest(NamedTuple):
    """A log to read, what to call it, and the compliance rules to hold it against."""

    source: LogSource
    name: str
    rules: "RuleSource | None" = None


def read_log(request: LogRequest, counters: Collection[str] = (), position_keys: Collection[str] = ()) -> Log:
    """Read one log, in one pass. `counters` are keys whose last event is wanted."""
    source, name, rules = request
    reader = Reader(Log(source, name), counters, position_keys)
    scanner = Scanner([reader], rules)
    try:
        for chunk in source.chunks():
            scanner.feed(chunk)
        scanner.finish()
        return reader.finish(scanner)
    except READ_ERRORS as error:
        return Log(source, name, fault=unreadable(name, error).finding)
    except InputError as error:
        return Log(source, name, fault=error.finding)


class Reader:
    """The sink that makes a Log of a file's events. It raises InputError if the log exceeds a limit."""

    def __init__(self, log: Log, counters: Collection[str] = (), position_keys: Collection[str] = ()) -> None:
        """To note positions under `position_keys`, and the loss, it must decode events that no verdict needs."""
        self.log = log
        self.counters, self.position_keys = counters, position_keys
        self.ignored_keys = (PROGRESS_KEYS & _TELL_NO_POSITION if position_keys else PROGRESS_KEYS).difference(counters)
        self.previous: Attempt | None = None
        # This was logged since the job last made progress. If a relaunch follows, it was its preamble.
        self.preamble = Attempt()
        self.last_description: Event | None = None
        self.evals: list[Event] = []
        self.seen: set[object] = set()
        # These are the last intact eval or run_stop, and whether a job has been launched since.
        self.last_progress: Event | None = None
        self.launched = False
        self.kept = self.characters = 0
        # Keys that appear only after run_start, and change, are measurements.
        self.late: set[str] = set()
        self.measured: set[str] = set(PROGRESS_KEYS)

    def add(self, event: Event) -> None:
        if event.damaged:
            self.log.damaged_line = self.log.damaged_line or event.line
        if event.trailing_text:
            self.log.trailing_text = self.log.trailing_text or event.line
        if self.position_keys and event.key not in _TELL_NO_POSITION:
            self._position(event)
        _HANDLERS.get(event.key, Reader._other)(self, event)

    def finish(self, scanner: Scanner) -> Log:
        """The Log, once the scanner has finished. No event may be added afterwards."""
        self._close_attempt()
        log, attempt, stray = self.log, self.log.attempt, scanner.stray_stop
        if stray and not attempt.damaged_stop and stray > (attempt.start.line if attempt.start else 0):
            attempt.damaged_stop = Event("run_stop", stray, damaged=True)
        log.blank, log.has_events, log.last_ms = scanner.blank, scanner.has_events, scanner.last_ms
        log.compliance = scanner.compliance()
        return log

    def copy(self) -> "Reader":
        """A reader in the same state, which can finish while this one reads on."""
        twin = copy.copy(self)
        twin.log = replace(self.log, attempt=self.log.attempt.copy(), declared=dict(self.log.declared))
        twin.preamble, twin.previous = self.preamble.copy(), self.previous.copy() if self.previous else None
        twin.evals, twin.seen = list(self.evals), set(self.seen)
        twin.late, twin.measured = set(self.late), set(self.measured)
        return twin

    def _keep(self, event: Event, count: int = 1) -> None:
        self.kept += count
        self.characters += event.size
        if self.kept > MAX_KEPT_EVENTS or self.characters > MAX_KEPT_CHARACTERS:
            raise self.log.error(
                "too-large",
                f"One attempt logs more than the limit of {MAX_KEPT_EVENTS:,} different evals, seeds and damaged "
                f"events, or {MAX_KEPT_CHARACTERS >> 20} MiB of them.",
            )

    def _position(self, event: Event) -> None:
        """Only the furthest position counts, since some jobs count an eval's own samples from 0 in the same events."""
        attempt = self.log.attempt
        if attempt.loss is None or attempt.stop:
            return
        attempt.loss.add(event)
        for key in self.position_keys:
            if (position := to_number(event.metadata.get(key))) and position > attempt.positions.get(key, 0):
                attempt.positions[key] = position

    def _eval(self, event: Event) -> None:
        """A rank may repeat an eval long after another has logged it."""
        if not event.damaged:
            # Where in the code an eval was logged tells ranks apart, and nothing more.
            metadata = {key: value for key, value in event.metadata.items() if key not in ("file", "lineno")}
            try:
                content: object = (event.key, event.value, *metadata.items())
                hash(content)
            except TypeError:
                content = repr(content)
            if content in self.seen:
                return
            self.seen.add(content)
            event = replace(event, metadata=metadata)
            self._progress(event)
        self._keep(event)
        self.evals.append(event)

    def _progress(self, event: Event | None) -> None:
        self.last_progress, self.launched = event, False
        if (
            self.preamble.settings
            or self.preamble.seeds
            or self.preamble.counters
            or self.preamble.cache_cleared is not None
        ):
            self.preamble = Attempt()

    def _stop(self, event: Event) -> None:
        attempt = self.log.attempt
        if event.damaged:
            attempt.damaged_stop = event
            return
        # As in the official tool, the last run_stop decides the status and which evals count.
        repeated = attempt.stop is not None and status_of(attempt.stop) == status_of(event)
        if repeated and self.last_progress is attempt.stop:
            return
        attempt.stops_conflict |= attempt.stop is not None and not repeated
        attempt.evals += self.evals[len(attempt.evals) :]
        attempt.stop = attempt.stop if repeated else event
        self._progress(attempt.stop)

    def _start(self, event: Event) -> None:
        attempt = self.log.attempt
        if attempt.start and self._is_another_ranks(event, attempt.start):
            return
        if attempt.start or attempt.stop:
            self._relaunch()
        self.log.attempt.start, self.log.has_start = event, True
        if self.position_keys:
            from rcp_checker.mllog.loss import LoggedLoss  # A plain check does not load it.

            self.log.attempt.loss = LoggedLoss()
        self._progress(None)

    def _is_another_ranks(self, start: Event, first: Event) -> bool:
        """Buffered output can put a slow rank's run_start after an eval, but then its time is earlier."""
        if start.time_ms is None or first.time_ms is None:
            return self.last_progress is None
        if abs(start.time_ms - first.time_ms) > RANK_SKEW_MS:
            return False
        return self.last_progress is None or (not self.launched and start.time_ms <= (self.last_progress.time_ms or 0))

    def _init(self, event: Event) -> None:
        """Buffered output can put a slow rank's init_start after run_start, but then its time is earlier."""
        self.launched = True
        attempt = self.log.attempt
        began = attempt.start or attempt.stop
        if began and began.time_ms is not None and (event.time_ms or 0) > began.time_ms + RANK_SKEW_MS:
            self._relaunch()
        if self.log.attempt.launched_ms is None:
            self.log.attempt.launched_ms = event.time_ms

    def _declaration(self, event: Event) -> None:
        self.launched |= event.key == BENCHMARK
        if not event.damaged or event.key not in self.log.declared:
            self.log.declared[str(event.key)] = event

    def _description(self, event: Event) -> None:
        """One that follows the run_start is of the next launch. A job that makes several runs may print only one."""
        if isinstance(event.value, dict):
            self.last_description = event
            if not (self.log.attempt.start and self.log.description):
                self.log.description = event

    def _seed(self, event: Event) -> None:
        if (value := event.value) is None:
            return
        source = event.metadata.get("file"), event.metadata.get("lineno")
        text = str(int(value) if isinstance(value, float) and value.is_integer() else without_nested_text(value))
        seed = Seed(text, None if None in source else "{}:{}".format(*source))
        if seed not in self.log.attempt.seeds:
            self._keep(event)
            self.log.attempt.seeds[seed] = event.line
        elif seed.source and not self.last_progress:
            self.log.attempt.repeated_seeds.setdefault(seed, event.line)
        self.preamble.seeds.setdefault(seed, event.line)

    def _cache_clear(self, event: Event) -> None:
        for attempt in (self.log.attempt, self.preamble):
            attempt.cache_cleared = attempt.cache_cleared or str(event.value).lower() != "false"

    def _other(self, event: Event) -> None:
        key, attempt = str(event.key), self.log.attempt
        if key in self.counters:
            self.preamble.counters[key] = event
            if attempt.stop is None or key not in attempt.counters:
                attempt.counters[key] = event
        if key in self.measured or (value := setting_value(key, event.value)) is None:
            return
        if key not in attempt.settings:
            if len(attempt.settings) + len(self.measured) >= MOST_SETTINGS:
                return
            self._keep(event, 0)
            if attempt.start:
                self.late.add(key)
        elif key in self.late and not self.launched and value != attempt.settings[key]:
            self.measured.add(key)
            del attempt.settings[key]
            self.preamble.settings.pop(key, None)
            return
        if attempt.start is None or key not in attempt.settings:
            attempt.settings[key], attempt.setting_lines[key] = value, event.line
        self.preamble.settings[key], self.preamble.setting_lines[key] = value, event.line

    def _relaunch(self) -> None:
        self._close_attempt()
        if any(not event.damaged for event in self.log.attempt.evals):
            self.log.earlier = self.log.attempt
        self.previous, self.log.attempt, self.preamble = self.log.attempt, self.preamble, Attempt()
        self.log.attempts += 1
        self.log.description = self.last_description
        self.late = set()
        self.evals, self.seen, self.last_progress, self.kept, self.characters = [], set(), None, 0, 0

    def _close_attempt(self) -> None:
        """Where the ranks' files are joined end to end, each looks like an attempt. The fullest stands for the run."""
        attempt, previous = self.log.attempt, self.previous
        if attempt.stop is None:
            attempt.evals = self.evals
        attempt.late_evals = self.evals[len(attempt.evals) :]
        if previous and is_another_ranks_file(attempt, previous):
            fullest = max(attempt, previous, key=lambda each: (each.stop is not None, len(each.evals)))
            fullest.seeds = attempt.seeds | previous.seeds
            self.log.attempt, self.log.attempts = fullest, self.log.attempts - 1
            self.log.earlier = None if self.log.earlier == previous else self.log.earlier


_HANDLERS: dict[str | None, Callable[[Reader, Event], None]] = {
    **dict.fromkeys((None, *EVAL_KEYS), Reader._eval),
    **dict.fromkeys(DECLARED_KEYS, Reader._declaration),
    "init_start": Reader._init,
    "run_start": Reader._start,
    "run_stop": Reader._stop,
    "cache_clear": Reader._cache_clear,
    SEED: Reader._seed,
    DESCRIPTION: Reader._description,
}
