"""The page of `rcp-tool runs`: its document, and two pictures of each set that the browser draws."""

import math
import time

from rcp_checker.analysis.forecast.live_status import Group, RunStatus
from rcp_checker.analysis.peers.loss import losses_of
from rcp_checker.base.outcome import plain
from rcp_checker.base.words import printable
from rcp_checker.commands.runs import Runs
from rcp_checker.report.formats.html.data import Json, loss_data, training_data
from rcp_checker.report.formats.html.document import parts_of
from rcp_checker.report.formats.html.templates import render
from rcp_checker.report.view_table import Report
from rcp_checker.report.views.runs import drawn_sets, is_sweep, sets_left_out


def live_page(report: Report) -> str:
    """The time is given to the minute, so that a watch need not write the file again at each refresh."""
    outcome, reload_seconds = report.outcome, report.reload_seconds
    sets = drawn_sets(outcome)
    return render(
        "runs.html",
        parts=parts_of(report.document()),
        written=time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(outcome.now_ms / 1000)),
        reload_seconds=reload_seconds and math.ceil(reload_seconds),
        names=[name for name, _ in sets],
        left_out=sets_left_out(outcome),
        pictures_last=is_sweep(outcome),
        data=plain([_set(group, outcome) for _, group in sets]),
    )


def _set(group: Group, outcome: Runs) -> Json:
    result, by_file = group.result, {run.file: run for run in group.runs}
    return {
        "unit": group.unit and printable(group.unit),
        "limit": group.min_mean,
        "runs": [_run(by_file[run.file]) for run in result.runs],
        **training_data(result, outcome.band_of(group)),
        "loss": loss_data(losses_of(group.judged.assessment, outcome.peers)),
    }


def _run(run: RunStatus) -> Json:
    return {
        "file": printable(run.file),
        "converged": run.state == "converged",
        "live": run.live,
        "pace": run.pace,
        "position": run.position,
        "value": run.value,
        "predicted": run.predicted,
    }
