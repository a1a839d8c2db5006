"""The lists under "Needs attention": first the results that do not pass, by status, and then the findings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from markupsafe import Markup

from rcp_checker.judging.attention import Concern, causes
from rcp_checker.judging.result import Result
from rcp_checker.report.formats.html.entries import Entries, Entry
from rcp_checker.report.formats.html.markup import advice
from rcp_checker.report.formats.html.totals import by_status
from rcp_checker.report.views.next_step import next_step, step_for_code, step_for_errors
from rcp_checker.report.views.phrases import concern_line


class Line(NamedTuple):
    entry: Entry
    text: Markup
    step: Markup | None = None
    """What to do next, unless the whole list has one step."""


class Matter(NamedTuple):
    """One status or one finding, with the results that have it."""

    kind: str
    """The name of the filter that selects it: `status` or `finding`."""
    name: str
    severity: str
    step: Markup | None
    lines: list[Line]

    @property
    def anchor(self) -> str:
        return f"cause/{self.severity}/{self.name.replace(' (bypassed)', '-bypassed')}"

    @property
    def filters(self) -> str:
        return urlencode({self.kind: self.name})

    @property
    def size(self) -> int:
        return len({line.entry.key for line in self.lines})


def matters(entries: Entries) -> list[Matter]:
    results = [entry.result for entry in entries]
    refused = [each for each in results if each.needs_attention and each.status not in ("pass", "skipped")]
    statuses = [_of_status(label, alike, entries) for label, alike in reversed(by_status(refused).items())]
    return [*statuses, *_of_findings(results, entries)]


def step_for(result: Result) -> Markup | None:
    step = step_for_errors(result) if result.status == "error" else next_step(result)
    return advice(step) if step else None


def _advice_for(code: str) -> Markup | None:
    return advice(step) if (step := step_for_code(code)) else None


def _of_status(label: str, results: Sequence[Result], entries: Entries) -> Matter:
    steps = [step_for(result) for result in results]
    shared = steps[0] if len(set(steps)) == 1 else None
    lines = [
        _line(Concern(result, None), entries, None if shared else step)
        for result, step in zip(results, steps, strict=True)
    ]
    return Matter("status", label, "error", shared, lines)


def _of_findings(results: Sequence[Result], entries: Entries) -> Iterator[Matter]:
    """A finding that is the reason for a status has been named with that status already."""
    for cause in causes(results):
        concerns = [each for each in cause.concerns if each.finding and each.finding.message != each.result.reason]
        if lines := [_line(concern, entries) for concern in concerns]:
            yield Matter("finding", cause.name, cause.severity, _advice_for(cause.name), lines)


def _line(concern: Concern, entries: Entries, step: Markup | None = None) -> Line:
    text = entries.linked(concern_line(concern, entries.root), concern.result)
    return Line(entries.of(concern.result), text, step)
