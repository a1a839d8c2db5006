"""A result's power logs: power/RUN/node_N.txt for each node's readings, and sw_N.txt for each switch's estimate."""

import fnmatch
import math
import os
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from rcp_checker.base.files import unreadable
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.values import grouped, is_number
from rcp_checker.base.words import quoted
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.source import READ_ERRORS, LogSource
from rcp_checker.mllog.strict import read_strictly
from rcp_checker.submission.discovery import POWER_FOLDER

_START, _STOP, _READING = "power_measurement_start", "power_measurement_stop", "power_reading"
_EFFICIENCY, _ESTIMATE = "conversion_eff", "interconnect_power_est"


class PowerLog(Struct, frozen=True):
    """The file of one node or switch."""

    file: str
    is_node: bool
    watts: float
    readings_ms: tuple[float, ...]
    """The times of the readings between the measurement's start and its stop, in order."""
    early_stop: Event | None
    """A stop that is dated before the start."""
    odd_efficiency: Event | None
    """The first that is no fraction."""
    odd_watts: Event | None
    """The first reading or estimate that is negative or not finite, or the first of a node that reads only 0."""


class RunPower(Struct, frozen=True):
    """One run's folder of power logs."""

    folder: str
    """This is relative to the result's folder."""
    names: tuple[str, ...] | None
    """The names of all files in the folder. It is None if the folder cannot be listed."""
    watts: float | Finding
    """The mean power of all nodes and switches together, or the reason why it is unknown."""
    logs: tuple[PowerLog, ...] = ()
    """It is empty where the power is unknown."""


Power = Mapping[str, RunPower | None]
"""For each log of a result its power logs, or None where they are missing."""


def read_power(result_folder: str, logs: Iterable[str]) -> Power | None:
    """This is None for a result without power/."""
    if not os.path.exists(os.path.join(result_folder, POWER_FOLDER)):
        return None
    return {log: _run_power(result_folder, power_folder_of(log)) for log in logs}


def as_summarized(result_folder: str, power: Power) -> Power:
    """The summarizer cuts a log's name at its first dot, and the package checker at its last."""

    def by_cut_name(log: str) -> RunPower:
        folder = os.path.join(POWER_FOLDER, log.partition(".")[0])
        missing = _fault(f"The summarizer cuts the name {log} at its first dot, and misses this folder.", folder)
        return _run_power(result_folder, folder) or RunPower(folder, None, missing.finding)

    return {log: by_cut_name(log) if log.count(".") > 1 else own for log, own in power.items()}


def power_folder_of(log: str) -> str:
    return os.path.join(POWER_FOLDER, os.path.splitext(os.path.basename(log))[0])


def _run_power(result_folder: str, folder: str) -> RunPower | None:
    try:
        names = tuple(sorted(os.listdir(os.path.join(result_folder, folder))))
    except OSError as error:
        if not os.path.exists(os.path.join(result_folder, folder)) and not isinstance(error, PermissionError):
            return None
        return RunPower(folder, None, _fault(unreadable(folder, error).finding.message, folder).finding)
    try:
        if not (nodes := fnmatch.filter(names, "node_*.txt")):
            raise _fault("The folder holds no node_*.txt file.", folder)
        files = (*nodes, *fnmatch.filter(names, "sw_*.txt"))
        logs = tuple(_power_log(result_folder, os.path.join(folder, name), name.startswith("node")) for name in files)
        return RunPower(folder, names, sum(log.watts for log in logs), logs)
    except InputError as error:
        return RunPower(folder, names, error.finding)


def _power_log(result_folder: str, file: str, is_node: bool) -> PowerLog:
    events = _events(result_folder, file)
    watts = (node_watts if is_node else switch_watts)(events, file)
    by_key = grouped(sorted(events, key=_time), lambda event: event.key)
    start, stop = (by_key[key][-1] if key in by_key else None for key in (_START, _STOP))
    first, last = (_time(by_key[key][0]) if key in by_key else math.inf for key in (_START, _STOP))
    readings = [each for each in by_key.get(_READING, ()) if first <= _time(each) <= last]
    powers = readings if is_node else by_key.get(_ESTIMATE, [])
    is_dead = is_node and not any(each.value for each in readings)
    return PowerLog(
        file,
        is_node,
        watts,
        readings_ms=tuple(map(_time, readings)),
        early_stop=stop if start and stop and _time(stop) < _time(start) else None,
        odd_efficiency=next(
            (e for e in by_key.get(_EFFICIENCY, ()) if not (is_number(e.value) and 0 < e.value <= 1)), None
        ),
        odd_watts=next((each for each in powers if is_dead or not (is_number(each.value) and each.value >= 0)), None),
    )


def _events(result_folder: str, file: str) -> list[Event]:
    """The summarizer passes over most lines that it cannot parse, and crashes on the others."""
    try:
        events, unparsed = read_strictly(LogSource.of(os.path.join(result_folder, file)))
    except READ_ERRORS as error:
        raise _fault(unreadable(file, error).finding.message, file) from error
    for line in (each for each in unparsed if each.crashes):
        raise _fault(f"The line cannot be parsed, since {line.reason}.", file, line.line)
    return events


def node_watts(events: Sequence[Event], file: str) -> float:
    """The mean power while the measurement ran. Each reading holds for the time since the one before it."""
    start: Event | None = None
    stop: Event | None = None
    efficiency: Event | None = None
    millijoules = previous_ms = last_reading_ms = 0.0
    for event in sorted(events, key=_time):
        if event.key == _START:
            start, previous_ms = event, _time(event)
        elif event.key == _STOP:
            stop = event
        elif event.key == _EFFICIENCY:
            efficiency = event
        elif event.key == _READING and start and not stop:
            millijoules += _number(event, file) * (_time(event) - previous_ms)
            previous_ms = last_reading_ms = _time(event)
    if start is None:
        raise _fault(f"The log has no {_START} event.", file)
    # A measurement that never stops ends with its last reading. As for the summarizer, its length may be negative.
    if not (measured_ms := (_time(stop) if stop else last_reading_ms) - _time(start)):
        message = f"{_STOP if stop else 'The last reading'} has the time of {_START}, so the measurement has no length."
        raise _fault(message, file, (stop or start).line)
    return (_number(efficiency, file) if efficiency else 1.0) * millijoules / measured_ms


def switch_watts(events: Sequence[Event], file: str) -> float:
    """The first estimate, with the conversion efficiency that was logged before it. Without an estimate it is 0."""
    efficiency: Event | None = None
    for event in events:
        if event.key == _EFFICIENCY:
            efficiency = event
        elif event.key == _ESTIMATE:
            return (_number(efficiency, file) if efficiency else 1.0) * _number(event, file)
    return 0.0


def _time(event: Event) -> float:
    return event.time_ms or 0.0


def _number(event: Event, file: str) -> float:
    if not (is_number(event.value) or isinstance(event.value, float)):
        raise _fault(f"{event.key} is {quoted(event.value)}, and must be a number.", file, event.line)
    return float(event.value)


def _fault(message: str, file: str, line: int | None = None) -> InputError:
    return InputError("bad-power-logs", message, file, line)
