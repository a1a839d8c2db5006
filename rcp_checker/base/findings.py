"""Remarks on a result or a file, their codes, and the two errors that carry a reason to the user."""

import functools
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from rcp_checker.base.outcome import json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.words import printable

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The most severe comes first."""


class Code(NamedTuple):
    group: str
    severity: Severity
    """This is the usual severity. `meaning` names the cases that have another."""
    meaning: str
    advice: str = ""
    question: str = ""
    """What a reviewer would ask the submitter. A note stands among the questions only if it has one."""
    about: Literal["result", "compliance", "rcps", "call"] = "result"
    """A finding about the call depends on the options given, and one about compliance is raised only with --comply."""


@functools.cache
def codes() -> dict[str, Code]:
    """Every finding's code. The folder codes/ holds them, with a file for each group."""
    return {
        name: Code(file.stem, **keys)
        for file in sorted(Path(__file__).with_name("codes").glob("*.toml"))
        for name, keys in tomllib.loads(file.read_text(encoding="utf-8")).items()
    }


@json_keys("code severity message file line decision subject logs")
@dataclass(frozen=True)
class Finding:
    """A remark with a stable code. Its message gives the measured value, the limit and the next step."""

    code: str
    severity: Severity
    message: str
    file: str | None = None
    line: int | None = None
    decision: str | None = None
    """The note of the review committee's decision that settles it."""
    subject: str | None = field(default=None, compare=False)
    """The rule, key or field that tells it from others with its code, however the message is worded."""
    logs: tuple[str, ...] = field(default=(), compare=False)
    """The logs that it holds for."""

    @classmethod
    def of(
        cls, code: str, message: str, file: str | None = None, line: int | None = None, severity: Severity | None = None
    ) -> "Finding":
        """Make a finding. Its severity is the one registered for its code, unless another is given."""
        usual = codes()[code].severity
        return cls(code, severity or usual, message, file, line)

    def concerning(self, subject: str | None = None, logs: Iterable[str] = ()) -> "Finding":
        """With its identity. A finding about one log need not name it here, as `file` does."""
        return replace(self, subject=subject, logs=tuple(dict.fromkeys(logs)))

    @property
    def place(self) -> str:
        """The place as `file:line`. A part that is unknown is left out."""
        return ":".join(str(part) for part in (self.file, self.line) if part is not None)

    def __str__(self) -> str:
        if self.file and self.message.startswith(f"{self.file} "):
            return self.place + self.message.removeprefix(self.file)
        return f"{self.place}: {self.message}" if self.place else self.message


class UsageError(ValueError):
    """The request itself cannot be carried out, such as an unknown ruleset or a malformed RCP file."""


class InputError(UsageError):
    """One input cannot be checked. A check records the finding and goes on to the other results."""

    def __init__(self, code: str, message: str, file: str | None = None, line: int | None = None) -> None:
        self.finding = Finding.of(code, message, file, line, "error")
        super().__init__(str(self.finding))

    def __reduce__(self) -> tuple[object, ...]:
        """Its `args` are not those of its constructor, which a copy would otherwise call with them."""
        return _bare, (type(self), *self.args), self.__dict__

    @classmethod
    def about(cls, finding: Finding) -> "InputError":
        return cls(finding.code, finding.message, finding.file, finding.line)


def _bare(kind: type[InputError], *args: object) -> InputError:
    return kind.__new__(kind, *args)


def any_blocking(findings: Iterable[Finding], strict: bool) -> bool:
    """Whether the findings make the exit code 1. One that the committee has settled never does."""
    return any(f.severity == "error" or (strict and f.severity == "warning") for f in findings if not f.decision)


def gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)))


def refusal(summary: str, findings: Iterable[Finding]) -> UsageError:
    """One error that lists every reason."""
    return UsageError("\n".join([summary, *(printable(f"  [{f.code}] {f}") for f in findings)]))
