"""Fold a file's events into its last attempt. Needs no benchmark: some logs name theirs after `run_stop`."""

from rcp_checker.base.files import unreadable
from rcp_checker.base.findings import InputError
from rcp_checker.mllog.events import READ_ERRORS, Event, holds_events, read_events
from rcp_checker.mllog.lines import on_last_line
from rcp_checker.mllog.log import BENCHMARK, EVAL_KEYS, IDENTITY_KEYS, Attempt, Log, status_of

LAUNCH_KEYS = ("init_start", BENCHMARK)
KEYS = "|".join((*EVAL_KEYS, *IDENTITY_KEYS, "init_start", "run_start", "run_stop", "seed", "cache_clear"))

MAX_KEPT_EVENTS = 150_000
MAX_KEPT_CHARACTERS = 32 << 20
RANK_SKEW_MS = 60_000


def read_log(path: str, name: str, extra_keys: str = "") -> Log:
    """Read one file. `extra_keys` is a regex of further keys to keep, such as hyperparameters."""
    log = Log(path, name)
    folder = _Folder(log)
    try:
        for event in read_events(path, f"{KEYS}|{extra_keys}" if extra_keys else KEYS):
            folder.add(event)
        folder.finish()
        log.has_events = log.has_events or holds_events(path)
    except READ_ERRORS as error:
        return Log(path, name, fault=unreadable(name, error).finding)
    except InputError as error:
        return Log(path, name, fault=error.finding)
    return log


class _Folder:
    """The state that only reading needs."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.previous: Attempt | None = None
        # Settings logged since the job last made progress. If a relaunch follows, they were its preamble.
        self.preamble = Attempt()
        self.evals: list[Event] = []
        self.seen: set[int] = set()
        # The last intact eval or run_stop, and whether a job has been launched since.
        self.last_progress: Event | None = None
        self.launched = False
        self.kept = self.characters = 0

    def add(self, event: Event) -> None:
        self.log.has_events |= event.key is not None
        self.launched |= event.key in LAUNCH_KEYS
        if event.key is None or event.key in EVAL_KEYS:
            self._eval(event)
        elif event.key == "run_stop":
            self._stop(event)
        elif event.key == "run_start":
            self._start(event)
        elif event.key == "init_start":
            self._init(event)
        elif event.key in IDENTITY_KEYS:
            if not event.damaged or event.key not in self.log.identity:
                self.log.identity[event.key] = event
        else:
            if _record_setting(self.log.attempt, event.key, event):
                self._keep(event)
            _record_setting(self.preamble, event.key, event)

    def finish(self) -> None:
        attempt = self.log.attempt
        stop = attempt.damaged_stop
        if stop and not stop.size and on_last_line(self.log.path, stop.offset):
            attempt.damaged_stop = None
        if attempt.stop is None:
            attempt.evals = self.evals
        self._discount_repeat()

    def _keep(self, event: Event) -> None:
        self.kept += 1
        self.characters += event.size
        if self.kept > MAX_KEPT_EVENTS or self.characters > MAX_KEPT_CHARACTERS:
            raise self.log.error(
                "too-large",
                f"One attempt logs more than the limit of {MAX_KEPT_EVENTS:,} different evals, seeds and damaged "
                f"events, or {MAX_KEPT_CHARACTERS >> 20} MiB of them.",
            )

    def _eval(self, event: Event) -> None:
        """A rank may repeat an eval long after another has logged it."""
        if not event.damaged:
            content = hash(repr((event.key, event.value, event.metadata)))
            if content in self.seen:
                return
            self.seen.add(content)
            self._progress(event)
        self._keep(event)
        self.evals.append(event)

    def _progress(self, event: Event | None) -> None:
        self.last_progress, self.launched = event, False
        if self.preamble.latest or self.preamble.seeds or self.preamble.cache_cleared is not None:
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
        self.log.attempt.start = event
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
        attempt = self.log.attempt
        began = attempt.start or attempt.stop
        if began and began.time_ms is not None and (event.time_ms or 0) > began.time_ms + RANK_SKEW_MS:
            self._relaunch()
        if self.log.attempt.launched_ms is None:
            self.log.attempt.launched_ms = event.time_ms

    def _relaunch(self) -> None:
        self._discount_repeat()
        self.previous, self.log.attempt, self.preamble = self.log.attempt, self.preamble, Attempt()
        self.log.attempts += 1
        self.evals, self.seen, self.last_progress, self.kept, self.characters = [], set(), None, 0, 0

    def _discount_repeat(self) -> None:
        """A whole attempt written again, as when the ranks' files are joined, is no relaunch."""
        if self.previous and _outline(self.previous) == _outline(self.log.attempt):
            self.log.attempts -= 1


def _record_setting(attempt: Attempt, key: str, event: Event) -> bool:
    """Returns whether the attempt has grown by it."""
    if key == "seed":
        seed = _seed_text(event.value)
        if seed is None or seed in attempt.seeds:
            return False
        attempt.seeds.add(seed)
        return True
    if key == "cache_clear":
        attempt.cache_cleared = attempt.cache_cleared or str(event.value).lower() != "false"
        return False
    is_new = key not in attempt.latest
    if not event.damaged and (attempt.start is None or key not in attempt.settings):
        attempt.settings[key] = event
    if attempt.stop is None or is_new:
        attempt.latest[key] = event
    return is_new


def _seed_text(value: object) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None else str(value)


def _outline(attempt: Attempt) -> tuple[object, ...]:
    return tuple(e and (e.time_ms, e.value, e.metadata) for e in (attempt.start, attempt.stop, *attempt.evals))
