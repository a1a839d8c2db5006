"""What `--since` and `--decisions` add to the review. Each line leads to its result, if that is on the page."""

from typing import NamedTuple

from rcp_checker.base.values import grouped
from rcp_checker.judging.results import Results
from rcp_checker.report.document import Heading, Para
from rcp_checker.report.formats.html.entries import Entries, Entry
from rcp_checker.report.views import review
from rcp_checker.review.places import Place, as_place, names_place, place_of
from rcp_checker.review.reviewed import ReviewedResults


class Remark(NamedTuple):
    """What is said about one place in the round."""

    path: str
    entry: Entry | None
    texts: list[str]

    @property
    def organisation(self) -> str:
        return next(iter(as_place(self.path).parts), "")


class Committee(NamedTuple):
    changes_headline: str | None
    changes: list[Remark]
    decisions_headline: Para | None
    decisions: list[tuple[Heading, list[Remark]]]

    def changes_of(self, entry: Entry) -> list[str]:
        return [text for remark in self.changes if remark.entry is entry for text in remark.texts]

    def void_decisions_on(self, entry: Entry) -> list[str]:
        """A decision that is in force stands with its finding instead."""
        remarks = (remark for title, own in self.decisions if title.tone == "warn" for remark in own)
        return [text for remark in remarks if remark.entry is entry for text in remark.texts]


def committee_of(shown: Results, entries: Entries) -> Committee:
    if not isinstance(shown, ReviewedResults):
        return Committee(None, [], None, [])
    placed = [(place_of(each.result.experiment, shown.paths), each) for each in entries if each.result.experiment]
    changes = [
        Remark(path, _only([entry for place, entry in placed if place == Place(path)]), [*map(review.change_line, own)])
        for path, own in grouped(shown.changes, lambda each: each.path).items()
    ]

    def named(path: str) -> Entry | None:
        return _only([entry for place, entry in placed if names_place(Place(path), place)])

    decisions = [
        (title, [Remark(each.path, named(each.path), [review.decision_text(each)]) for each in own])
        for title, own in review.decision_groups(shown)
    ]
    all_apply = all(each.state == "applied" for each in shown.decisions)
    return Committee(
        review.changes_headline(shown) if shown.since else None,
        changes,
        Para(review.decisions_headline(shown), None if all_apply else "warn") if shown.decisions_file else None,
        decisions,
    )


def _only(entries: list[Entry]) -> Entry | None:
    """Where a check covers several rounds, one place may hold a result of each, and then it names none."""
    return entries[0] if len(entries) == 1 else None
