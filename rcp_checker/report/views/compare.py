"""`rcp-tool compare`."""

import collections
from collections.abc import Iterator, Sequence

from rcp_checker.analysis.compare.comparison import Change, ChangeVerdict, Comparison, Pair, SettingChange
from rcp_checker.analysis.compare.measure import RcpVerdict, metric_label
from rcp_checker.base.values import Hidden, grouped
from rcp_checker.base.words import compact, counted, figure, listed, quoted, signed_percent
from rcp_checker.judging.verdict import Status
from rcp_checker.report.document import Block, Facts, Heading, Para, Row, Table, Tone, finding_items, note_items
from rcp_checker.stats.change import Summary

_TONES: dict[ChangeVerdict, Tone | None] = {
    "regressed": "bad",
    "improved": "good",
    "within-noise": None,
    "too-few-runs": "warn",
}
_IN_THE_RCP_TEST: dict[Status, str] = {
    "pass": "passes the RCP test",
    "fail": "fails the RCP test",
    "missing-rcp": "has no RCP to pass",
    "invalid": "is not a valid result",
    "incomplete": "has no RCP verdict yet",
    "skipped": "is exempt from the RCP test",
    "error": "could not be given the RCP test",
}


def pair_label(pair: Pair) -> str:
    return (" on ".join(filter(None, (pair.benchmark, pair.system))) or pair.candidate) + _group(pair)


def _group(pair: Pair) -> str:
    return f" ({pair.group})" if pair.group else ""


def comparison_blocks(comparison: Comparison, verbose: bool = False) -> list[Block]:
    """The conclusion, and then pair by pair."""
    pairs = _shown(comparison, verbose)
    blocks = _opening(comparison, pairs)
    for pair in pairs:
        title = f"{pair.benchmark + ': ' if pair.benchmark else ''}{pair.base} -> {pair.candidate}{_group(pair)}"
        verdicts = [(f"{name} ({each.status})", _reason(each)) for name, each in _rcp_verdicts(pair)]
        blocks += [Heading(title), *([Facts(verdicts)] if verdicts else [])]
        blocks += [
            Table(("", "change", "95% interval", ""), "<>><", [_verdict_row(pair, each) for each in pair.metrics]),
            *note_items(_remarks(pair, verbose)),
            *([_figures(pair)] if verbose or len(comparison.pairs) == 1 else []),
        ]
    return [*blocks, *_which_means(pairs), *_not_compared(comparison)]


def grouped_blocks(comparison: Comparison, verbose: bool = False) -> list[Block]:
    """The conclusion, and then verdict by verdict, for a pull request."""
    pairs = _shown(comparison, verbose)
    blocks = _opening(comparison, pairs)
    if verdicts := [
        _rcp_row(pair, pair.base_rcp, pair.candidate_rcp) for pair in pairs if pair.base_rcp and pair.candidate_rcp
    ]:
        blocks += [
            Heading("RCP test"),
            Table(("base", "candidate", "the candidate's reason"), "<<<", verdicts, "result"),
        ]
    header = ("metric", "base: mean, median, stdev", "candidate: mean, median, stdev", "change", "95% interval", "")
    changes = sorted(((pair, c) for pair in pairs for c in pair.metrics), key=lambda each: _order(each[1]))
    for label, alike in grouped(changes, lambda each: each[1].label).items():
        rows = [
            Row(
                (_headline(c), _side(c.base), _side(c.candidate), *_change_cells(c), "beyond the tolerance" * c.failed),
                group=pair_label(pair),
            )
            for pair, c in alike
        ]
        blocks += [Heading(label.capitalize()), Table(header, "<>>>><", rows, "result")]
    notes = [f"{pair_label(pair)}: {note}" for pair in pairs for note in _remarks(pair, verbose)]
    return [
        *blocks,
        *([Heading("Notes")] if notes else []),
        *note_items(notes),
        *_which_means(pairs),
        *_not_compared(comparison),
    ]


