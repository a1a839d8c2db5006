"""The package checker's test of a result's power folders, and the summarizer's energy."""

import collections
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted
from rcp_checker.judging.pipeline.summarizer import Span
from rcp_checker.submission.power import POWER_FOLDER, RunPower, power_folder_of

Power = Mapping[str, RunPower | None]
"""For each log of a result its power logs, or None where they are missing."""

_DEVICES = {"node": "node file", "sw": "switch file"}


class PowerObjection(NamedTuple):
    log: str
    finding: Finding
    crashes: bool = False
    """Whether the official package checker stops with an exception here."""


def power_objections(power: Power) -> list[PowerObjection]:
    """Each run needs its folder, with the node and switch files numbered from 0, and as many as in most runs."""
    present = {log: folder for log, folder in sorted(power.items()) if folder}
    objections = [
        _objection(log, f"The folder is missing. With {POWER_FOLDER}/, each run needs its own.", crashes=not present)
        for log in power
        if log not in present
    ]
    for prefix in _DEVICES if present else ():
        files = {log: [name for name in each.names if name.startswith(prefix)] for log, each in present.items()}
        ((usual, _),) = collections.Counter(map(len, files.values())).most_common(1)
        objections += [each for log, names in files.items() for each in _about_files(log, names, prefix, usual)]
    return objections


def _about_files(log: str, names: Sequence[str], prefix: str, usual: int) -> Iterator[PowerObjection]:
    numbers = {name: os.path.splitext(name)[0].rpartition("_")[2] for name in names}
    rule = f"The {_DEVICES[prefix]}s must be numbered from {prefix}_0.txt on, without gaps."
    if unnumbered := [name for name, number in numbers.items() if not number.isdecimal()]:
        yield _objection(log, f"The name {unnumbered[0]} ends in no number. {rule}", crashes=True)
    elif too_high := [name for name, number in numbers.items() if int(number) >= len(names)]:
        yield _objection(log, f"The number of {too_high[0]} is too high for {counted(len(names), 'file')}. {rule}")
    if len(names) != usual:
        yield _objection(log, f"The folder holds {counted(len(names), _DEVICES[prefix])}, and most runs have {usual}.")


def _objection(log: str, message: str, crashes: bool = False) -> PowerObjection:
    return PowerObjection(log, Finding.of("bad-power-logs", message, power_folder_of(log)), crashes)


def run_joules(power: Power, spans: Sequence[Span]) -> dict[str, float] | Finding:
    """Each run's mean power times its time to train. If one run's power is unknown, the result has no energy."""
    joules = {}
    for span in spans:
        folder = power[span.file]
        if folder is None:
            return _no_energy("The folder is missing.", power_folder_of(span.file))
        if isinstance(folder.watts, Finding):
            return _no_energy(folder.watts.message, folder.watts.file, folder.watts.line)
        joules[span.file] = folder.watts * span.milliseconds / 1000
    return joules


def _no_energy(cause: str, file: str | None, line: int | None = None) -> Finding:
    message = f"The result has no energy score: {cause[0].lower()}{cause[1:]} Mend the power logs, or remove power/."
    return Finding.of("bad-power-logs", message, file, line)
