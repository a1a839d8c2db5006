"""Whether the power logs keep to the power measurement rules. The summarizer makes an energy of almost anything."""

import itertools
import statistics
from collections.abc import Iterator, Sequence

from rcp_checker.base.findings import Finding, Severity
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped, to_number
from rcp_checker.base.words import counted, figure, quoted
from rcp_checker.mllog.machine import NODES
from rcp_checker.mllog.run import Run
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.power_logs import Power, PowerLog, RunPower

FEWEST_READINGS = 60
SLOWEST_INTERVAL_MS = 1100
"""The rules ask for a reading each second, and a meter's clock is not exact."""
SLACK_MS, SLACK_INTERVALS = 15_000, 3
DROPOUT_SHARE = 0.1
"""In accepted results, a meter's last reading comes up to 10 s early, and it falls silent for up to 6% of a run."""
_COVER = "The power rules ask for readings from just before a run to just after it."


def power_findings(experiment: Experiment, power: Power) -> Iterator[Finding]:
    """One finding for each kind of fault, at the first place that has it."""
    nodes = experiment.package.described.nodes or to_number(experiment.machine.values.get(NODES))
    found = [
        (run.file, finding)
        for run in experiment.runs
        if (folder := power.get(run.file))
        for finding in _of_run(run, folder, nodes)
    ]
    for subject, same in grouped(found, lambda each: each[1].subject).items():
        first, logs = same[0][1], dict.fromkeys(log for log, _ in same)
        others = f" The same rule is broken in {counted(len(logs) - 1, 'more run')}." * (len(logs) > 1)
        yield replace(first, message=first.message + others).concerning(subject, logs)


def _of_run(run: Run, folder: RunPower, nodes: float | None) -> Iterator[Finding]:
    measured = [log for log in folder.logs if log.is_node]
    if nodes and 0 < len(measured) < nodes:
        message = (
            f"The power logs measure {counted(len(measured), 'node')}, and the system has {figure(nodes)}. The power "
            "rules ask for every node, and the energy counts only those that are measured. Add a node_N.txt for each, "
            "or tell the reviewers if one meter measures several."
        )
        yield _finding("nodes", message, folder.folder)
    for log in folder.logs:
        yield from _values(log)
    for log in measured:
        yield from _times(run, log)


def _values(log: PowerLog) -> Iterator[Finding]:
    if event := log.odd_efficiency:
        message = (
            f"{event.key} is {quoted(event.value)}, and the power rules ask for a fraction, over 0 and at most 1. The "
            "summarizer multiplies the power by it. Log 94% as 0.94."
        )
        yield _finding("efficiency", message, log.file, event.line)
    if event := log.odd_watts:
        message = (
            f"{event.key} is {quoted(event.value)}, and the power rules ask for a number of watts. The summarizer "
            "takes it into the energy. Check the meter, and measure again."
        )
        yield _finding("reading", message, log.file, event.line)


def _times(run: Run, log: PowerLog) -> Iterator[Finding]:
    if log.early_stop:
        message = (
            f"The measurement stops before it starts, so the summarizer's energy for this node is 0 or less. {_COVER} "
            "Log power_measurement_start first, and power_measurement_stop last."
        )
        yield _finding("order", message, log.file, log.early_stop.line)
        return
    times, start, stop = log.readings_ms, run.timeline.start_ms, run.timeline.stop_ms
    interval = statistics.median(_steps(times) or [0])
    if start is not None and stop is not None and (missed := _unmeasured_ms(times, interval, start, stop)):
        message = (
            f"The readings do not cover the run: {figure(round(missed / 1000))} of its "
            f"{figure(round((stop - start) / 1000))} seconds pass without one. {_COVER} Check that this is the "
            f"power log of {run.file}, and that the meter's clock agrees with the node's."
        )
        yield _finding("coverage", message, log.file)
    if times and (interval > SLOWEST_INTERVAL_MS or len(times) < FEWEST_READINGS):
        pace = f", one every {interval / 1000:.1f} s" * bool(interval)
        message = (
            f"The node has {counted(len(times), 'reading')}{pace}. The power rules ask for one each second, and for "
            f"at least {FEWEST_READINGS}. Read the meter more often if it allows that."
        )
        yield _finding("rate", message, log.file, severity="note")


def _unmeasured_ms(times: Sequence[float], interval: float, start: float, stop: float) -> float:
    """The stretches of the run without readings, but for those that the meter's pace or a short dropout explains."""
    if not times or times[0] > stop or times[-1] < start:
        return max(stop - start, 0)
    slack = max(SLACK_MS, SLACK_INTERVALS * interval)
    ends = (times[0] - start, stop - times[-1])
    gaps = _steps([min(max(time, start), stop) for time in times])
    dropout = max(slack, DROPOUT_SHARE * (stop - start))
    return sum(each for each in ends if each > slack) + sum(each for each in gaps if each > dropout)


def _steps(times: Sequence[float]) -> list[float]:
    return [later - earlier for earlier, later in itertools.pairwise(times)]


def _finding(kind: str, message: str, file: str, line: int | None = None, severity: Severity | None = None) -> Finding:
    return Finding.of("power-rule", message, file, line, severity).concerning(kind)
