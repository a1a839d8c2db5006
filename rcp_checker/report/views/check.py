"""`rcp-check`. For many results: the totals, a line for each concern, then a row for each result."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from rcp_checker.base.structs import replace
from rcp_checker.base.words import compact, fixed, signed_percent
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.document import Block, Facts, Para, Row, Table
from rcp_checker.report.views.attention import attention_blocks, note_count_blocks
from rcp_checker.report.views.borrowing import borrowing_blocks
from rcp_checker.report.views.phrases import basis, below, common_root, tone_of
from rcp_checker.report.views.result import result_blocks
from rcp_checker.report.views.review import change_blocks, decision_blocks
from rcp_checker.report.views.totals import totals_line

HEADER = ("result", "batch", "status", "mean", "limit", "margin", "factor", "score")
ALIGN = "<><>>>>>"
LONGEST_NAME = 20
KEY = (
    "A mean at or above the limit passes, and scores are in minutes. A ! after a status, as in pass!, means that the "
    "result also has a warning or an error, which is listed above. Check one folder alone to see its runs, and what "
    "to do next."
)
ASSUMPTION = "A score here assumes that the logs comply with the rules. `rcp-check --comply` checks that."
LONG_TABLE = 20


FILED_KEY = ' Where scaling.json as it is filed gives another score, "filed" is that one.'


def check_blocks(shown: Results, verbose: bool = False, codes: Collection[str] = ()) -> list[Block]:
    """`codes` narrows the list of concerns to these findings."""
    detailed = verbose or any(result.explanation for result in shown)
    if len(shown.checked) == 1 and shown:
        own = [*result_blocks(shown[0], verbose), *borrowing_blocks(shown)]
        return [*change_blocks(shown), *own, *decision_blocks(shown), *_assumption(shown)]
    root = common_root(shown)
    blocks: list[Block] = [*change_blocks(shown), Para(totals_line(shown), "strong")]
    blocks += attention_blocks(shown, codes, root)
    blocks += decision_blocks(shown)
    blocks += note_count_blocks(shown, detailed)
    if facts := [*([("Results in", root)] if root else []), *basis(shown.checked)]:
        blocks.append(Facts(facts))
    if shown:
        filed = any(result.assessment.other_filed_minutes for result in shown)
        blocks += [_table(shown, root, filed), Para(KEY + FILED_KEY * filed, "dim"), *_assumption(shown)]
    blocks += [block for result in shown if detailed for block in result_blocks(result, verbose)]
    blocks += borrowing_blocks(shown)
    # A terminal leaves only the end of a long report in view.
    return [*blocks, Para(totals_line(shown), "strong")] if detailed or len(shown) > LONG_TABLE else blocks


def _assumption(results: Sequence[Result]) -> list[Block]:
    scored = [each for each in results if each.score_minutes is not None or each.time_to_train_all is not None]
    return [Para(ASSUMPTION, "dim")] if any(each.not_compliant is None for each in scored) else []


def _table(results: Sequence[Result], root: str, filed: bool) -> Table:
    header, align = (*HEADER, *["filed"] * filed), ALIGN + ">" * filed
    rows = [_row(result, root, filed) for result in results]
    if all(row.group == "." for row in rows):
        return Table(header, align, [replace(row, group="") for row in rows])
    return Table(header, align, rows, "folder")


class Figures(NamedTuple):
    margin: float | None = None
    factor: float | None = None
    score: float | None = None


def figures_of(result: Result) -> Figures:
    """They would mean nothing for logs that count in another unit than the RCPs."""
    if result.assessment.in_other_unit:
        return Figures()
    return Figures(result.margin_percent, result.assessment.factor or result.scaling_factor, result.score_minutes)


def status_mark(result: Result) -> str:
    return "!" * (result.needs_attention and result.status in ("pass", "skipped"))


def _row(result: Result, root: str, filed: bool) -> Row:
    group, name = os.path.split(below(result.path, root))
    if len(name) > LONGEST_NAME:
        group, name = os.path.join(group, name), (result.benchmark or "-")[:LONGEST_NAME]
    figures = figures_of(result)
    cells = (
        name,
        "-" if result.batch_size is None else f"{result.batch_size:.15g}",
        "bypassed" if result.bypassed else result.status + status_mark(result),
        compact(result.mean),
        compact(result.min_mean),
        signed_percent(figures.margin),
        fixed(figures.factor, 3),
        fixed(figures.score),
        *[fixed(minutes) if (minutes := result.assessment.other_filed_minutes) else ""] * filed,
    )
    return Row(cells, None if tone_of(result) == "good" else tone_of(result), group or ".")
