"""Hold the events of one key against one file's rule for it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rcp_checker.base.words import counted
from rcp_checker.compliance import remedies, wording
from rcp_checker.compliance.demands import time_limit
from rcp_checker.compliance.rule_file import KeyRule, RuleFile
from rcp_checker.compliance.snippet import LogLine, Snippet
from rcp_checker.mllog.compliance import MISSING, Breach
from rcp_checker.mllog.events import EVAL_KEYS, Event

MAX_ENQUEUED = 100
"""No ruleset has so many files, so a log that names more has already named one that does not exist."""
_TRAINING_BEGINS = ("block_start", "epoch_start", *EVAL_KEYS)
_LAUNCH_MARKS = ("init_start", "init_stop", "run_start")
_OFTEN_LAST = ("train_samples", "cache_clear")
"""Many jobs count their samples as they go, and some launch scripts append their own events after the job's."""


class Complaint(NamedTuple):
    """A breach of one file's rules."""

    breach: Breach
    replaceable: bool
    """Whether it lapses if a later file has its own rule for the key."""


class FileState:
    """What the rules of one file share while they go through a log."""

    def __init__(self, file: RuleFile) -> None:
        self.file = file
        self.values: dict[str, Any] = {}
        """The rules know this as `s`."""
        self.first: dict[str, Event] = {}
        """The first event of each key so far."""
        self.enqueued: dict[str, Event] = {}
        """The files that the rules brought in, each with the event that did."""

    def enqueue(self, name: str, event: Event) -> None:
        self.enqueued.pop(name, None)  # A file that is enqueued again takes the later place.
        if len(self.enqueued) < MAX_ENQUEUED:
            self.enqueued[name] = event

    def scene(self, event: Event, which: str | None = None) -> wording.Scene:
        return wording.Scene(self.file, self.values, log_line(event), self.first.__contains__, which)

    def has_all_for(self, snippet: Snippet) -> bool:
        """Whether the keys that the snippet builds on have been logged."""
        return all(key in self.first for key in self.file.needed_keys(snippet))


def log_line(event: Event) -> LogLine:
    return LogLine(event.key, event.time_ms, {"value": event.value, "metadata": event.metadata}, event.line)


