"""The table of a sweep, for `rcp-tool runs`."""

from collections.abc import Sequence
from typing import Any

from rcp_checker.analysis.forecast.live_status import Group
from rcp_checker.analysis.forecast.sweep import differing
from rcp_checker.base.words import compact, fixed, forecast_chance
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.report.document import Block, Heading, Para, Row, Tone
from rcp_checker.report.formats.text import LetteredTable
from rcp_checker.report.views.runs_answer import Trouble

SETTINGS_WIDTH = 30
"""This much of a terminal's line is left for the settings."""
LONGEST_VALUE = 24


def sweep_blocks(groups: Sequence[Group], troubles: Sequence[Trouble | None], machine: str) -> list[Block]:
    settings = [{key: _value(value) for key, value in each.items()} for each in differing(groups)]
    titles, too_long = _titles(settings)
    rows = [
        _row(group, own, found, in_columns=bool(titles))
        for group, own, found in sorted(zip(groups, settings, troubles, strict=True), key=lambda each: each[0].rank)
    ]
    header = ("rank", *titles, "runs", "mean", "chance", "score", "")
    first = groups[0]
    ruleset = f", ruleset {first.ruleset}" if first.ruleset else ""
    return [
        Heading(f"Sweep of {first.benchmark or 'no known benchmark'}{machine}{ruleset}"),
        LetteredTable(
            header, ">" * (len(header) - 1) + "<", rows, lettered=range(1, 1 + len(titles)) if too_long else range(0)
        ),
        Para(" ".join(filter(None, _explanations(groups))), "dim"),
    ]


def _value(value: Any) -> str:
    text = "-" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if len(text) <= LONGEST_VALUE else text[: LONGEST_VALUE - 3] + "..."


def _titles(settings: Sequence[dict[str, str]]) -> tuple[list[str], bool]:
    """The keys, and whether they are too long for a terminal. There are none if even the values do not fit."""
    keys = ["batch" if key == BATCH_SIZE else key for key in settings[0]]
    widths = [max(len(each[key]) for each in settings) for key in settings[0]]
    if sum(max(len(key), width) + 1 for key, width in zip(keys, widths, strict=True)) <= SETTINGS_WIDTH:
        return keys, False
    return ([], False) if sum(widths) + len(widths) > SETTINGS_WIDTH + 10 else (keys, True)


def _row(group: Group, settings: dict[str, str], found: Trouble | None, in_columns: bool) -> Row:
    live = sum(run.live for run in group.runs)
    runs = f"{len(group.result.runs) - live}+{live}" if live else str(len(group.result.runs))
    chance = forecast_chance(group.chance_to_pass, short=True) + "*" * _is_references(group)
    figures = (runs, compact(group.mean), chance, fixed(group.expected_score_minutes), found.remark if found else "")
    above = "" if in_columns else ", ".join(f"{key}={value}" for key, value in settings.items())
    tone: Tone | None = found.tone if found else "strong" if group.rank == 1 else None
    return Row((str(group.rank), *(settings.values() if in_columns else ()), *figures), tone, above)


def _is_references(group: Group) -> bool:
    return group.chance_to_pass is not None and group.chance_basis == "reference"


def _explanations(groups: Sequence[Group]) -> list[str]:
    return [
        f"The mean is that of the finished runs, in {groups[0].unit or 'their unit'}. The chance to pass and the "
        "expected score, in minutes, are those of a whole set.",
        "Runs are counted as finished+live." * any(run.live for group in groups for run in group.runs),
        "A chance with * is only the reference's, as these runs have shown nothing yet."
        * any(map(_is_references, groups)),
    ]
