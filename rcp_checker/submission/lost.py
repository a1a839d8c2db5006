"""Submissions in a round's folder that are not laid out as organisations, so that the official tools pass them by."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from rcp_checker.base.files import subfolders
from rcp_checker.base.findings import Finding
from rcp_checker.submission.discovery import BENCHMARKS, RESULTS, SYSTEMS, Folder, is_laid_out, result_names, walk

_ARCHIVE = re.compile(r"(.+?)\.(?:tar(?:\.\w+)*|tgz|txz|tbz2?|zip|7z)", re.IGNORECASE)
_NOTE = re.compile(r"\..*|(readme|licen[cs]e)\b.*|.*\.(md|md5|sha\d+)", re.IGNORECASE)
_LAYOUT = f"An organisation's folder must stand directly in the round's, and hold {RESULTS} and {SYSTEMS}."


class Lost(NamedTuple):
    path: str
    cause: str

    @property
    def finding(self) -> Finding:
        return Finding.of("package-refused", f"{self.cause} {_LAYOUT}", self.path).concerning("layout")


def lost_submission(path: str) -> Lost | None:
    """For an entry of a round's folder that is no organisation. It is None if that plainly holds no submission."""
    if os.path.isdir(path):
        cause = next(_signs(path), None)
    elif not os.path.exists(path):
        cause = "This link leads nowhere, so whatever it stands for is left out."
    else:
        cause = "This archive is left out. Unpack it, or remove it." if _is_packed(path) else None
    return Lost(path, cause) if cause else None


def logs_outside_results(organisation: str) -> Iterator[Finding]:
    """Code may come with logs of its own, so its folder is left alone."""
    for name in subfolders(organisation):
        if name not in (RESULTS, BENCHMARKS) and has_logs(path := os.path.join(organisation, name)):
            message = f"This folder holds logs, and the official tools look only in {RESULTS}. Move them, or remove it."
            yield Finding.of("passed-over", message, path).concerning(name)


def _signs(root: str) -> Iterator[str]:
    for folder in walk(root):
        where = os.path.relpath(folder.path, root)
        if folder.fault:
            yield f"It cannot be told whether this holds a submission. {folder.fault.message}"
        elif where != "." and is_laid_out(folder.path):
            yield f"The submission lies too deep, in {where}, and is left out."
        elif os.path.basename(where).lower() == RESULTS and where != RESULTS and has_logs(folder.path):
            yield f"Its results are in {where}, and are left out."
        elif result_names(folder.names):
            yield f"It holds logs, as in {where}, which are left out."
        elif _describes_systems(folder):
            yield f"It describes systems in {where}, but has no folder {RESULTS} with logs."
        elif where in (".", RESULTS) and (archive := _packed_submission(folder, root)):
            yield f"It holds the archive {os.path.relpath(archive, root)}, which is left out."


def _is_packed(path: str) -> bool:
    """Whether it is an archive that has not been unpacked beside itself."""
    return bool((archive := _ARCHIVE.fullmatch(path)) and not os.path.isdir(archive[1]))


def _packed_submission(folder: Folder, root: str) -> str | None:
    """A folder of tools may hold an archive too. So it counts only beside a part of a submission, or mere notes."""
    has_part = any(os.path.isdir(os.path.join(root, name)) for name in (BENCHMARKS, SYSTEMS))
    if has_part or all(_ARCHIVE.fullmatch(name) or _NOTE.fullmatch(name) for name in {*os.listdir(root)} - {RESULTS}):
        return next((path for path, _ in folder.files if _is_packed(path)), None)
    return None


def has_logs(path: str) -> bool:
    return any(result_names(folder.names) for folder in walk(path))


def _describes_systems(folder: Folder) -> bool:
    return os.path.basename(folder.path).lower() == SYSTEMS and any(name.endswith(".json") for name in folder.names)
