"""Hold a log's events against the chain of rule files that the log itself selects.

The official checker goes through the whole log once for each file. We see each event once, and a file may be selected
only after events that it needs have gone by. A file is read when it is selected, so until then all events wait in a
backlog. If that grows long, every file that could still be selected is started, and the backlog is dropped.
"""

from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.structs import replace
from rcp_checker.base.words import quoted
from rcp_checker.compliance.file_check import FileCheck, Handler, WholeLogCheck
from rcp_checker.compliance.rule_file import KeyRule
from rcp_checker.compliance.rules import Rules
from rcp_checker.mllog.compliance import Breach, InitLimit
from rcp_checker.mllog.events import Event

MAX_BACKLOG_BYTES = 1 << 20


class Evaluator:
    """Takes events in the order of the log. It can be asked for the breaches at any time, and be fed on."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._started: dict[str, FileCheck] = {}
        self._handlers: dict[str | None, list[Handler]] = {}
        self._backlog: list[Event] = []
        self._backlog_bytes = 0
        self._selecting_keys: set[str] = set()
        self._candidates: set[str] = set()
        """The names of the files that later events may select."""
        self.chain: list[FileCheck] = []
        """The files selected so far, in the order in which the official checker would take them."""
        self.keys: frozenset[str] | None = None
        """The keys whose events it needs from now on. While that is not known, it needs all events."""
        self._follow()

    def add(self, event: Event) -> None:
        for handler in self._handlers.get(event.key, ()):
            handler(event)
        if self.keys is None:
            self._backlog.append(event)
            self._backlog_bytes += event.size
            if self._backlog_bytes > MAX_BACKLOG_BYTES:
                self._follow(start_all=True)
        if event.key in self._selecting_keys:
            self._follow()

    def _follow(self, start_all: bool = False) -> None:
        """Start the files that have been selected, and forget those that no longer can be."""
        self.chain = [self._start(self._rules.name_of("common"))]
        for check in self.chain:
            choices = self._rules.choices(*check.file.enqueuing)
            selected = (self._start(name) for name in check.state.enqueued if name in choices)
            self.chain += [each for each in selected if each not in self.chain]
        selecting = [rule for check in self.chain for rule in check.may_enqueue()]
        self._selecting_keys = {rule.key for rule in selecting}
        self._candidates = self._reachable(selecting, start_all)
        self._keep_only(self._candidates.union(check.file.name for check in self.chain))
        if self._candidates.issubset(self._started):
            self.keys, self._backlog = frozenset(filter(None, self._handlers)), []

    def _reachable(self, rules: list[KeyRule], start_all: bool) -> set[str]:
        """The files that these rules can bring in, also by way of files that have been started.

        A rule that runs for each event of its key never settles, so its files are not waited for.
        """
        found: set[str] = set()
        while rules:
            rule = rules.pop()
            for name in self._rules.choices(rule) - found:
                found.add(name)
                if start_all or not rule.first_only or name in self._started:
                    rules += self._start(name).file.enqueuing
        return found

    def _keep_only(self, names: set[str]) -> None:
        if not names.issuperset(self._started):
            self._started = {name: check for name, check in self._started.items() if name in names}
            self._handlers = {}
            for check in self._started.values():
                self._register(check.handlers())

    def _start(self, name: str) -> FileCheck:
        if name not in self._started:
            file = self._rules.file(name)
            self._started[name] = WholeLogCheck(file) if file.reads_whole_log else FileCheck(file)
            handlers = self._started[name].handlers()
            for event in self._backlog:
                if handler := handlers.get(event.key or ""):
                    handler(event)
            self._register(handlers)
        return self._started[name]

    def _register(self, handlers: dict[str, Handler]) -> None:
        for key, handler in handlers.items():
            self._handlers.setdefault(key, []).append(handler)

    def verdict(self) -> tuple[tuple[Breach, ...], tuple[Breach, ...]]:
        """The breaches if the log ends here, in the order of the log, and the repeats that are only warned of."""
        if self.keys is None:  # The log has not named its division or benchmark, so any file may yet have its say.
            self._follow(start_all=True)
        logged = {key: event for check in self.chain for key, event in check.state.first.items()}
        unsettled = {key for check in self._started.values() if check not in self.chain for key in check.file.keys}
        breaches, repeats = list(self._wrong_selections()), []
        for place, check in enumerate(self.chain):
            replaced = {key for later in self.chain[place + 1 :] for key in later.file.rules}
            report = check.report(logged)
            repeats += [each for each in report.repeats if each.key not in replaced]
            for breach, replaceable in report.complaints:
                if not replaceable or breach.key not in replaced:
                    may_lapse = replaceable and breach.key in unsettled and breach.line is not None
                    breaches.append(replace(breach, due=False) if may_lapse else breach)
        return _one_for_each_cause(breaches), tuple(repeats)

    def _wrong_selections(self) -> Iterator[Breach]:
        for place, check in enumerate(self.chain):
            for name, event in check.state.enqueued.items():
                if name not in self._rules.choices(*check.file.enqueuing):
                    problem = f"{event.key} is {quoted(event.value)}, and there is no rule file for that"
                elif self._started[name] in self.chain[: place + 1]:
                    problem = f"{event.key} is {quoted(event.value)}, which sends the rule files round in a circle"
                else:
                    continue
                yield Breach(event.key, event.line, problem, "rule file", event.value, crashes=True)

    def fault(self) -> Finding | None:
        """Why there is no answer: the log has selected a file that cannot be used."""
        return next((check.file.fault for check in self.chain if check.file.fault), None)

    def init_limit(self) -> InitLimit | None:
        root = self.chain[0]
        return None if "run_start" in root.state.first else root.init_limit()


def _one_for_each_cause(breaches: list[Breach]) -> tuple[Breach, ...]:
    """One wrong event often fails several rules of its key. The first failed check says what is wrong with it."""
    by_event: dict[tuple[object, ...], Breach] = {}
    for breach in sorted(breaches, key=lambda each: (each.line is None, each.line or 0, not each.due, each.crashes)):
        cause = (breach.key, breach.line) if breach.line else (breach.key, breach.problem)
        first = by_event.setdefault(cause, breach)
        if breach.crashes:
            by_event[cause] = replace(first, crashes=True)
    return tuple(by_event.values())
