"""An organisation's submission, laid out as MLCommons' package checker walks it."""

import contextlib
import os
from typing import NamedTuple

from rcp_checker.base.files import unreadable
from rcp_checker.base.findings import Finding, InputError, UsageError
from rcp_checker.base.words import natural_key
from rcp_checker.submission.discovery import RESULTS, SYSTEMS, is_laid_out, result_names
from rcp_checker.submission.lost import Lost, has_logs, lost_submission
from rcp_checker.submission.system import System, read_system


class ResultFolder(NamedTuple):
    """A folder that the package checker takes for a result: results/SYSTEM/NAME, or results/SYSTEM/SCALING/NAME."""

    path: str
    system: str
    scaling: str | None
    """In HPC this must be "strong" or "weak"."""
    name: str
    has_logs: bool


class Organisation(NamedTuple):
    path: str
    systems: dict[str, System | Finding]
    """Each system's description, or the reason why it cannot be read."""
    system_folders: list[str]
    """The names of the folders in `results`."""
    places: list[ResultFolder]

    def system_path(self, name: str) -> str:
        return os.path.join(self.path, SYSTEMS, f"{name}.json")


def find_organisations(path: str) -> list[str]:
    """The folder itself if it is one organisation's, or else the organisations of the round that it holds.

    It is both where one submission was unpacked into the round's own folder.
    """
    if is_laid_out(path):
        return [path, *filter(is_laid_out, _entries(path))]
    found = list(filter(_is_organisation, _entries(path)))
    if not any(map(is_laid_out, found)):
        lacking = " or ".join(name for name in (RESULTS, SYSTEMS) if not os.path.isdir(os.path.join(path, name)))
        raise UsageError(
            f"{path} is not a submission, as it has no folder {lacking}. Name an organisation's folder, which "
            f"holds {RESULTS} and {SYSTEMS}, or the folder of a round, which holds the organisations."
        )
    return found


def lost_in_round(path: str) -> list[Lost]:
    """What may be a submission in a round's folder, and is not among its organisations."""
    return [lost for each in _round_entries(path) if not _is_organisation(each) and (lost := lost_submission(each))]


def _round_entries(path: str) -> list[str]:
    """It is empty unless the folder is a round's."""
    entries = [] if is_laid_out(path) else _entries(path)
    return entries if any(map(is_laid_out, entries)) else []


def misplaced_organisations(path: str) -> list[Lost]:
    """Any folder may be checked, and may hold loose logs. So only those count here that are laid out in part."""

    def in_part(folder: str) -> bool:
        return any(name.lower() in (RESULTS, SYSTEMS) for name in _subfolders(folder))

    with contextlib.suppress(InputError):  # The check itself reports a folder that cannot be opened.
        lost = [each for each in lost_in_round(path) if any(map(in_part, [each.path, *_entries(each.path)]))]
        bare = (each for each in _round_entries(path) if _is_organisation(each) and not is_laid_out(each))
        return [*lost, *(Lost(each, f"It has no folder {SYSTEMS}.") for each in bare)]
    return []


def _is_organisation(path: str) -> bool:
    """Scripts may keep a folder named `results` too."""
    return is_laid_out(path) or has_logs(os.path.join(path, RESULTS))


def _entries(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in _names(folder) if not name.startswith(".")]


def read_organisation(path: str, usage: str) -> Organisation:
    folder = os.path.join(path, SYSTEMS)
    files = [name for name in _names(folder) if name.endswith(".json") and not name.startswith(".")]
    systems = {name.removesuffix(".json"): _system(os.path.join(folder, name)) for name in files}
    results = os.path.join(path, RESULTS)
    return Organisation(path, systems, _subfolders(results), _places(results, usage))


def _system(path: str) -> System | Finding:
    try:
        return read_system(path)
    except InputError as error:
        return error.finding


def _places(results: str, usage: str) -> list[ResultFolder]:
    places = []
    for system in _subfolders(results):
        for scaling in _subfolders(os.path.join(results, system)) if usage == "hpc" else [""]:
            parent = os.path.join(results, system, scaling)
            for name in _subfolders(parent):
                path = os.path.join(parent, name)
                places.append(ResultFolder(path, system, scaling or None, name, bool(result_names(_names(path)))))
    return places


def _subfolders(folder: str) -> list[str]:
    return [name for name in _names(folder) if os.path.isdir(os.path.join(folder, name))]


def _names(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder), key=natural_key) if os.path.isdir(folder) else []
    except OSError as error:
        raise unreadable(folder, error) from error
