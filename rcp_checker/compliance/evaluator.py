"""Hold a log's events against the chain of rule files that the log itself selects.

The official checker goes through the whole log once for each file. We see each event once, and a file may be selected
only after events that it needs have gone by. Those wait in a backlog. If that grows long, every file that could still
be selected is started, and the backlog is dropped.
"""

from collections.abc import Iterator
from dataclasses import replace

from rcp_checker.base.words import quoted
from rcp_checker.compliance.file_check import FileCheck, Handler, WholeLogCheck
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
        self._backlog_keys: frozenset[str] = frozenset()
        self._candidates: frozenset[str] = frozenset()
        """The names of the files that later events may select."""
        self.chain: list[FileCheck] = []
        """The files selected so far, in the order in which the official checker would take them."""
        self._follow()

    def add(self, event: Event) -> None:
        for handler in self._handlers.get(event.key, ()):
            handler(event)
        if event.key in self._backlog_keys:
            self._backlog.append(event)
            self._backlog_bytes += event.size
            if self._backlog_bytes > MAX_BACKLOG_BYTES:
                for name in self._candidates:
                    self._start(name)
                self._follow()
        if event.key in self._rules.enqueuing_keys and self._candidates:
            self._follow()

    def _follow(self) -> None:
        """Start the files that have been selected, and forget those that no longer can be."""
        rules = self._rules
        self.chain = [self._start(rules.root.name)]
        for check in self.chain:
            selected = (self._start(name) for name in check.state.enqueued if name in rules.files)
            self.chain += [each for each in selected if each not in self.chain]
        self._candidates = rules.reachable(tuple(rule for check in self.chain for rule in check.may_enqueue()))
        needed = self._candidates.union(check.file.name for check in self.chain)
        if not needed.issuperset(self._started):
            self._started = {name: check for name, check in self._started.items() if name in needed}
            self._handlers = {}
            for check in self._started.values():
                self._register(check.handlers())
        self._backlog_keys = rules.keys_of(self._candidates.difference(self._started))
        self._backlog = [event for event in self._backlog if event.key in self._backlog_keys]

    def _start(self, name: str) -> FileCheck:
        if name not in self._started:
            file = self._rules.files[name]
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
        logged = {key: event for check in self.chain for key, event in check.state.first.items()}
        unsettled = self._rules.keys_of(self._candidates.difference(check.file.name for check in self.chain))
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
                if name not in self._rules.files:
                    problem = f"{event.key} is {quoted(event.value)}, and there is no rule file for that"
                elif self._started[name] in self.chain[: place + 1]:
                    problem = f"{event.key} is {quoted(event.value)}, which sends the rule files round in a circle"
                else:
                    continue
                yield Breach(event.key, event.line, problem, "rule file", event.value, crashes=True)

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
