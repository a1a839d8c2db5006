"""The questions for one submitter, to be pasted into an issue. They name no folder of the reviewer's machine."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rcp_checker.base.findings import SEVERITIES, Finding, Severity, codes
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.document import Block, Facts, Heading, Items, Para
from rcp_checker.report.views.phrases import basis
from rcp_checker.report.views.review import change_blocks
from rcp_checker.review.places import place_of

_OF_A_STATUS = {
    "fail": "What differs from the reference in the model, the data or the hyperparameters?",
    "missing-rcp": "Have you asked the reference's owner for an RCP at this batch size?",
    "incomplete": "Will the remaining runs follow?",
}
_OF_ANY_FINDING = "Could you explain this, or mend it?"


class _Ground(NamedTuple):
    """What one result shows that prompts a question."""

    question: str
    severity: Severity
    place: str
    text: str


def question_blocks(shown: Results) -> list[Block]:
    by_organisation = grouped(shown, lambda result: result.organisation or "the submitter")
    blocks = [block for name, own in by_organisation.items() for block in _of_organisation(name, own, shown.paths)]
    return [
        *change_blocks(shown),
        *(blocks or [Para("The filters leave no result to ask about.")]),
        Facts(basis(shown.checked)),
    ]


def _of_organisation(name: str, results: Sequence[Result], roots: Sequence[str]) -> list[Block]:
    """Each question is asked once, above all that prompts it."""
    grounds = [each for result in results for each in _grounds(result, roots)]
    title, own = Heading(f"Questions for {name}", 1), counted(len(results), "result")
    if not grounds:
        return [title, Para(f"There are no open questions about your {own}.")]
    questions = grouped(sorted(grounds, key=lambda each: SEVERITIES.index(each.severity)), lambda each: each.question)
    summary = (
        f"There {'is' if len(questions) == 1 else 'are'} {counted(len(questions), 'question')} about "
        f"{len({each.place for each in grounds})} of your {own}. Below each is what the logs show. Most such "
        "questions have an ordinary answer."
    )
    blocks: list[Block] = [title, Para(summary)]
    for question, alike in questions.items():
        blocks += [Heading(question, 2), Items([Para(f"{each.place}: {each.text}") for each in alike])]
    return blocks


def _grounds(result: Result, roots: Sequence[str]) -> Iterator[_Ground]:
    place = str(place_of(result.experiment, roots))
    # The part of the path that leads to the round means nothing to the reader of an issue.
    checkout = result.path.removesuffix(place) if result.path.endswith(os.sep + place) else ""
    if result.status in _OF_A_STATUS and not result.bypassed:
        yield _Ground(_OF_A_STATUS[result.status], "error", place, f"{result.reason} ({result.status})")
    for finding in result.findings:
        if question := _question(finding):
            where = f" at {finding.place}" if finding.line or (finding.file or "") not in finding.message else ""
            text = f"{finding.message} ({finding.code}{where})".replace(checkout, "")
            yield _Ground(question, finding.severity, place, text)


def _question(finding: Finding) -> str | None:
    """A note asks something only if its code has a question. Faults of the RCPs are not the submitter's."""
    code = codes()[finding.code]
    if finding.decision or code.about == "rcps":
        return None
    if finding.severity == "note":
        return code.question if code.severity == "note" else None
    return code.question or _OF_ANY_FINDING
