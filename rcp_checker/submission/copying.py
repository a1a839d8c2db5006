"""Copy runs into a result folder. Either every file is copied, or the target is left as it was."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rcp_checker.base.access import Use, announce
from rcp_checker.base.files import require_regular, require_writable, write_atomic
from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import listed
from rcp_checker.mllog.run import Run
from rcp_checker.mllog.source import LogSource, unpacked_name
from rcp_checker.submission.discovery import RESULT_NAME, result_names

POWER_NAME = "power"


@dataclass(frozen=True)
class RunCopy:
    """One run's files, and the name that its log gets in the result folder."""

    log: LogSource
    """The copy of a rotated or compressed log is one plain file."""
    power: Path | None
    name: str

    @property
    def power_name(self) -> Path:
        """The official tools find a run's power logs by the name of its log."""
        return Path(POWER_NAME, Path(self.name).stem)


def planned_copies(folder: str, runs: Sequence[Run], all_files: Sequence[str]) -> dict[str, RunCopy]:
    """The logs keep their names if all are named result_*.txt. Otherwise they are numbered in the order given."""
    names = [unpacked_name(run.file) for run in runs]
    if len(set(names)) < len(names) or not all(RESULT_NAME.fullmatch(name) and os.sep not in name for name in names):
        names = [f"result_{index}.txt" for index in range(len(names))]
    parents = [os.path.dirname(file) for file in all_files]

    def copy_of(run: Run, name: str) -> RunCopy:
        log = Path(folder, run.file)
        return RunCopy(run.source, _power_of(log, parents.count(os.path.dirname(run.file))), name)

    return {run.file: copy_of(run, name) for run, name in zip(runs, names, strict=True)}


def _power_of(log: Path, runs_in_folder: int) -> Path | None:
    """The power logs of NAME.txt are in power/NAME. A job that has a folder of its own may also put them in power/."""
    power = log.parent / POWER_NAME
    if (named := power / Path(unpacked_name(log.name)).stem).is_dir():
        return named
    return power if runs_in_folder == 1 and power.is_dir() else None


def lay_out(target: str, runs: Sequence[RunCopy], texts: Mapping[str, str]) -> None:
    """Write everything to a hidden folder, and then move it into place. `texts` holds further small files, by name."""
    places = [*(run.power_name for run in runs if run.power), *(Path(run.name) for run in runs), *map(Path, texts)]
    _require_room(target, runs, places)
    try:
        with contextlib.ExitStack() as undo:
            _make_folder(Path(target), undo)
            with tempfile.TemporaryDirectory(prefix=".rcp-", suffix=".tmp", dir=target) as draft:
                _write(Path(draft), runs, texts)
                for place in places:
                    _move(Path(draft, place), Path(target, place), undo)
                undo.pop_all()
    except OSError as error:
        cause = f"Nothing was copied to {target}: {error.strerror or error}"
        outside = error.filename and ".rcp-" not in str(error.filename)
        raise OSError(error.errno, f"{cause} ({error.filename})." if outside else f"{cause}.") from error


def _require_room(target: str, runs: Sequence[RunCopy], places: Sequence[Path]) -> None:
    """Refuse a target that holds logs. Old power logs count too: they would be taken for those of the new run."""
    present = list(result_names(os.listdir(target))) if os.path.isdir(target) else []
    present += [str(run.power_name) for run in runs if os.path.lexists(Path(target, run.power_name))]
    if present:
        raise UsageError(f"{target} already holds {listed(present, 3)}. Name an empty or a new folder.")
    for run in runs:
        if run.power and Path(target).resolve().is_relative_to(run.power.resolve()):
            raise UsageError(f"{target} lies within {run.power}, which is to be copied. Name a folder elsewhere.")
    for path in (Path(target, place) for place in places):
        require_writable(path)
        for written in (path, *path.parents):
            announce(str(written), Use.WRITE)


def _write(draft: Path, runs: Sequence[RunCopy], texts: Mapping[str, str]) -> None:
    for run in runs:
        write_atomic(draft / run.name, run.log.chunks())
        if run.power:
            _copy_folder(run.power, draft / run.power_name)
    for name, text in texts.items():
        write_atomic(draft / name, text)


def _copy_folder(source: Path, copy: Path) -> None:
    """Links are followed, since a submission must hold the files themselves."""
    copy.mkdir(parents=True)
    for entry in source.iterdir():
        if entry.is_dir():
            _copy_folder(entry, copy / entry.name)
        else:
            require_regular(str(entry), Use.READ)
            shutil.copyfile(entry, copy / entry.name)


def _make_folder(folder: Path, undo: contextlib.ExitStack) -> None:
    for each in (*reversed(folder.parents), folder):
        if not each.is_dir():
            each.mkdir()
            undo.callback(_remove_if_empty, each)


def _move(draft: Path, place: Path, undo: contextlib.ExitStack) -> None:
    _make_folder(place.parent, undo)
    if not os.path.lexists(place):
        undo.callback(_remove, place)
    draft.replace(place)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
