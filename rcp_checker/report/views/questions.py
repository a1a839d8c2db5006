"""The questions for one submitter, to be pasted into an issue. They name no folder of the reviewer's machine."""

import os
from collections.abc import Iterator, Sequence

from rcp_checker.base.findings import Finding, codes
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


def question_blocks(shown: Results) -> list[Block]:
    by_organisation = grouped(shown, lambda result: result.organisation or "the submitter")
    blocks = [block for name, own in by_organisation.items() for block in _of_organisation(name, own, shown.paths)]
    return [
        *change_blocks(shown),
        *(blocks or [Para("The filters leave no result to ask about.")]),
        Facts(basis(shown.checked)),
    ]


def _of_organisation(name: str, results: Sequence[Result], roots: Sequence[str]) -> list[Block]:
    asked = [(result, questions) for result in results if (questions := list(_questions(result)))]
    title, own = Heading(f"Questions for {name}", 1), counted(len(results), "result")
    if not asked:
        return [title, Para(f"There are no open questions about your {own}.")]
    summary = (
        f"There {'is' if (count := sum(len(each) for _, each in asked)) == 1 else 'are'} {counted(count, 'question')} "
        f"about {len(asked)} of your {own}. Each says what the logs show, and most have an ordinary answer."
    )
    blocks: list[Block] = [title, Para(summary)]
    for result, questions in asked:
        place = str(place_of(result.experiment, roots)) if result.experiment else result.path
        checkout = _checkout_of(result.path, place)
        blocks += [Heading(place, 2), Items([Para(text.replace(checkout, "")) for text in questions])]
    return blocks


def _checkout_of(path: str, place: str) -> str:
    """The part of a result's path that leads to the round, which means nothing to the reader of an issue."""
    return path.removesuffix(place) if path.endswith(os.sep + place) else ""


def _questions(result: Result) -> Iterator[str]:
    if result.status in _OF_A_STATUS and not result.bypassed:
        yield f"{_OF_A_STATUS[result.status]} {result.reason} [{result.status}]"
    for finding in result.findings:
        if question := _question(finding):
            yield f"{question} {finding} [{finding.code}]"


def _question(finding: Finding) -> str | None:
    """A note asks something only if its code has a question. Faults of the RCPs are not the submitter's."""
    code = codes()[finding.code]
    if finding.decision or code.about == "rcps":
        return None
    if finding.severity == "note":
        return code.question if code.severity == "note" else None
    return code.question or _OF_ANY_FINDING
