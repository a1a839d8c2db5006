"""Say why a check failed: what the log shows, and what the rule wants."""

import ast
import collections
import contextlib
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import Struct

from rcp_checker.base.words import counted, listed, quoted
from rcp_checker.compliance.demands import Demand, conditions, demand, is_value, time_limit, wanted_fields
from rcp_checker.compliance.rule_file import RuleFile
from rcp_checker.compliance.snippet import LogLine, Snippet, part, state_entry
from rcp_checker.mllog.compliance import minutes_over

MOST_RULE_CHARACTERS = 160
MOST_CHOICES = 20


class Scene(Struct, frozen=True):
    """All that a rule could see when it failed."""

    file: RuleFile
    state: Mapping[str, Any]
    line: LogLine
    has_come: Callable[[str], bool]
    """Whether a key has been logged by then."""
    which: str | None = None
    """Which of the key's events the rule is about, such as "first", unless it is about each."""

    @property
    def subject(self) -> str:
        """The event, at the beginning of a sentence."""
        return f"The {self.which} {self.line.key}" if self.which else str(self.line.key)

    def run(self, snippet: Snippet) -> Any:
        return snippet.run(self.state, self.line.value, self.line)


def holds(check: Snippet, state: Mapping[str, Any], line: LogLine | None = None) -> bool:
    """A check that raises an exception does not hold."""
    with contextlib.suppress(Exception):
        return bool(check.run(state, line and line.value, line))
    return False


def failed_check(check: Snippet, scene: Scene) -> str:
    """In plain words where the rule is simple, and else the rule itself with the values that it used."""
    parts = map(part, conditions(check.tree))
    failing = next((each for each in parts if not holds(each, scene.state, scene.line)), check)
    # The rule's code may raise anything on an odd value, and then the rule is shown as it is.
    with contextlib.suppress(Exception):
        if words := _out_of_order(failing, scene) or _in_words(failing, scene):
            return words
    return f"{_logged(scene)}, and breaks the rule {_with_values(check, scene.state)}"


def failed_code(code: Snippet, scene: Scene, error: Exception) -> str:
    """For code that raised an exception."""
    return _out_of_order(code, scene) or f"{_logged(scene)}, which the rules cannot compute with ({cause(error)})"


def failed_end_check(check: Snippet, state: Mapping[str, Any]) -> str:
    """For a check of what the rules collected over the whole log."""
    with contextlib.suppress(Exception):
        match check.tree:
            case ast.Compare(ast.Call(ast.Name("sorted"), [left]), [ast.Eq()], [right]) if name := state_entry(left):
                return _lists_differ(name, state[name], part(right).run(state))
    return f"The log as a whole breaks the rule {_with_values(check, state)}"


def cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it finds no {quoted(error.args[0])}"
    return _shortened(str(error) or type(error).__name__)


def shown(value: object) -> str:
    """A value as a log spells it. A text keeps its quotes, so that "8" can be told from 8."""
    if isinstance(value, bool) or value is None:
        return {True: "true", False: "false", None: "null"}[value]
    return quoted(value)


def _logged(scene: Scene) -> str:
    value = scene.line.value["value"]
    return f"{scene.subject} is {'logged without a value' if value is None else shown(value)}"


def _out_of_order(snippet: Snippet, scene: Scene) -> str | None:
    """Rules run in the order of the log, so one that builds on another key needs that key to come first."""
    key, needed = scene.subject, scene.file.needed_keys(snippet)
    match snippet.tree:
        case ast.UnaryOp(ast.Not(), flag) if state_entry(flag) and needed:
            return f"{key} is logged after {needed[0]}, and must come before it"
    absent = [other for other in needed if not scene.has_come(other)]
    return f"{key} is logged with no {absent[0]} before it, and must come after one" if absent else None


def _in_words(check: Snippet, scene: Scene) -> str | None:
    node = check.tree
    assert isinstance(node, ast.expr)
    if simple := demand(node):
        return _unmet(simple, scene)
    if wanted := wanted_fields(node):
        return f"{scene.subject} has no {' or '.join(wanted[1])} in its {wanted[0]}"
    if (limit := time_limit(node)) and scene.line.timestamp is not None:
        taken_ms = scene.line.timestamp - scene.run(limit.started)
        return f"{str(scene.line.key).removesuffix('_stop')} took {minutes_over(taken_ms, scene.run(limit.allowed))}"
    match node:
        case ast.Call(ast.Name("is_integer"), [subject]) if is_value(subject):
            return f"{_logged(scene)}, and must be a whole number"
    return f"{_logged(scene)}, and must be true" if is_value(node) else None


def _unmet(unmet: Demand, scene: Scene) -> str:
    key, bound = scene.line.key, scene.run(unmet.bound)
    try:
        value = scene.run(unmet.subject)
    except (KeyError, TypeError):
        return f"{scene.subject} has no {unmet.field}"
    subject = f"{scene.subject} has {unmet.field} {shown(value)}" if unmet.field else _logged(scene)
    if isinstance(bound, float) and unmet.bound.reads and float(f"{bound:.12g}") != value:
        bound = float(f"{bound:.12g}")  # A computed bound has noise in its last digits, which seldom matters.
    wanted = listed(map(shown, _in_order(bound)), MOST_CHOICES) if unmet.relation == "be one of" else shown(bound)
    as_text = ", as a number and not as text" if isinstance(value, str) and type(bound) in (int, float) else ""
    basis = sorted(set(scene.file.needed_keys(unmet.bound)) - {key})
    reason = f", given the logged {' and '.join(basis)}" if basis else ""
    return f"{subject}, {'which' if unmet.field else 'and'} must {unmet.relation} {wanted}{as_text}{reason}"


def _in_order(choices: Any) -> Any:
    return sorted(choices, key=str) if isinstance(choices, set) else choices


def _with_values(check: Snippet, state: Mapping[str, Any]) -> str:
    used = ", ".join(f"{name} is {shown(state[name])}" for name in check.reads if name in state)
    return f"`{_shortened(check.text)}`" + (f", where {used}" if used else "")


def _shortened(text: str) -> str:
    return text if len(text) <= MOST_RULE_CHARACTERS else text[: MOST_RULE_CHARACTERS - 3] + "..."


def _lists_differ(name: str, logged: list[object], wanted: list[object]) -> str:
    have, want = (collections.Counter(map(shown, items)) for items in (logged, wanted))
    parts = [
        f"{verb} {counted(items.total(), 'name')} {how} ({listed(items, 3)})"
        for verb, how, items in (("lack", "that the rule lists", want - have), ("have", "too many", have - want))
        if items
    ]
    return f"The {name.replace('_', ' ')} {' and '.join(parts)}"
