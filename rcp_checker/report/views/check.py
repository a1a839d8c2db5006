"""Many results: a row for each, then what needs attention, then the totals."""

import collections
import os
from collections.abc import Sequence
from dataclasses import replace

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import compact, fixed, listed, signed_percent
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.document import Block, Facts, Heading, Items, Para, Row, Table, finding_item
from rcp_checker.report.views.phrases import basis, below, common_root, status_label, tone_of, totals
from rcp_checker.report.views.result import NEXT_STEPS, result_blocks

HEADER = ("result", "batch", "status", "mean", "limit", "margin", "factor", "score")
ALIGN = "<><>>>>>"
LONGEST_NAME = 20
KEY = "A mean at or above the limit passes. Scores are minutes. A ! marks a finding."


def check_blocks(shown: Results, detailed: bool = False) -> list[Block]:
    root = common_root(shown)
    if len(shown.checked) == 1 and shown:
        return result_blocks(shown[0])
    blocks: list[Block] = [block for result in shown if detailed for block in result_blocks(result)]
    if facts := [*([("Results in", root)] if root else []), *basis(shown.checked)]:
        blocks.append(Facts(facts))
    if shown:
        blocks += [_table(shown, root), Para(KEY, "dim")]
    blocks += _remarks([result for result in shown if not result.needs_attention], root)
    blocks += attention_blocks([result for result in shown if result.needs_attention], root)
    return [*blocks, Para(totals(shown), "strong")]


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


def _own_findings(result: Result) -> list[Finding]:
    """An assumed ruleset is said once, at the top."""
    return [finding for finding in result.findings if finding.code != "assumed-ruleset"]


def _remarks(results: Sequence[Result], root: str) -> list[Block]:
    """Why results were skipped, and their notes, each kind once."""
    paths = collections.defaultdict(list)
    for result in results:
        remarks = [f"skipped: {result.reason}"] if result.status == "skipped" else []
        remarks += [f"note [{f.code}] {f.message}" for f in _own_findings(result)]
        for remark in dict.fromkeys(remarks):
            paths[remark].append(below(result.path, root))
    items = [Para(f"{remark} In {listed(where, 2)}.", "dim") for remark, where in paths.items()]
    return [Heading("Notes", 3), Items(items)] if items else []


def attention_blocks(results: Sequence[Result], root: str) -> list[Block]:
    """The gravest last, where a terminal leaves it in view."""
    blocks: list[Block] = [Heading(f"Needs attention ({len(results)})")] if results else []
    for result in sorted(results, key=lambda result: result.exit_code()):
        items = [finding_item(finding) for finding in _own_findings(result)]
        if result.status not in ("pass", "invalid", "error"):  # For the last two, a finding gives the reason.
            items.insert(0, Para(result.reason))
        title = f"{status_label(result).upper()}  {below(result.path, root)}"
        blocks += [Heading(title, 3, tone_of(result)), Items(items)]
    if any(result.status in NEXT_STEPS and not result.bypassed for result in results):
        blocks.append(Para("Check one of these folders alone to see its runs and what to do next."))
    return blocks
