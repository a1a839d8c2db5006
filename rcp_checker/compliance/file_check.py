"""Hold a log's events against one rule file."""

import copy
from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct

from rcp_checker.base.structs import replace
from rcp_checker.compliance import remedies, wording
from rcp_checker.compliance.demands import time_limit
from rcp_checker.compliance.key_check import Complaint, FileState, KeyCheck, log_line
from rcp_checker.compliance.rule_file import KeyRule, RuleFile
from rcp_checker.compliance.snippet import LogLine
from rcp_checker.mllog.compliance import Breach, InitLimit
from rcp_checker.mllog.events import Event

MAX_KEPT_BYTES = 8 << 20

Handler = Callable[[Event], None]


class FileReport(Struct, frozen=True):
    """What one file has against a log, if that ends here."""

    complaints: list[Complaint]
    repeats: list[Breach]


class FileCheck:
    """Runs each rule as its event arrives, and keeps no events but the first of each key."""

    def __init__(self, file: RuleFile, lines: list[LogLine] | None = None) -> None:
        """`lines` are for a file whose opening code reads the whole log. That code may add to them."""
        self.file = file
        self.state = FileState(file)
        self._checks = {key: KeyCheck(rule, self.state) for key, rule in file.rules.items()}
        self._crash: Breach | None = None
        try:
            if file.begin:
                file.begin.run(self.state.values, loglines=lines)
        except Exception as error:
            self._crash = _crash_at_beginning(file, lines, error)

    def handlers(self) -> dict[str, Handler]:
        """For each key that the file needs, the function that takes its events."""
        return {key: check.add for key, check in self._checks.items()}

    def may_enqueue(self) -> list[KeyRule]:
        """The rules that can still bring in a file."""
        return [rule for rule in self.file.enqueuing if not (rule.first_only and rule.key in self.state.first)]

    def report(self, logged: Mapping[str, Event]) -> FileReport:
        """`logged` holds the first event of each key so far."""
        if self._crash:
            return FileReport([Complaint(self._crash, replaceable=False)], [])
        complaints = [each for check in self._checks.values() for each in check.complaints(logged)]
        complaints += (Complaint(each, replaceable=False) for each in (*self._no_alternative(), *self._at_end()))
        return FileReport(complaints, [each for check in self._checks.values() if (each := check.repeat())])

    def _no_alternative(self) -> Iterator[Breach]:
        rules = (rule for rule in self.file.rules.values() if rule.occurrence.alternatives)
        for keys in dict.fromkeys(tuple(sorted({rule.key, *rule.occurrence.alternatives})) for rule in rules):
            if not any(key in self.state.first for key in keys):
                problem = f"Neither {' nor '.join(keys)} is logged, and one of them must be"
                yield Breach(keys[0], None, problem, " or ".join(keys), due=False)

    def _at_end(self) -> Iterator[Breach]:
        values = self.state.values
        if code := self.file.end_code:
            values = copy.deepcopy(values)  # The log may go on.
            try:
                code.run(values)
            except Exception as error:
                problem = f"The closing code of {self.file.name} fails on this log ({wording.cause(error)})"
                yield Breach(None, None, problem, code.text, due=False, crashes=True)
                return
        for check in self.file.end_checks:
            if not wording.holds(check, values):
                yield Breach(None, None, wording.failed_end_check(check, values), check.text[:200], due=False)

    def init_limit(self) -> InitLimit | None:
        """The limit on the time of an event that is still to come, once all that it depends on is known."""
        for key, rule in self.file.rules.items():
            for check in rule.checks if rule.reads_line and key not in self.state.first else ():
                if (limit := time_limit(check.tree)) and self.state.has_all_for(check):
                    since = [self.state.first[each].line for each in self.file.needed_keys(limit.started)]
                    started, allowed = (each.run(self.state.values) for each in (limit.started, limit.allowed))
                    return InitLimit(key, min(since, default=None), check.text, started, allowed, remedies.SLOW_INIT)
        return None


class WholeLogCheck(FileCheck):
    """For a file whose opening code reads the whole log. It keeps the events, and runs the rules for each report."""

    def __init__(self, file: RuleFile) -> None:
        super().__init__(file, [])
        self._events: list[Event] = []
        self._bytes = 0

    def handlers(self) -> dict[str, Handler]:
        return dict.fromkeys(self.file.keys, self._keep)

    def _keep(self, event: Event) -> None:
        if self._bytes <= MAX_KEPT_BYTES:
            self._bytes += event.size
            self._events.append(event)

    def report(self, logged: Mapping[str, Event]) -> FileReport:
        if self._bytes > MAX_KEPT_BYTES:
            problem = f"{self.file.name} needs all evals at once, and they pass our limit of {MAX_KEPT_BYTES >> 20} MiB"
            return FileReport([Complaint(Breach(None, self._events[-1].line, problem, "size"), False)], [])
        lines = _Lines(map(log_line, self._events))
        check = FileCheck(self.file, lines)
        handlers = check.handlers()
        for line in lines:
            if handler := handlers.get(line.key or ""):
                value, metadata = line.value["value"], line.value["metadata"]
                handler(Event(line.key, max(line.lineno, 0), line.timestamp, value=value, metadata=metadata))
        report = check.report(logged)
        complaints = [each._replace(breach=self._as_logged(each.breach, lines)) for each in report.complaints]
        return FileReport(complaints, report.repeats)

    def _as_logged(self, breach: Breach, lines: list[LogLine]) -> Breach:
        """The opening code combines logged events under a key of its own. A user can only look for the logged ones."""
        sources = self.file.keys - self.file.rules.keys()
        if not (breach.key in self.file.made_up_keys and sources):
            return breach
        times = {each.timestamp for each in lines if each.key == breach.key and each.value["value"] is breach.value}
        parts = (each.line for each in reversed(self._events) if each.key in sources and each.time_ms in times)
        problem = breach.problem.replace(str(breach.key), f"combined {' and '.join(sorted(sources))}")
        return replace(breach, problem=problem, line=breach.line or next(parts, None))


class _Lines(list[LogLine]):
    """Remembers how far a loop over it has come, so that an exception in a rule's code can be given its line."""

    reached: LogLine | None = None

    def __iter__(self) -> Iterator[LogLine]:
        for self.reached in super().__iter__():
            yield self.reached


def _crash_at_beginning(file: RuleFile, lines: list[LogLine] | None, error: Exception) -> Breach:
    if isinstance(lines, _Lines) and (line := lines.reached):
        problem = f"{line.key} cannot be used by the opening code of {file.name} ({wording.cause(error)})"
        return Breach(line.key, line.lineno, problem, "opening code", line.value["value"], crashes=True)
    problem = f"The opening code of {file.name} fails ({wording.cause(error)})"
    return Breach(None, None, problem, "opening code", crashes=True)
