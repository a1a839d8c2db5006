"""`rcp-check`. For many results: the totals, a line for each concern, then a row for each result."""

import os
from collections.abc import Collection, Sequence
from dataclasses import replace

from rcp_checker.base.words import compact, counted, fixed, signed_percent
from rcp_checker.judging.attention import Cause, causes, note_counts
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.document import SEVERITY_TONES, Block, Facts, Heading, Items, Para, Row, Table
from rcp_checker.report.views.phrases import (
    basis,
    below,
    cause_label,
    common_root,
    concern_line,
    tone_of,
    totals,
)
from rcp_checker.report.views.result import result_blocks

HEADER = ("result", "batch", "status", "mean", "limit", "margin", "factor", "score")
ALIGN = "<><>>>>>"
LONGEST_NAME = 20
KEY = (
    "A mean at or above the limit passes. Scores are minutes. A ! marks a finding. Check one folder alone to see its "
    "runs, and what to do next."
)
LONG_TABLE = 20


def check_blocks(shown: Results, detailed: bool = False, codes: Collection[str] = ()) -> list[Block]:
    """`codes` narrows the list of concerns to these findings."""
    if len(shown.checked) == 1 and shown:
        return result_blocks(shown[0])
    root = common_root(shown)
    blocks: list[Block] = [Para(totals(shown), "strong")]
    for cause in causes(shown, codes):
        blocks += _cause_blocks(cause, root)
    if notes := [f"{code} ({count})" for code, count in note_counts(shown) if code != "assumed-ruleset"]:
        blocks.append(Para(f"Notes: {', '.join(notes)}.{' --verbose shows them.' * (not detailed)}", "dim"))
    if facts := [*([("Results in", root)] if root else []), *basis(shown.checked)]:
        blocks.append(Facts(facts))
    if shown:
        blocks += [_table(shown, root), Para(KEY, "dim")]
    blocks += [block for result in shown if detailed for block in result_blocks(result)]
    # A terminal leaves only the end of a long report in view.
    return [*blocks, Para(totals(shown), "strong")] if detailed or len(shown) > LONG_TABLE else blocks


def _cause_blocks(cause: Cause, root: str) -> list[Block]:
    count = len({concern.result.path for concern in cause.concerns})
    title = Heading(f"{cause_label(cause)}: {counted(count, 'result')}", 3, SEVERITY_TONES[cause.severity])
    paths: dict[str, list[Para]] = {}
    for concern in cause.concerns:
        line = Para(f"{below(concern.result.path, root)}: {concern_line(concern, root)}")
        paths.setdefault(concern.finding.message if concern.finding else "", []).append(line)
    return [title, Items([line for alike in paths.values() for line in alike])]


def _table(results: Sequence[Result], root: str) -> Table:
    rows = [_row(result, root) for result in results]
    if all(row.group == "." for row in rows):
        return Table(HEADER, ALIGN, [replace(row, group="") for row in rows])
    return Table(HEADER, ALIGN, rows, "folder")


def _row(result: Result, root: str) -> Row:
    group, name = os.path.split(below(result.path, root))
    if len(name) > LONGEST_NAME:
        group, name = os.path.join(group, name), (result.benchmark or "-")[:LONGEST_NAME]
    status = "bypassed" if result.bypassed else result.status
    cells = (
        name,
        "-" if result.batch_size is None else f"{result.batch_size:.15g}",
        status + "!" * (result.needs_attention and status in ("pass", "skipped")),
        compact(result.mean),
        compact(result.min_mean),
        signed_percent(result.margin_percent),
        fixed(result.scaling_factor, 3),
        fixed(result.score_minutes),
    )
    return Row(cells, None if tone_of(result) == "good" else tone_of(result), group or ".")
