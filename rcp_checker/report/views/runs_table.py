"""The table of a group's runs, for `rcp-tool runs`."""

from collections.abc import Sequence
from dataclasses import replace

from rcp_checker.analysis.forecast.live_status import RunStatus
from rcp_checker.base.words import compact, fixed
from rcp_checker.report.document import Row, Table, Tone
from rcp_checker.report.fitting import NAME_WIDTH

HEADER = ("run", "state", "at", "quality", "min", "age", "pace", "ends at", "90% within", "left")


def runs_table(runs: Sequence[RunStatus], now_ms: float) -> Table:
    """A column of forecasts is left out if no run has a figure in it."""
    rows = [_row(run, now_ms) for run in runs]
    shown = [place for place in range(len(HEADER)) if place < 6 or any(row.cells[place] != "-" for row in rows)]
    return Table(
        [HEADER[place] for place in shown],
        "".join("<<>>>><>>>"[place] for place in shown),
        [replace(row, cells=[row.cells[place] for place in shown]) for row in rows],
    )


def _row(run: RunStatus, now_ms: float) -> Row:
    """A long name stands above its row."""
    predicted, long = run.predicted, len(run.file) > NAME_WIDTH
    cells = (
        "" if long else run.file,
        run.state,
        compact(run.position),
        "NaN" if run.quality != run.quality else compact(run.quality),
        _minutes(run.minutes),
        _age(now_ms - run.last_event_ms) if run.last_event_ms else "-",
        run.pace or "-",
        compact(predicted.value if predicted else run.value),
        f"{compact(predicted.low)}-{compact(predicted.high)}" if predicted else "-",
        _minutes(run.minutes_left),
    )
    return Row(cells, _tone(run), run.file if long else "")


def _minutes(minutes: float | None) -> str:
    return fixed(minutes, 1 if (minutes or 0) < 99.95 else 0)


def _age(ms: float) -> str:
    """An event may seem to lie ahead, as the clocks of a cluster differ."""
    minutes = max(ms, 0) / 60_000
    for size, limit, suffix in ((1, 100, "m"), (60, 48, "h"), (1440, 100, "d"), (43_830, 12, "mo")):
        if minutes < size * limit:
            return f"{minutes // size:.0f}{suffix}"
    return f"{minutes // 525_960:.0f}y"


def _tone(run: RunStatus) -> Tone | None:
    troubled = run.pace == "behind" or run.state in ("died", "not-converged")
    return "bad" if run.pace == "ahead" else "warn" if troubled else None if run.live else "dim"
