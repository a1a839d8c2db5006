"""The committee's file of decisions."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rcp_checker.base.files import read_text
from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import quoted, unknown
from rcp_checker.review.places import Place, as_place

_KEYS = {
    "path": 'the result\'s folder within the round, such as "ORG/results/SYSTEM/BENCHMARK"',
    "finding": 'the code of a finding, such as "eval-schedule"',
    "note": "what the committee decided",
    "runs": "the fingerprint that the report prints",
    "subject": "the subject of the finding, which the report prints",
}
_HEADER = re.compile(r"""\s*\[\[\s*["']?decision["']?\s*\]\]""")


@dataclass(frozen=True)
class Decision:
    place: Place
    finding: str
    note: str
    runs: str | None
    """With a fingerprint, the decision holds only for as long as the result has those runs."""
    subject: str | None
    """With a subject, it is about only one of the result's findings with that code."""
    line: int | None


def read_decisions(path: str) -> list[Decision]:
    """This raises UsageError, with the line and the cause, if the file is malformed."""
    text = read_text(path)
    try:
        content = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path} is not valid TOML: {error}.") from error
    except RecursionError as error:
        raise UsageError(f"{path} is nested too deeply to be a file of decisions.") from error
    source, entries = _DecisionsText(path, text.split("\n")), content.pop("decision", [])
    for key in content:
        raise source.error(f"{quoted(key)} stands outside a decision. Begin each one with a line [[decision]].", key)
    if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        raise source.error("Each decision must begin with a line [[decision]], in double brackets.", "decision")
    return [_decision(entry, source, line) for entry, line in zip(entries, source.header_lines(), strict=False)]


def _decision(entry: dict[str, Any], source: "_DecisionsText", line: int | None) -> Decision:
    for key, value in entry.items():
        if key not in _KEYS:
            raise source.error(unknown("key", key, _KEYS), key, line)
        if not (isinstance(value, str) and value.strip()):
            raise source.error(f"{key} is {quoted(value)}, but must be {_KEYS[key]}, in quotes.", key, line)
    for key in ("path", "finding", "note"):
        if key not in entry:
            raise source.error(f"This decision has no {key}, which is {_KEYS[key]}.", None, line)
    runs = entry["runs"].strip().lower() if "runs" in entry else None
    finding, note = entry["finding"].strip(), entry["note"].strip()
    return Decision(as_place(entry["path"]), finding, note, runs, entry.get("subject"), line)


@dataclass(frozen=True)
class _DecisionsText:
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
