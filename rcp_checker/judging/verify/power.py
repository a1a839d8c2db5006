"""The package checker's test of a result's power folders, and the summarizer's energy."""

import collections
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted
from rcp_checker.submission.discovery import POWER_FOLDER
from rcp_checker.submission.power_logs import Power, power_folder_of

_DEVICES = {"node": "node file", "sw": "switch file"}


class PowerObjection(NamedTuple):
    """Why the package checker counts a run as one that does not comply."""

    log: str
    finding: Finding
    """It is an error if the package checker crashes on it."""


def power_objections(power: Power) -> list[PowerObjection]:
    """Each run needs its folder, with the node and switch files numbered from 0, and as many as in most runs."""
    present = {log: each.names for log, each in sorted(power.items()) if each and each.names is not None}
    missing = f"The folder is missing, or is a file or unreadable. With {POWER_FOLDER}/, each run needs its own."
    objections = [_objection(log, missing, bool(power[log]) or not present) for log in power if log not in present]
    for prefix in _DEVICES if present else ():
        files = {log: [name for name in names if name.startswith(prefix)] for log, names in present.items()}
        ((usual, _),) = collections.Counter(map(len, files.values())).most_common(1)
        objections += [each for log, names in files.items() for each in _about_files(log, names, prefix, usual)]
    return objections


def _about_files(log: str, names: Sequence[str], prefix: str, usual: int) -> Iterator[PowerObjection]:
    numbers = {name: os.path.splitext(name)[0].rpartition("_")[2] for name in names}
    rule = f"The {_DEVICES[prefix]}s must be numbered from {prefix}_0.txt on, without gaps."
    if unnumbered := [name for name, number in numbers.items() if not number.removeprefix("-").isdecimal()]:
        yield _objection(log, f"The name {unnumbered[0]} ends in no number. {rule}", crashes=True)
    elif outside := [name for name, number in numbers.items() if not 0 <= int(number) < len(names)]:
        yield _objection(log, f"The number of {outside[0]} does not fit {counted(len(names), 'file')}. {rule}")
    if len(names) != usual:
        yield _objection(log, f"The folder holds {counted(len(names), _DEVICES[prefix])}, and most runs have {usual}.")


def _objection(log: str, message: str, crashes: bool = False) -> PowerObjection:
    message += " The package checker crashes on this, even in a single run." * crashes
    finding = Finding.of("bad-power-logs", message, power_folder_of(log), severity="error" if crashes else "warning")
    return PowerObjection(log, finding)


def run_joules(power: Power, minutes: Mapping[str, float]) -> dict[str, float] | Finding:
    """Each run's mean power times its time to train. The summarizer stops if it cannot tell the power of one."""
    joules = {}
    for log, taken in minutes.items():
        folder = power[log]
        if folder is None:
            return _no_energy("The folder is missing.", power_folder_of(log))
        if isinstance(folder.watts, Finding):
            return _no_energy(folder.watts.message, folder.watts.file, folder.watts.line)
        joules[log] = folder.watts * taken * 60
    return joules


def _no_energy(cause: str, file: str | None, line: int | None = None) -> Finding:
    message = (
        f"{cause} The summarizer stops here, and the organisation then gets no table. Mend the power logs, or remove "
        f"{POWER_FOLDER}/ to submit without an energy."
    )
    return Finding.of("bad-power-logs", message, file, line)
