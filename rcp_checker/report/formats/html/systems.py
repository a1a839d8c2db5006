"""The results table in the review, with a row for each system. Each score leads to its result."""

from collections.abc import Sequence
from typing import NamedTuple

from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, fixed
from rcp_checker.judging.pipeline import table as published
from rcp_checker.report.formats.html.entries import Entries
from rcp_checker.report.views.official import energy_phrase


class Score(NamedTuple):
    anchor: str
    minutes: str
    accepted: bool
    remarks: list[str]


class SystemLine(NamedTuple):
    system: published.SystemRow
    cells: list[list[Score]]
    """One for each benchmark. In HPC a cell may hold both a strong and a weak result."""


class SystemsTable(NamedTuple):
    ruleset: str
    benchmarks: Sequence[str]
    lines: list[SystemLine]


def systems_tables(entries: Entries) -> list[SystemsTable]:
    """Each round has a table of its own."""
    rounds = grouped((entry.result for entry in entries), lambda result: f"{result.usage} {result.ruleset}")
    tables = {ruleset: published.results_table(results) for ruleset, results in rounds.items()}
    return [
        SystemsTable(ruleset, table.benchmarks, [_line(row, table.benchmarks, entries) for row in table.rows])
        for ruleset, table in tables.items()
        if table.rows
    ]


def _line(row: published.SystemRow, benchmarks: Sequence[str], entries: Entries) -> SystemLine:
    own = grouped(row.entries, lambda entry: entry.benchmark)
    return SystemLine(row, [[_score(entry, entries) for entry in own.get(name, ())] for name in benchmarks])


def _score(entry: published.Entry, entries: Entries) -> Score:
    remarks = [
        "" if entry.accepted else "not accepted",
        "" if entry.number_of_models is None else counted(entry.number_of_models, "model"),
        "" if entry.energy_joules is None else energy_phrase(entry.energy_joules),
    ]
    minutes = "no score" if entry.score_minutes is None else fixed(entry.score_minutes)
    return Score(entries.anchors[entry.path], minutes, entry.accepted, list(filter(None, remarks)))
