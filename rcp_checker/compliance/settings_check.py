"""Run the closed division's rule files on settings, where there is no log. Ask `SettingRules`, which adds to this."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rcp_checker.base.findings import UsageError
from rcp_checker.compliance import wording
from rcp_checker.compliance.demands import conditions, demand
from rcp_checker.compliance.file_check import FileCheck
from rcp_checker.compliance.key_check import FileState
from rcp_checker.compliance.location import package_folder
from rcp_checker.compliance.rule_file import KeyRule, RuleFile
from rcp_checker.compliance.rules import Rules, load_rules
from rcp_checker.compliance.snippet import Snippet
from rcp_checker.mllog.events import EVAL_KEYS, Event
from rcp_checker.reference.benchmark import Benchmark

_NO_SETTING = ("weights_initialization", "cache_clear")


class KeyOutcome(NamedTuple):
    """What the last rule for one key says."""

    must_be_logged: bool
    fixed: bool
    """Whether only one value is allowed."""
    value: object
    """That value. It is None if it follows from a setting that is not given."""
    problem: str | None
    """What is certainly wrong with the given value."""


def why_unchecked(benchmark: Benchmark, ruleset: str, checkout: str | None) -> str | None:
    """Why the rule files cannot be asked about this benchmark. Raises UsageError for a `checkout` that is none."""
    if checkout is not None:
        package_folder(checkout)
    try:
        rules = load_rules(benchmark.usage, ruleset, checkout)
    except UsageError as error:
        return str(error)
    if not rules.covers(benchmark.name):
        advice = "If a checkout of mlcommons/logging has one, give it with --rules."
        return f"{benchmark.name} has no rule file in {ruleset}. {advice}"
    files = _files(rules, benchmark.name)
    files += map(rules.file, sorted(rules.choices(*files[-1].enqueuing)))
    return next((file.fault.message for file in files if file.fault), None)


def check_settings(rules: Rules, benchmark: str, settings: Mapping[str, object]) -> dict[str, KeyOutcome]:
    """`global_batch_size` is among the settings. A setting such as the optimizer can bring in more rules."""
    files = _files(rules, benchmark)
    outcomes: dict[str, KeyOutcome] = {}
    for file in files:
        state = FileCheck(file, []).state
        outcomes |= {rule.key: _outcome(rule, state, settings) for rule in _setting_rules(file)}
        selected = (rules.file(name) for name in state.enqueued if name in rules.choices(*file.enqueuing))
        files += [each for each in selected if each not in files]
    return outcomes


def _files(rules: Rules, benchmark: str) -> list[RuleFile]:
    return [rules.file(rules.name_of(stem)) for stem in ("common", "closed_common", f"closed_{benchmark}")]


def _setting_rules(file: RuleFile) -> Iterator[KeyRule]:
    """In the file's order, in which a rule stands below those that it builds on."""
    for key, rule in file.rules.items():
        is_progress = key in EVAL_KEYS or key.endswith(("_start", "_stop")) or key in _NO_SETTING
        if not (is_progress or rule.target or key.startswith("submission_")):
            yield rule


def _outcome(rule: KeyRule, state: FileState, settings: Mapping[str, object]) -> KeyOutcome:
    """Where a fixed setting is not given, its one allowed value stands in for the rules that build on it."""
    fixed, wanted = _fixed_value(rule, state)
    given = settings.get(rule.key)
    event = Event(rule.key, 0, 0.0, value=wanted if given is None else given, metadata={})
    problem = None
    if event.value is not None:
        _execute(rule.before, state, event)
        checks = rule.checks + rule.first_checks if given is not None else ()
        if failed := next((check for check in checks if _is_false(check, state, event)), None):
            problem = wording.failed_check(failed, state.scene(event))
        if _execute(rule.after, state, event):
            state.first[rule.key] = event
    return KeyOutcome(rule.occurrence.least > 0, fixed, wanted, problem)


def _fixed_value(rule: KeyRule, state: FileState) -> tuple[bool, object]:
    demands = (demand(condition) for check in rule.checks for condition in conditions(check.tree))
    bound = next((each.bound for each in demands if each and each.fixes_value), None)
    if bound and state.has_all_for(bound):
        with contextlib.suppress(Exception):
            return True, _passing_neighbour(bound.run(state.values), rule, state)
    return bound is not None, None


def _passing_neighbour(value: object, rule: KeyRule, state: FileState) -> object:
    """A rule may compare floats exactly, so a value that we solved for can be off in its last digit."""
    if not isinstance(value, float):
        return value
    nearby = (float(f"{value:.12g}"), value, math.nextafter(value, math.inf), math.nextafter(value, -math.inf))
    events = (Event(rule.key, 0, 0.0, value=each, metadata={}) for each in nearby)
    return next((each.value for each in events if not any(_is_false(c, state, each) for c in rule.checks)), value)


def _is_false(check: Snippet, state: FileState, event: Event) -> bool:
    """A check that lacks what it builds on, or cannot compute with this value, decides nothing."""
    with contextlib.suppress(Exception):
        return state.has_all_for(check) and not state.scene(event).run(check)
    return False


def _execute(code: Snippet | None, state: FileState, event: Event) -> bool:
    """Whether the code, if there is any, ran to its end."""
    try:
        if code:
            line = state.scene(event).line
            code.run(state.values, line.value, line, lambda name: state.enqueue(name, event))
    except Exception:
        return False
    return True
