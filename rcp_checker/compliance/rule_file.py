"""One rule file, read from its YAML. Whatever it says that we do not know is refused, never passed over."""

import functools
import re
from collections.abc import Collection, Mapping
from typing import Any, Self

from msgspec import Struct

from rcp_checker.base.files import read_text
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.words import quoted
from rcp_checker.compliance.snippet import (
    ALL_LINES,
    ENQUEUE,
    Snippet,
    UnknownConstructError,
    enqueued_templates,
    expression,
    keys_of_lines_read,
    statements,
)

_WAY_OUT = "Update rcp-check, or run MLCommons' own checker."
_FIELDS = {
    "BEGIN": {"CODE"},
    "KEY": {"NAME", "REQ", "PRE", "CHECK", "POST", "FIRST_CHECK", "ATLEAST_ONE_CHECK"},
    "END": {"PRE", "CHECK"},
}


class _Shared:
    """Rules never change, so a copy of a check in progress shares them."""

    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Occurrence(Struct, frozen=True):
    """How often a key must be logged."""

    least: int = 0
    one_value: bool = False
    """Whether it is due exactly once. The official checker lets it be repeated, as long as the value is the same."""
    alternatives: tuple[str, ...] = ()
    """Other keys, any one of which will do in its place."""


class KeyRule(Struct, _Shared, frozen=True, eq=False):
    """What one file asks of the events of one key."""

    key: str
    occurrence: Occurrence
    before: Snippet | None
    checks: tuple[Snippet, ...]
    """Each event must pass these."""
    after: Snippet | None
    first_checks: tuple[Snippet, ...]
    """The first event must pass these."""
    target: Snippet | None
    """At least one event must pass this."""
    enqueues: tuple[str, ...]
    """The templates of the files that it may bring in."""
    reads_line: bool
    first_only: bool
    """The official checker runs the code of a `submission_` key for its first event alone."""


class RuleFile(Struct, _Shared, frozen=True, eq=False, dict=True):
    """The rules of one file, by key, and the code that runs before and after them."""

    name: str
    """Its path within the rules' folder, such as training_5.1.0/common.yaml."""
    rules: Mapping[str, KeyRule] = {}
    begin: Snippet | None = None
    end_code: Snippet | None = None
    end_checks: tuple[Snippet, ...] = ()
    setters: Mapping[str, str] = {}
    """For each entry of the state, the key whose rule first assigns it."""
    keys: frozenset[str] = frozenset()
    """Every key whose events it needs."""
    fault: Finding | None = None
    """Why the file cannot be used. It then has no rules, and whatever needs it goes unanswered."""

    @functools.cached_property
    def enqueuing(self) -> tuple[KeyRule, ...]:
        """The rules that can bring in another file."""
        return tuple(rule for rule in self.rules.values() if rule.enqueues)

    @property
    def reads_whole_log(self) -> bool:
        """Whether its opening code looks at the log's events, and so can run only when they are all there."""
        return self.begin is not None and ALL_LINES in self.begin.names

    @property
    def made_up_keys(self) -> set[str]:
        """The keys that its opening code gives to events of its own making."""
        return set(re.findall(r"""\.key = ["'](\w+)""", self.begin.text)) if self.begin else set()

    def needed_keys(self, snippet: Snippet) -> list[str]:
        """The keys whose events give this snippet the state that it reads."""
        return [self.setters[entry] for entry in snippet.reads if entry in self.setters]