class KeyCheck:
    """It keeps a count and the first failure of each snippet, so its size does not grow with the log."""

    def __init__(self, rule: KeyRule, state: FileState) -> None:
        self.rule, self._state = rule, state
        self.count = 0
        self._differing: Event | None = None
        self._last_short_of_target: Event | None = None
        self._target_met = False
        self._failures: dict[str, Complaint] = {}

    def add(self, event: Event) -> None:
        rule, state = self.rule, self._state
        self.count += 1
        if self.count == 1:
            state.first[rule.key] = event
        elif rule.occurrence.one_value:
            self._compare_with_first(event)
        v = {"value": event.value, "metadata": event.metadata}
        line = log_line(event) if rule.reads_line else None
        if self.count == 1 or not rule.first_only:
            if rule.before:
                self._execute(rule.before, event, v, line)
            self._test(rule.checks, event, v, line)
            if rule.after:
                self._execute(rule.after, event, v, line)
        if self.count == 1 and rule.first_checks:
            self._test(rule.first_checks, event, v, line)
        if rule.target:
            self._test_target(rule.target, event, v, line)

    def _compare_with_first(self, event: Event) -> None:
        first = self._state.first[self.rule.key].value
        # NaN is one object in all events, and so equals itself here as it does in the official checker.
        if self._differing is None and event.value is not first and event.value != first:
            self._differing = event

    def _test(self, checks: tuple[Snippet, ...], event: Event, v: dict[str, Any], line: LogLine | None) -> None:
        values = self._state.values
        for check in checks:
            try:
                if check.run(values, v, line):
                    continue
            except Exception:  # A check that raises has failed.
                pass
            if check.text not in self._failures:
                self._fail_check(check, event)

    def _fail_check(self, check: Snippet, event: Event) -> None:
        state = self._state
        scene = state.scene(event, "first" if check in self.rule.first_checks else None)
        too_slow = bool(time_limit(check.tree)) and state.has_all_for(check)
        self._fail(check, event, wording.failed_check(check, scene), remedies.for_failed_check(self.rule.key, too_slow))

    def _execute(self, code: Snippet, event: Event, v: dict[str, Any], line: LogLine | None) -> None:
        try:
            code.run(self._state.values, v, line, lambda name: self._state.enqueue(name, event))
        except Exception as error:
            if code.text not in self._failures:
                self._fail(code, event, wording.failed_code(code, self._state.scene(event), error))

    def _test_target(self, target: Snippet, event: Event, v: dict[str, Any], line: LogLine | None) -> None:
        try:
            if target.run(self._state.values, v, line):
                self._target_met = True
            else:
                self._last_short_of_target = event
        except Exception as error:
            if target.text not in self._failures:
                self._fail(target, event, wording.failed_code(target, self._state.scene(event), error), crashes=True)

    def _fail(
        self, code: Snippet, event: Event, problem: str, remedy: str | None = None, crashes: bool = False
    ) -> None:
        # An event without a line was put together by a rule's code from several others, and more of those may come.
        line = event.line or None
        breach = Breach(self.rule.key, line, problem, code.text, event.value, remedy, line is not None, crashes)
        self._failures[code.text] = Complaint(breach, replaceable=not crashes)

    def complaints(self, logged: Mapping[str, Event]) -> Iterator[Complaint]:
        """If the log ends here. `logged` holds the first event of each key so far."""
        yield from self._failures.values()
        key, occurrence = self.rule.key, self.rule.occurrence
        if self.count < occurrence.least and not occurrence.alternatives:
            yield Complaint(self._too_few(logged), replaceable=True)
        if other := self._differing:
            first = self._state.first[key]
            problem = (
                f"{key} is {wording.shown(other.value)} here and {wording.shown(first.value)} on line {first.line}, "
                "and must have one value"
            )
            yield Complaint(Breach(key, other.line, problem, "one value", other.value, remedies.ONE_VALUE), True)
        if self.rule.target and not self._target_met and (last := self._last_short_of_target):
            yield Complaint(self._short_of_target(self.rule.target, last), replaceable=False)

    def _too_few(self, logged: Mapping[str, Event]) -> Breach:
        key, least = self.rule.key, self.rule.occurrence.least
        problem = f"{key} is missing, and must be logged"
        if least > 1:
            problem = f"The log gives {counted(self.count, f'{key} event')}, and must give at least {least}"
        due = least == 1 and _is_overdue(self.rule, logged)
        return Breach(key, None, problem, MISSING, remedy=remedies.for_missing(key), due=due)

    def _short_of_target(self, target: Snippet, last: Event) -> Breach:
        key = self.rule.key
        problem = f"No {key} meets the target. {wording.failed_check(target, self._state.scene(last, 'last'))}"
        return Breach(key, last.line or None, problem, "target", last.value, remedies.NO_TARGET, due=False)

    def repeat(self) -> Breach | None:
        """The official checker's warning, for a key that is due once and is repeated with the same value."""
        if not self.rule.occurrence.one_value or self.count < 2 or self._differing:
            return None
        first = self._state.first[self.rule.key]
        problem = f"{self.rule.key} is logged {self.count:,} times, and should be logged once"
        return Breach(self.rule.key, first.line, problem, "once", first.value, remedies.ONE_VALUE)


def _is_overdue(rule: KeyRule, logged: Mapping[str, Event]) -> bool:
    """Whether the rule's key should be there by now, given the first event of each key that is.

    The rule files ask only that a key is somewhere in the log. So these points come from practice: each is the earliest
    by which the accepted logs of MLCommons' published rounds have that key.
    """
    key = rule.key
    marks_progress = key.endswith(("_start", "_stop")) and key not in _LAUNCH_MARKS
    if marks_progress or rule.target or key in EVAL_KEYS or key in _OFTEN_LAST:
        return False
    first_eval = next((logged[each] for each in EVAL_KEYS if each in logged), None)
    if key == "eval_samples":  # A job that reports its training samples at the end reports these there too.
        return first_eval is not None and logged.get("train_samples", first_eval).line < first_eval.line
    return first_eval is not None or ("run_start" in logged and any(each in logged for each in _TRAINING_BEGINS))
