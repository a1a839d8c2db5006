"""What each result would gain by borrowing hyperparameters."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, figure, fixed, listed, quoted
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.document import Block, Heading, Para, note_items
from rcp_checker.report.views.phrases import below, common_root
from rcp_checker.report.views.review import Statement

if TYPE_CHECKING:
    from rcp_checker.judging.donors import Donor

MOST_SHOWN = 3
KEY = (
    "A gain is counted at the result's own throughput and after RCP scaling, which caps it. Its 95% interval allows "
    "for the number of settings that were compared, and a new set of runs adds its own luck. A result may borrow once, "
    "and takes the donor's hyperparameters as a group. A precision that the logs do not declare may differ too."
)


class Offers(NamedTuple):
    asked: int
    gains: list[Statement]
    """The largest comes first."""
    reasons: dict[str, list[Result]]
    """Why the other results have no donor."""


def offers_of(shown: Results) -> Offers:
    asked, root = [(each, each.borrowing) for each in shown if each.borrowing], common_root(shown)
    gaining = sorted(((each, own.donors) for each, own in asked if own.donors), key=lambda x: -x[1][0].gain_percent)
    gains = [Statement(below(each.path, root), _best_donors(each, donors), each) for each, donors in gaining]
    by_reason = grouped(asked, lambda each: each[1].reason)
    return Offers(len(asked), gains, {why: [each for each, _ in alike] for why, alike in by_reason.items() if why})


def _best_donors(result: Result, donors: "Sequence[Donor]") -> list[str]:
    lines, rest = [donor_line(result, each) for each in donors[:MOST_SHOWN]], donors[MOST_SHOWN:]
    return [*lines, f"The JSON report has {counted(len(rest), 'further donor')}."] if rest else lines


def borrowing_blocks(shown: Results) -> list[Block]:
    (asked, gains, reasons), root = offers_of(shown), common_root(shown)
    if not asked:
        return []
    blocks: list[Block] = [Heading(f"Borrowing: {len(gains)} of {counted(asked, 'result')} could gain")]
    for each in gains:
        blocks += [Heading(each.path, 3), *note_items(each.texts)]
    for reason, alike in reasons.items():
        blocks.append(Para(f"{reason} This holds for {listed((below(each.path, root) for each in alike), 6)}."))
    return [*blocks, Para(KEY, "dim")] if gains else blocks


def borrowing_lines(result: Result) -> Iterator[str]:
    if result.borrowing:
        yield from [donor_line(result, each) for each in result.borrowing.donors] or [result.borrowing.reason]


def donor_line(result: Result, donor: "Donor") -> str:
    low, high = donor.gain_interval
    place = donor.path.removeprefix(os.path.dirname(result.experiment.package.root or "") + os.sep)
    changes = (f"{key} from {quoted(result.settings[key])} to {quoted(value)}" for key, value in donor.settings.items())
    software = " and ".join(f"its {key} is {quoted(value)}" for key, value in donor.software.items())
    drop = 100 * (1 - donor.score_minutes / result.score_minutes) if donor.score_minutes and result.score_minutes else 0
    luck = ". The rest of that difference is the bad luck of its present runs" * (drop > donor.gain_percent + 0.1)
    return (
        f"The settings of {place} would gain {donor.gain_percent:.1f}% ({low:.1f}% to {high:.1f}%), for a score of "
        f"{fixed(donor.score_minutes)} min in place of {fixed(result.score_minutes)}{luck}. "
        f"Change {', '.join(changes)}. "
        f"The {donor.runs} runs with these settings have a mean of {figure(donor.mean)} {result.unit}, and the limit "
        f"is {figure(result.min_mean)}."
    ) + f" The donor differs in what cannot be borrowed, which may explain the gain: {software}." * bool(software)
