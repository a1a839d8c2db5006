"""Which files of a set of runs go into a result folder, and under which names."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rcp_checker.base.words import listed
from rcp_checker.mllog.run import Run
from rcp_checker.mllog.source import LogSource, unpacked_name
from rcp_checker.submission.discovery import POWER_FOLDER, RESULT_NAME
from rcp_checker.submission.power_logs import power_folder_of
from rcp_checker.submission.writer import Content


class RunCopy(NamedTuple):
    """One run's files, and the name that its log gets in the result folder."""

    log: LogSource
    """The copy of a rotated or compressed log is one plain file."""
    power: Path | None
    name: str


def planned_copies(runs: Sequence[Run], all_files: Sequence[str]) -> dict[str, RunCopy]:
    """The logs keep their names if all are named result_*.txt. Otherwise they are numbered in the order given."""
    names = [unpacked_name(run.file) for run in runs]
    if len(set(names)) < len(names) or not all(RESULT_NAME.fullmatch(name) and os.sep not in name for name in names):
        names = [f"result_{index}.txt" for index in range(len(names))]
    parents = [os.path.dirname(file) for file in all_files]
    return {
        run.file: RunCopy(run.source, _power_of(run, parents.count(os.path.dirname(run.file))), name)
        for run, name in zip(runs, names, strict=True)
    }


def _power_of(run: Run, runs_in_folder: int) -> Path | None:
    """Where a file holds several runs, nothing says which of them its power logs are of."""
    own = [] if run.source.shares_file else [Path(run.source.path)]
    elsewhere = (*(log.resolve() for log in own if log.is_symlink()), *map(Path, run.copies))
    found = (*(_power_beside(log, runs_in_folder == 1) for log in own), *(_power_beside(log) for log in elsewhere))
    return next(filter(None, found), None)


def _power_beside(log: Path, has_own_folder: bool = False) -> Path | None:
    """The power logs of NAME.txt are in power/NAME. A job that has a folder of its own may also put them in power/."""
    power, plain = log.parent / POWER_FOLDER, log.with_name(unpacked_name(log.name))
    if plain != log and plain.exists() and not has_own_folder:
        return None  # Those of that name are the plain log's, which is another run.
    if (named := power / plain.stem).is_dir():
        return named
    return power if has_own_folder and power.is_dir() else None


def missing_power(copies: Mapping[str, RunCopy]) -> str:
    """The sentence that names the runs without power logs, if there are any such logs beside them."""
    without = [file for file, copy in copies.items() if not copy.power]
    is_measured = any(Path(copy.log.path).with_name(POWER_FOLDER).is_dir() for copy in copies.values())
    message = f"Power logs of NAME.log belong in {POWER_FOLDER}/NAME. None were found for {listed(without, 3)}."
    return message if without and is_measured else ""


def files_of(copies: Iterable[RunCopy]) -> dict[str, Content]:
    """What `lay_out` is to write. The official tools find a run's power logs by the name of its log."""
    files: dict[str, Content] = {}
    for copy in copies:
        if copy.power:
            files[power_folder_of(copy.name)] = copy.power
        files[copy.name] = copy.log
    return files