def _which_means(pairs: Sequence[Pair]) -> list[Block]:
    text = "The RCP test's mean is trimmed of the fastest and slowest runs. A change compares the untrimmed means."
    return [Para(text, "dim")] if any(map(_rcp_verdicts, pairs)) else []


def _shown(comparison: Comparison, verbose: bool) -> list[Pair]:
    """Rejected candidates come first. A single pair is the very thing that was asked about, so it is always shown."""
    pairs = (pair for pair in comparison.pairs if verbose or not pair.unchanged or len(comparison.pairs) == 1)
    return sorted(pairs, key=lambda pair: not pair.rejected)


def _order(change: Change) -> tuple[bool, int]:
    return not change.void, list(_TONES).index(change.verdict)


def _opening(comparison: Comparison, shown: Sequence[Pair]) -> list[Block]:
    pairs = comparison.pairs
    if not pairs:
        cause = "of the errors below" if comparison.findings else "no two results have the same benchmark and system"
        return [Para(f"Nothing was compared, because {cause}.", "bad")]
    sentences = _of_one_pair(pairs[0]) if len(pairs) == 1 else _of_many_pairs(pairs)
    tone: Tone = "bad" if comparison.exit_code() or any(pair.rejected for pair in pairs) else "strong"
    blocks: list[Block] = [Para(" ".join([*sentences, *_of_the_gate(comparison)]), tone)]
    if any(change.void for pair in pairs for change in pair.metrics):
        advice = (
            "A candidate that is rejected cannot be submitted, so its better figures are no gain. "
            "`rcp-check CANDIDATE --explain` looks for the cause."
        )
        blocks.append(Para(advice))
    if hidden := len(pairs) - len(shown):
        blocks.append(Para(f"Nothing changed in {counted(hidden, 'pair')}, which --verbose shows too.", "dim"))
    return blocks


def _of_one_pair(pair: Pair) -> Iterator[str]:
    if pair.base_rcp and pair.candidate_rcp:
        base, candidate = map(_in_the_rcp_test, (pair.base_rcp, pair.candidate_rcp))
        yield f"Each side {base}." if base == candidate else f"The candidate {candidate}. The base {base}."
    yield from (_of_one_metric(change) for change in pair.metrics[:2])


def _in_the_rcp_test(verdict: RcpVerdict) -> str:
    if not verdict.can_pass:
        return "is incomplete, and cannot pass the RCP test"
    return _IN_THE_RCP_TEST[verdict.status] + ", and converges too fast so far" * verdict.is_under_limit


def _of_one_metric(change: Change) -> str:
    name, amount = f"The {metric_label(change.metric)}", signed_percent(change.change_percent)
    if change.by_failed_runs:
        return f"Too many runs of the {'base' if change.verdict != 'regressed' else 'candidate'} did not converge."
    if change.verdict == "within-noise":
        return f"{name} did not change beyond noise."
    if change.verdict == "too-few-runs":
        return f"{name} changed by {amount}, but there are too few runs to tell that from noise."
    return f"{name} changed by {amount}." if change.void else f"{name} {change.verdict} ({amount})."


def _of_many_pairs(pairs: Sequence[Pair]) -> Iterator[str]:
    if any(pair.candidate_rcp for pair in pairs):
        bases = sum(bool(pair.base_rcp and pair.base_rcp.rejected) for pair in pairs)
        candidates = sum(pair.rejected for pair in pairs)
        yield (
            f"Of the {len(pairs):,} pairs, the RCP test rejects the candidate in {candidates or 'none'} and the base "
            f"in {bases or 'none'}."
        )
    changes = sorted((change for pair in pairs for change in pair.metrics), key=_order)
    counts = collections.Counter("better but rejected" if change.void else change.label for change in changes)
    parts = ", ".join(f"{count} {label}" for label, count in counts.items())
    yield f"The {len(pairs):,} pairs have {counted(len(changes), 'metric')}: {parts}."


