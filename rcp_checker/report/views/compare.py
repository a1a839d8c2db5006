"""`rcp-tool compare`."""

import collections

from rcp_checker.analysis.compare.comparison import Change, ChangeVerdict, Comparison, Pair, SettingChange
from rcp_checker.analysis.compare.measure import metric_label
from rcp_checker.base.words import compact, counted, figure, listed, quoted, signed_percent
from rcp_checker.report.document import Block, Heading, Para, Row, Table, Tone, finding_items, note_items
from rcp_checker.stats.change import Summary

_TONES: dict[ChangeVerdict, Tone | None] = {
    "regressed": "bad",
    "improved": "good",
    "within-noise": None,
    "too-few-runs": "warn",
}


def pair_label(pair: Pair) -> str:
    return " on ".join(filter(None, (pair.benchmark, pair.system))) or pair.candidate


def comparison_blocks(comparison: Comparison) -> list[Block]:
    """Pair by pair."""
    blocks: list[Block] = []
    for pair in comparison.pairs:
        rows = [
            Row((name, str(side.runs), *map(figure, (side.mean, side.median, side.stdev))), group=_headline(change))
            for change in pair.metrics
            for name, side in (("base", change.base), ("candidate", change.candidate))
        ]
        blocks += [
            Heading(f"{pair.benchmark + ': ' if pair.benchmark else ''}{pair.base} -> {pair.candidate}"),
            Table(("", "runs", "mean", "median", "stdev"), "<>>>>", rows),
            Table(("", "change", "95% interval", ""), "<>><", [_verdict_row(change) for change in pair.metrics]),
            *note_items(_remarks(pair)),
        ]
    return [*blocks, *_ending(comparison)]


def grouped_blocks(comparison: Comparison) -> list[Block]:
    """Verdict by verdict, for a pull request."""
    blocks: list[Block] = []
    header = ("metric", "base: mean, median, stdev", "candidate: mean, median, stdev", "change", "95% interval", "")
    for verdict in _TONES:
        rows = [
            Row(
                (_headline(c), _side(c.base), _side(c.candidate), *_change_cells(c), "fails" * c.failed),
                group=pair_label(pair),
            )
            for pair in comparison.pairs
            for c in pair.metrics
            if c.verdict == verdict
        ]
        if rows:
            blocks += [Heading(_words(verdict).capitalize()), Table(header, "<>>>><", rows, "result")]
    notes = [f"{pair_label(pair)}: {note}" for pair in comparison.pairs for note in _remarks(pair)]
    return [*blocks, *([Heading("Notes")] if notes else []), *note_items(notes), *_ending(comparison)]


def _words(verdict: str) -> str:
    return verdict.replace("-", " ")


def _headline(change: Change) -> str:
    unit = f"{change.unit}, " if change.unit else ""
    return f"{metric_label(change.metric)} ({unit}{change.better} is better)"


def _side(side: Summary) -> str:
    return f"{', '.join(map(compact, (side.mean, side.median, side.stdev)))} ({counted(side.runs, 'run')})"


def _change_cells(change: Change) -> tuple[str, str]:
    interval = " to ".join(map(signed_percent, change.interval_percent or ()))
    return signed_percent(change.change_percent), interval or "-"


def _verdict_row(change: Change) -> Row:
    verdict = _words(change.verdict) + ", FAILS" * change.failed
    return Row(
        (metric_label(change.metric), *_change_cells(change), verdict),
        "bad" if change.failed else _TONES[change.verdict],
    )


def _remarks(pair: Pair) -> list[str]:
    needed = next((change.runs_needed for change in pair.metrics if change.runs_needed), None)
    shortage = [f"Too few runs to tell a change from noise: {needed} on each side would do."] if needed else []
    settings = [f"Settings changed: {listed(map(_setting, pair.settings_changed))}."] if pair.settings_changed else []
    return [*shortage, *pair.notes, *settings]


def _setting(change: SettingChange) -> str:
    base, candidate = ("not logged" if value is None else quoted(value) for value in (change.base, change.candidate))
    return f"{change.key} from {base} to {candidate}"


def _ending(comparison: Comparison) -> list[Block]:
    unpaired = [f"Only in the base: {path}" for path in comparison.only_in_base]
    unpaired += [f"Only in the candidate: {path}" for path in comparison.only_in_candidate]
    blocks: list[Block] = [Heading("Not compared", 3)] if unpaired or comparison.findings else []
    blocks += [*note_items(unpaired), *finding_items(comparison.findings)]
    changes = [change for pair in comparison.pairs for change in pair.metrics]
    if not changes:
        return [*blocks, Para("Nothing was compared. Results pair by benchmark and system.", "bad")]
    counts = collections.Counter(change.verdict for change in changes)
    parts = ", ".join(f"{counts[verdict]} {_words(verdict)}" for verdict in _TONES if counts[verdict])
    line = f"{counted(len(comparison.pairs), 'pair')}, {counted(len(changes), 'metric')}: {parts}."
    if gate := comparison.gate:
        failed = sum(change.failed for change in changes)
        outcome = ("PASS", "FAIL", "Not all could be compared")[comparison.exit_code()]
        line += f" {outcome}: {failed or 'none'} {gate.fail_on} by over {gate.tolerance:g}%."
    return [*blocks, Para(line, "strong")]
