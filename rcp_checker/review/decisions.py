"""The committee's file of decisions, and what each of them settles."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from rcp_checker.base.files import read_text
from rcp_checker.base.findings import UsageError, codes
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.words import nearest_names, quoted, unknown
from rcp_checker.judging.result import Result
from rcp_checker.review.places import Place, as_place, names_place

_KEYS = {
    "path": 'the result\'s folder within the round, such as "ORG/results/SYSTEM/BENCHMARK"',
    "finding": 'the code of a finding, such as "eval-schedule"',
    "note": "what the committee decided",
    "runs": "the fingerprint that the report prints",
}
_HEADER = re.compile(r"""\s*\[\[\s*["']?decision["']?\s*\]\]""")


@dataclass(frozen=True)
class Decision:
    place: Place
    finding: str
    note: str
    runs: str | None
    """With a fingerprint, the decision holds only for as long as the result has those runs."""
    line: int | None

    def is_about(self, place: Place) -> bool:
        return names_place(self.place, place)

    def place_among(self, places: Iterable[Place]) -> Place:
        """The result that it is about, or else its own path."""
        return next(filter(self.is_about, places), self.place)

    def holds_for(self, fingerprint: str | None) -> bool:
        return self.runs in (None, fingerprint)


@json_keys("path finding note runs line state reason")
@dataclass(frozen=True)
class DecisionOutcome:
    path: str
    finding: str
    note: str
    runs: str | None
    line: int | None
    state: Literal["applied", "lapsed", "unmatched"]
    reason: str


def notes_for(place: Place, fingerprint: str | None, decisions: Iterable[Decision]) -> dict[str, str]:
    """The note for each code that is settled in this result. Of two decisions on one finding, the later counts."""
    return {each.finding: each.note for each in decisions if each.is_about(place) and each.holds_for(fingerprint)}


def outcome_of(decision: Decision, results: Sequence[tuple[Place, Result]]) -> DecisionOutcome:
    there = [result for place, result in results if decision.is_about(place)]
    raised = [each for each in there if any(finding.code == decision.finding for finding in each.findings)]
    entry = (str(decision.place), decision.finding, decision.note, decision.runs, decision.line)
    if any(decision.holds_for(each.runs_fingerprint) for each in raised):
        return DecisionOutcome(*entry, "applied", "It settles the finding.")
    if raised:
        reason = (
            f"It was made for the runs {decision.runs}, and the result now has the runs {raised[0].runs_fingerprint}."
        )
        return DecisionOutcome(*entry, "lapsed", reason)
    if not there:
        hint = nearest_names(str(decision.place), [str(place) for place, _ in results], most=1)
        return DecisionOutcome(*entry, "unmatched", f"No result has this path.{hint}")
    if decision.finding not in codes():
        return DecisionOutcome(
            *entry, "unmatched", f"No finding has this code.{nearest_names(decision.finding, codes())}"
        )
    return DecisionOutcome(*entry, "unmatched", "The result does not have this finding now.")


def read_decisions(path: str) -> list[Decision]:
    """This raises UsageError, with the line and the cause, if the file is malformed."""
    text = read_text(path)
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error
    except RecursionError as error:
        raise UsageError(f"{path} is nested too deeply to be a file of decisions.") from error
    source, entries = _Source(path, text.split("\n")), content.pop("decision", [])
    for key in content:
        raise source.error(f"{quoted(key)} stands outside a decision. Begin each one with a line [[decision]].", key)
    if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        raise source.error("Each decision must begin with a line [[decision]], in double brackets.", "decision")
    return [_decision(entry, source, line) for entry, line in zip(entries, source.header_lines(), strict=False)]


def _decision(entry: dict[str, Any], source: "_Source", line: int | None) -> Decision:
    for key, value in entry.items():
        if key not in _KEYS:
            raise source.error(unknown("key", key, _KEYS), key, line)
        if not (isinstance(value, str) and value.strip()):
            raise source.error(f"{key} is {quoted(value)}, but must be {_KEYS[key]}, in quotes.", key, line)
    for key in ("path", "finding", "note"):
        if key not in entry:
            raise source.error(f"This decision has no {key}, which is {_KEYS[key]}.", None, line)
    runs = entry["runs"].strip().lower() if "runs" in entry else None
    return Decision(as_place(entry["path"]), entry["finding"].strip(), entry["note"].strip(), runs, line)


@dataclass(frozen=True)
class _Source:
    """tomllib gives no line for a value, so the lines are looked up in the text."""

    path: str
    lines: list[str]

    def header_lines(self) -> Iterator[int | None]:
        """Decisions that are written as inline tables have no header, so this never runs out."""
        yield from (number for number, line in enumerate(self.lines, 1) if _HEADER.match(line))
        while True:
            yield None

    def error(self, cause: str, key: str | None, after: int | None = None) -> UsageError:
        start = re.compile(rf"""[\s\[]*["']?{re.escape(key)}\b""") if key else None
        numbered = list(enumerate(self.lines, 1))[after or 0 :]
        line = next((number for number, text in numbered if start and start.match(text)), after)
        return UsageError(f"{self.path}{f', line {line}' if line else ''}: {cause}")