def _of_the_gate(comparison: Comparison) -> Iterator[str]:
    if gate := comparison.gate:
        failed = sum(change.failed for pair in comparison.pairs for change in pair.metrics)
        outcome = ("The tolerance is kept", "The tolerance is exceeded", "Not all could be compared")
        count = f"{counted(failed, 'metric')} {'are' if failed > 1 else 'is'}" if failed else "no metric is"
        yield f"{outcome[comparison.exit_code()]}: {count} {gate.fail_on} by over {gate.tolerance:g}%."


def _rcp_verdicts(pair: Pair) -> list[tuple[str, RcpVerdict]]:
    sides = (("Base", pair.base_rcp), ("Candidate", pair.candidate_rcp))
    return [(name, verdict) for name, verdict in sides if verdict]


def _reason(verdict: RcpVerdict) -> str:
    """A rejection can come from the wrong round's RCPs, so it names the ruleset."""
    assumed = ", which is assumed. Give --ruleset to choose" * verdict.ruleset_assumed
    return verdict.reason + f" The ruleset is {verdict.ruleset}{assumed}." * verdict.rejected


def _rcp_row(pair: Pair, base: RcpVerdict, candidate: RcpVerdict) -> Row:
    return Row((base.status, candidate.status, _reason(candidate)), group=pair_label(pair))


def _figures(pair: Pair) -> Table:
    rows = [
        Row((name, str(side.runs), *map(figure, (side.mean, side.median, side.stdev))), group=_headline(change))
        for change in pair.metrics
        for name, side in (("base", change.base), ("candidate", change.candidate))
    ]
    return Table(("", "runs", "untrimmed mean", "median", "stdev"), "<>>>>", rows)


def _headline(change: Change) -> str:
    unit = f"{change.unit}, " if change.unit else ""
    return f"{metric_label(change.metric)} ({unit}{change.better} is better)"


def _side(side: Summary) -> str:
    return f"{', '.join(map(compact, (side.mean, side.median, side.stdev)))} ({counted(side.runs, 'run')})"


def _change_cells(change: Change) -> tuple[str, str]:
    interval = " to ".join(map(signed_percent, change.interval_percent or ()))
    return signed_percent(change.change_percent), interval or "-"


def _verdict_row(pair: Pair, change: Change) -> Row:
    doubtful = change.verdict == "improved" and pair.candidate_rcp and pair.candidate_rcp.is_under_limit
    verdict = change.label + ", if it passes" * bool(doubtful and not change.void) + ", FAILS" * change.failed
    tone = "bad" if change.failed else "warn" if change.void or doubtful else _TONES[change.verdict]
    return Row((metric_label(change.metric), *_change_cells(change), verdict), tone)


def _remarks(pair: Pair, verbose: bool) -> list[str]:
    needed = next((change.runs_needed for change in pair.metrics if change.runs_needed), None)
    shortage = [f"It takes {needed} runs on each side to tell a change from noise."] if needed else []
    changed = listed(map(_setting, pair.settings_changed))
    remarks = (str(remark) if verbose else remark.text for remark in pair.remarks)
    return [*shortage, *remarks, *([f"These settings changed: {changed}."] if changed else [])]


def _setting(change: SettingChange) -> str:
    if isinstance(change.base, Hidden) and isinstance(change.candidate, Hidden):
        return change.key
    base, candidate = ("not logged" if value is None else quoted(value) for value in (change.base, change.candidate))
    return f"{change.key} from {base} to {candidate}"


def _not_compared(comparison: Comparison) -> list[Block]:
    unpaired = [f"Only the base has {path}" for path in comparison.only_in_base]
    unpaired += [f"Only the candidate has {path}" for path in comparison.only_in_candidate]
    blocks = [*finding_items(comparison.findings), *note_items(unpaired)]
    return [Heading("Not compared", 3), *blocks] if blocks else []
