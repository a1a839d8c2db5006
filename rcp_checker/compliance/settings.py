"""Hold settings against the closed division's rules, where there is no log: for a plan, a lead or an RCP.

Settings are a mapping by the keys of a log, with `global_batch_size` among them.
"""

import contextlib
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType

from rcp_checker.compliance import wording
from rcp_checker.compliance.demands import conditions, demand
from rcp_checker.compliance.file_check import FileCheck
from rcp_checker.compliance.key_check import FileState
from rcp_checker.compliance.rule_file import KeyRule, RuleFile
from rcp_checker.compliance.rules import Rules
from rcp_checker.compliance.snippet import Snippet
from rcp_checker.mllog.compliance import Breach
from rcp_checker.mllog.events import EVAL_KEYS, Event

Settings = Mapping[str, object]
_NO_SETTING = ("weights_initialization", "cache_clear")
_NONE_GIVEN: Settings = MappingProxyType({})


@dataclass(frozen=True)
class _Outcome:
    """What the last rule for one key says."""

    required: bool
    fixed: bool
    value: object
    breaches: tuple[Breach, ...]


def broken_settings(rules: Rules, benchmark: str, settings: Settings) -> tuple[Breach, ...]:
    """The rules that these settings break for certain. A setting that is not given breaks none."""
    return tuple(breach for each in _outcomes(rules, benchmark, settings).values() for breach in each.breaches)


def fixed_settings(rules: Rules, benchmark: str, settings: Settings = _NONE_GIVEN) -> dict[str, object]:
    """For each key that the rules allow only one value, that value. It is None if it follows from one not given."""
    return {key: each.value for key, each in _outcomes(rules, benchmark, settings).items() if each.fixed}


def free_settings(rules: Rules, benchmark: str, settings: Settings = _NONE_GIVEN) -> tuple[str, ...]:
    """The settings that must be logged, and whose value the submitter chooses. They can depend on the optimizer."""
    outcomes = _outcomes(rules, benchmark, settings)
    return tuple(key for key, each in outcomes.items() if each.required and not each.fixed)


def _outcomes(rules: Rules, benchmark: str, settings: Settings) -> dict[str, _Outcome]:
    prefix = f"{rules.usage}_{rules.ruleset}/closed_"
    if benchmark not in rules.benchmarks():
        return {}
    names = [rules.root.name, f"{prefix}common.yaml", f"{prefix}{benchmark}.yaml"]
    outcomes: dict[str, _Outcome] = {}
    for name in names:
        if file := rules.files.get(name):
            state = FileCheck(file, []).state
            outcomes |= {rule.key: _outcome(rule, state, settings) for rule in _setting_rules(file)}
            names += [each for each in state.enqueued if each not in names]
    return outcomes


def _setting_rules(file: RuleFile) -> Iterator[KeyRule]:
    """In the file's order, in which a rule stands below those that it builds on."""
    for key, rule in file.rules.items():
        is_progress = key in EVAL_KEYS or key.endswith(("_start", "_stop")) or key in _NO_SETTING
        if not (is_progress or rule.target or key.startswith("submission_")):
            yield rule


def _outcome(rule: KeyRule, state: FileState, settings: Settings) -> _Outcome:
    """Where a fixed setting is not given, its one allowed value stands in for the rules that build on it."""
    fixed, wanted = _fixed_value(rule, state)
    given = settings.get(rule.key)
    event = Event(rule.key, 0, 0.0, value=wanted if given is None else given, metadata={})
    breaches: tuple[Breach, ...] = ()
    if event.value is not None:
        _execute(rule.before, state, event)
        checks = rule.checks + rule.first_checks if given is not None else ()
        breaches = tuple(_breach(check, state, event) for check in checks if _is_false(check, state, event))[:1]
        if _execute(rule.after, state, event):
            state.first[rule.key] = event
    return _Outcome(rule.occurrence.least > 0, fixed, wanted, breaches)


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


def _breach(check: Snippet, state: FileState, event: Event) -> Breach:
    return Breach(event.key, None, wording.failed_check(check, state.scene(event)), check.text, event.value)


def _execute(code: Snippet | None, state: FileState, event: Event) -> bool:
    """Whether the code, if there is any, ran to its end."""
    try:
        if code:
            line = state.scene(event).line
            code.run(state.values, line.value, line, lambda name: state.enqueue(name, event))
    except Exception:
        return False
    return True
