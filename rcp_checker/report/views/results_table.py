"""The results table for a reader. A terminal is too narrow for a column a benchmark, so each result has a line."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import field

from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, fixed
from rcp_checker.judging.table import ResultsTable, SystemRow, TableEntry
from rcp_checker.report.document import Block, Para, Row, Table
from rcp_checker.report.views.score import energy_phrase

_KEY = "A score is the time to train in minutes, as the verify script gives it once it has rewritten scaling.json."
_FILED_KEY = "A score is the time to train in minutes, with each scaling.json as it is filed."
_BOTH_KEY = "A published table takes scaling.json as it is filed, and --as-filed makes that table."
_REFUSED_KEY = "A refused log does not comply with the rules, and counts as the slowest run."
_PRECISION_KEY = "The precisions are the lowest that the logs declare for linear layers, attention and communication."


class Scores(Table, frozen=True):
    """A page has room for a column a benchmark, and lays out `divisions` in place of the rows."""

    divisions: dict[str, ResultsTable] = field(default_factory=dict)


class _Column(NamedTuple):
    header: str
    align: str
    cell: Callable[[TableEntry], str]
    """It is empty where the entry has nothing to say. A column without any text is left out."""


def _precisions(entry: TableEntry) -> str:
    return "/".join(entry.precisions.get(part, "-") for part in ("linear", "attn", "comm")) if entry.precisions else ""


def _remark(entry: TableEntry) -> str:
    if not entry.accepted:
        return "not accepted"
    return f"{counted(len(entry.not_compliant), 'log')} refused" if entry.not_compliant else ""


_COLUMNS = (
    _Column("benchmark", "<", lambda entry: entry.benchmark),
    _Column("score", ">", lambda entry: fixed(entry.score_minutes)),
    _Column("factor", ">", lambda entry: fixed(entry.scaling_factor, 4)),
    _Column("as filed", ">", lambda entry: fixed(entry.filed_score_minutes) if entry.differs_as_filed else ""),
    _Column("energy", ">", lambda entry: "" if entry.energy_joules is None else energy_phrase(entry.energy_joules)),
    _Column("weak scaling", ">", lambda each: counted(n, "model") if (n := each.number_of_models) is not None else ""),
    _Column("precisions", "<", _precisions),
    _Column("", "<", _remark),
)


def table_blocks(table: ResultsTable, as_filed: bool) -> list[Block]:
    columns = [column for column in _COLUMNS if any(map(column.cell, table.entries))]
    rows = [
        Row([column.cell(entry) for column in columns], None if entry.accepted else "bad", _system_label(row))
        for row in table.rows
        for entry in row.entries
    ]
    header, align = [column.header for column in columns], "".join(column.align for column in columns)
    key = [_FILED_KEY if as_filed else _KEY]
    if any(entry.differs_as_filed for entry in table.entries):
        key.append(_BOTH_KEY)
    if any(each.accepted and each.not_compliant and each.number_of_models is None for each in table.entries):
        key.append(_REFUSED_KEY)
    if any(entry.precisions for entry in table.entries):
        key.append(_PRECISION_KEY)
    return [Scores(header, align, rows, "system", divisions=by_division(table)), Para(" ".join(key), "dim")]


def by_division(table: ResultsTable) -> dict[str, ResultsTable]:
    """Scores compare only within a division. Each part has its title, and the benchmarks that it has a result for."""
    parts = {}
    for division, rows in grouped(table.rows, lambda row: row.division or "unknown").items():
        benchmarks = sorted({entry.benchmark for row in rows for entry in row.entries})
        parts[f"{division} division"] = replace(table, rows=tuple(rows), benchmarks=tuple(benchmarks))
    return parts


def score_words(entry: TableEntry, in_full: bool) -> list[str]:
    """The score, and then the remarks on it. Where it leads to its result, the details are left to that."""
    words = [
        "no score" if entry.score_minutes is None else fixed(entry.score_minutes),
        f"as filed {fixed(entry.filed_score_minutes)}" if entry.differs_as_filed else "",
        _remark(entry) if in_full or not entry.accepted else "",
        "" if entry.number_of_models is None else counted(entry.number_of_models, "model"),
        "" if entry.energy_joules is None else energy_phrase(entry.energy_joules),
        f"factor {fixed(entry.scaling_factor, 4)}" if in_full and entry.scaling_factor not in (None, 1) else "",
        _precisions(entry) if in_full else "",
    ]
    return list(filter(None, words))


def _system_label(row: SystemRow) -> str:
    accelerators = f": {row.accelerators:,} x {row.accelerator or 'accelerator'}" if row.accelerators else ""
    return f"{row.organisation}/{row.system}{accelerators}{f' ({row.division})' * (row.division != 'closed')}"
