"""The lists of what needs attention, one for each cause."""

from collections.abc import Collection, Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.base.findings import codes as registered
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted
from rcp_checker.judging.attention import Cause, Concern, causes, note_counts
from rcp_checker.judging.results import Results
from rcp_checker.report.document import SEVERITY_TONES, Block, Heading, Items, Para
from rcp_checker.report.views.next_step import step_for_code, step_or_mend
from rcp_checker.report.views.phrases import below, cause_label, concern_line
from rcp_checker.report.views.review import has_decisions
from rcp_checker.report.views.totals import by_status


def attention_blocks(shown: Results, codes: Collection[str], root: str) -> list[Block]:
    blocks: list[Block] = []
    for cause in causes(shown, codes):
        title = f"{cause_label(cause)}: {counted(result_count(cause), 'result')}"
        alike = grouped(cause.concerns, lambda concern: concern.finding.message if concern.finding else "").values()
        items = [item for each in alike for item in _items(each, root, has_decisions(shown))]
        blocks += [Heading(title, 3, SEVERITY_TONES[cause.severity]), Items(items)]
    return blocks


def _items(concerns: Sequence[Concern], root: str, fingerprints: bool) -> Iterator[Para]:
    """What the written rules ask of an organisation's file is said once. A decision needs each result's own line."""
    for same in grouped(concerns, lambda each: _shared_file(each) or id(each)).values():
        if len(same) > 1 and not fingerprints:
            yield Para(f"{counted(len(same), 'result')}: {concern_line(same[0], root)}")
        else:
            yield from (_item(each, root, fingerprints) for each in same)


def _shared_file(concern: Concern) -> str | None:
    finding = concern.finding
    return finding.file if finding and not finding.logs and registered()[finding.code].group == "written" else None


def _item(concern: Concern, root: str, fingerprints: bool) -> Para:
    fingerprint = concern.result.runs_fingerprint if fingerprints and concern.finding else None
    runs = f" [runs {fingerprint}]" if fingerprint else ""
    return Para(f"{below(concern.result.path, root)}{runs}: {concern_line(concern, root)}")


def note_count_blocks(shown: Results, verbose: bool, but: str = "") -> list[Block]:
    """Among many results a note is only counted. The report says elsewhere if it has assumed a ruleset."""
    notes = [f"{code} ({count})" for code, count in note_counts(shown) if code not in ("assumed-ruleset", but)]
    return [Para(f"Notes: {', '.join(notes)}.{' --verbose shows them.' * (not verbose)}", "dim")] if notes else []


def statuses_first(shown: Results) -> list[Cause]:
    """The causes for a reader who can filter by status: each status but a pass has a list, and the findings follow.

    A finding that is the reason for a status is named with that status alone.
    """
    refused = by_status([each for each in shown if each.needs_attention and each.status not in ("pass", "skipped")])
    lists = [Cause(label, "error", [Concern(each, None) for each in own]) for label, own in reversed(refused.items())]
    for cause in causes(shown):
        if rest := [
            each for each in cause.concerns if each.finding and not _is_reason(each.finding, each.result.reason)
        ]:
            lists.append(cause._replace(concerns=rest))
    return lists


def _is_reason(finding: Finding, reason: str) -> bool:
    return reason in (finding.message, str(finding))


def result_count(cause: Cause) -> int:
    return len({concern.result.path for concern in cause.concerns})


def shared_step(cause: Cause) -> str | None:
    """What to do next, if that is the same for the whole list."""
    if cause.concerns[0].finding:
        return step_for_code(cause.name)
    steps = {step_or_mend(concern.result) for concern in cause.concerns}
    return steps.pop() if len(steps) == 1 else None