def read_rule_file(path: str, name: str) -> RuleFile:
    import yaml  # A plain check must not pay for this import.

    try:
        # The base loader builds only lists, mappings and text, as in the official checker.
        return _rule_file(name, yaml.load(read_text(path), getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or [])
    except InputError as error:
        reason = f"The rule file {path} cannot be read. {error.finding.message}"
    except yaml.YAMLError as error:
        reason = f"The rule file {path} is not valid YAML: {' '.join(str(error).split())}"
    except UnknownConstructError as error:
        reason = f"The rule file {path} cannot be applied, since it has {error}. {_WAY_OUT}"
    return RuleFile(name, fault=Finding.of("unusable-rules", reason))


def _rule_file(name: str, document: object) -> RuleFile:
    if not isinstance(document, list):
        raise UnknownConstructError("no list of records")
    records = [_record(each) for each in document]
    rules = {rule.key: rule for rule in (_key_rule(fields) for kind, fields in records if kind == "KEY")}
    if strangers := {key for rule in rules.values() for key in rule.occurrence.alternatives} - rules.keys():
        raise UnknownConstructError(f"the alternative key {min(strangers)} without a rule for it")
    opening, closing = _single(records, "BEGIN"), _single(records, "END")
    begin = _code(opening, "CODE", ("s", ALL_LINES))
    setters = {entry: rule.key for rule in reversed(rules.values()) for entry in _assigned(rule)}
    keys = frozenset(rules).union(keys_of_lines_read(begin) if begin else ())
    file = RuleFile(name, rules, begin, _code(closing, "PRE", ("s",)), _checks(closing, "CHECK", ("s",)), setters, keys)
    if file.reads_whole_log and file.enqueuing:
        raise UnknownConstructError(f"both {ALL_LINES} and {ENQUEUE}")
    return file


def _record(record: object) -> tuple[str, dict[str, Any]]:
    if not isinstance(record, dict) or len(record) != 1:
        raise UnknownConstructError(f"the malformed record {quoted(record)}")
    ((kind, fields),) = record.items()
    if kind not in _FIELDS or not isinstance(fields, dict):
        raise UnknownConstructError(f"the unknown record {quoted(kind)}")
    if unknown := fields.keys() - _FIELDS[kind]:
        raise UnknownConstructError(f"the unknown field {quoted(min(unknown))} in a {kind} record")
    return kind, fields


def _single(records: Collection[tuple[str, dict[str, Any]]], kind: str) -> dict[str, Any]:
    found = [fields for each, fields in records if each == kind]
    if len(found) > 1:
        raise UnknownConstructError(f"more than one {kind} record")
    return found[0] if found else {}


def _key_rule(fields: dict[str, Any]) -> KeyRule:
    key = _text(fields.get("NAME"), "NAME")
    given = ("s", "v", "ll")
    before, after = (_code(fields, name, (*given, ENQUEUE)) for name in ("PRE", "POST"))
    checks, first_checks = _checks(fields, "CHECK", given), _checks(fields, "FIRST_CHECK", given)
    goal = fields.get("ATLEAST_ONE_CHECK")
    target = None if goal is None else expression(_text(goal, "ATLEAST_ONE_CHECK"))
    snippets = [each for each in (before, after, target, *checks, *first_checks) if each]
    return KeyRule(
        key=key,
        occurrence=_occurrence(_text(fields.get("REQ", "OPTIONAL"), "REQ")),
        before=before,
        checks=checks,
        after=after,
        first_checks=first_checks,
        target=target,
        enqueues=tuple(name for each in snippets if ENQUEUE in each.names for name in enqueued_templates(each)),
        reads_line=any("ll" in each.names for each in snippets),
        first_only="submission_" in key,
    )


def _occurrence(text: str) -> Occurrence:
    plain = {"OPTIONAL": Occurrence(), "EXACTLY_ONE": Occurrence(1, one_value=True), "AT_LEAST_ONE": Occurrence(1)}
    if text in plain:
        return plain[text]
    if match := re.fullmatch(r"AT_LEAST\( *(\d+) *\)", text):
        return Occurrence(int(match[1]))
    if match := re.fullmatch(r"AT_LEAST_ONE_OR\((.+)\)", text):
        return Occurrence(1, alternatives=tuple(key.strip() for key in match[1].split(",")))
    raise UnknownConstructError(f"the unknown requirement {quoted(text)}")


def _assigned(rule: KeyRule) -> list[str]:
    return [entry for code in (rule.before, rule.after) if code for entry in code.writes]


def _code(fields: dict[str, Any], name: str, given: tuple[str, ...]) -> Snippet | None:
    return statements(_text(fields[name], name), given) if name in fields else None


def _checks(fields: dict[str, Any], name: str, given: tuple[str, ...]) -> tuple[Snippet, ...]:
    texts = fields.get(name, [])
    return tuple(expression(_text(text, name), given) for text in (texts if isinstance(texts, list) else [texts]))


def _text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise UnknownConstructError(f"a {name} that is missing or is not text")
    return value
