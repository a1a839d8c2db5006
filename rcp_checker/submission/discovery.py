"""Find the files that may be runs, folder by folder. Nothing is opened here."""

import collections
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from rcp_checker.base.files import unreadable
from rcp_checker.base.findings import Finding, UsageError, refusal
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.structs import replace
from rcp_checker.base.words import counted, listed, natural_key
from rcp_checker.mllog.source import unpacked_name

RESULTS, SYSTEMS, BENCHMARKS = "results", "systems", "benchmarks"
"""The folders of an organisation."""
SCALINGS = ("strong", "weak")
"""In HPC, one of these stands between a system's folder and a result's."""
POWER_FOLDER = "power"
RESULT_NAME = re.compile(r"result_.*\.txt(\.gz|\.xz|\.bz2)?", re.DOTALL)
_NEARLY = re.compile(r"result_.*\.txt\..+|results?[-_ ]?\d+(\.(txt|log|out)\b.*)?", re.DOTALL | re.IGNORECASE)
_HOW_TO_NAME = "A result's logs are named result_*.txt, and may be compressed as .gz, .xz or .bz2."
_SYSTEM = re.compile(r"/([^/]*)/results/([^/]+)")
NO_RESULT = (
    "No result found: no folder at or below this path holds result_*.txt files. If your logs have other names, "
    "`rcp-tool select --copy-to` lays them out as a result, and `rcp-check` also takes the files themselves."
)


@json_keys("file reason")
@dataclass(frozen=True)
class Ignored:
    """A file that was passed over."""

    file: str
    reason: str


class Folder(Struct, frozen=True):
    """Files that are looked at together, or the reason why a path gave none."""

    path: str
    names: tuple[str, ...] = ()
    """The names are relative to `path`."""
    whole: bool = True
    """This is False if the user named log files, and they are not exactly the result_*.txt files of their folder."""
    fault: Finding | None = None
    ignored: tuple[Ignored, ...] = ()
    near_misses: tuple[Ignored, ...] = ()
    unreadable: bool = False
    """Whether the fault is that the folder cannot be opened, and not that it holds no result."""
    unopened: tuple[str, ...] = ()
    """The folders below it that cannot be opened, and so may hold any number of jobs."""
    empty: tuple[str, ...] = ()
    """The folders below it that hold nothing, as that of a job does until the job writes its log."""
    beside: tuple[str, ...] = ()
    """The compressed files that stand beside a result's log of the same name. The official tools do not see them."""
    named: frozenset[str] = frozenset()
    """The names that are meant as runs: a result's, or those that the user gave one by one."""
    of_jobs: bool = False
    """Whether these are the files that jobs left, and not a result that somebody laid out."""

    @property
    def files(self) -> list[tuple[str, str]]:
        return [(os.path.join(self.path, name), name) for name in self.names]


def find_results(paths: Sequence[str]) -> list[Folder]:
    """Find each result once, in the order of the paths. All files that the user names form one result together."""
    require_paths(paths)
    found: dict[object, Folder] = {}
    files = dict.fromkeys(path for path in paths if os.path.exists(path) and not os.path.isdir(path))
    for path in paths:
        if path not in files:
            for folder in _results_below(path):
                found.setdefault((os.path.realpath(folder.path), _system_of(folder.path)), folder)
    return [*found.values(), *([loose_files(list(files))] if files else [])]


def require_paths(paths: Sequence[str]) -> None:
    if not paths:
        raise UsageError("Name at least one folder or log file.")


def require_existing(paths: Sequence[str]) -> None:
    """A folder of jobs that is absent would otherwise look like one in which no job has started."""
    require_paths(paths)
    if absent := [path for path in paths if not os.path.exists(path)]:
        raise UsageError(f"{absent[0]} does not exist.")


def _system_of(path: str) -> tuple[str, ...]:
    """A folder that two systems link to is a result of each: their divisions and flags may differ."""
    return next(reversed(_SYSTEM.findall(os.path.abspath(path))), ())


def _results_below(root: str) -> list[Folder]:
    folders = []
    for folder in walk(root):
        names = result_names(folder.names)
        nearly = _look_like_results(folder.names, names)
        if folder.fault:
            folders.append(folder)
        elif names:
            near_misses = (*folder.near_misses, *(Ignored(name, _HOW_TO_NAME) for name in nearly))
            beside = tuple(name for name in folder.names if name not in names and RESULT_NAME.fullmatch(name))
            folders.append(Folder(folder.path, names, near_misses=near_misses, beside=beside, named=frozenset(names)))
        elif nearly:
            message = f"No log was read from {listed(nearly, 3)}. {_HOW_TO_NAME} Unpack or rename them."
            folders.append(Folder(folder.path, fault=Finding.of("no-result", message)))
    return folders or [Folder(root, fault=Finding.of("no-result", NO_RESULT))]


def _look_like_results(files: Sequence[str], logs: Sequence[str]) -> list[str]:
    """The files that are named almost like a result's logs. A result_0.log beside its result_0.txt is not reported."""
    taken = {name.partition(".")[0] for name in logs}
    return [name for name in files if _NEARLY.fullmatch(name) and name.partition(".")[0] not in taken]


def result_in(path: str) -> Folder:
    """The result in this folder. Folders below it are not searched."""
    folder = next(walk(path))
    if names := result_names(folder.names):
        return Folder(path, names)
    return Folder(path, fault=folder.fault or Finding.of("no-result", "The folder holds no result_*.txt files."))


def result_names(names: Sequence[str]) -> tuple[str, ...]:
    """The logs among a folder's files."""
    return _without_archives([name for name in names if RESULT_NAME.fullmatch(name)])


def results_in(folder: str) -> tuple[str, ...]:
    """The logs that the official tools would find in a folder."""
    return result_names(os.listdir(folder)) if os.access(folder, os.R_OK) else ()


def _without_archives(names: Sequence[str]) -> tuple[str, ...]:
    """Of two files that differ only in their compression, a result takes the plain one."""
    logs = {unpacked_name(name): name for name in sorted(names, reverse=True)}
    return tuple(sorted(logs.values(), key=natural_key))


def loose_files(paths: Sequence[str]) -> Folder:
    distinct = list({os.path.abspath(path): path for path in paths}.values())
    parents = {os.path.dirname(path) for path in distinct}
    if len(parents) == 1:
        parent = parents.pop() or "."
    else:
        parent = os.path.commonpath([os.path.dirname(os.path.abspath(path)) for path in distinct])
        parent = parent if os.path.isabs(distinct[0]) else os.path.relpath(parent)
    names = tuple(sorted((os.path.relpath(path, parent) for path in distinct), key=natural_key))
    return Folder(parent, names, whole=names == results_in(parent), named=frozenset(names))


def walk(root: str) -> Iterator[Folder]:
    """Yield each folder that could hold logs once, with all its files. Real folders come before links to them."""
    root = root.rstrip(os.sep) or root
    stack, links = [root], collections.deque[str]()
    seen = set()
    while stack or links:
        path = stack.pop() if stack else links.popleft()
        try:
            status = os.stat(path)
            if (identity := (status.st_dev, status.st_ino, _system_of(path))) in seen:
                continue
            seen.add(identity)
            with os.scandir(path) as scan:
                entries = sorted(scan, key=lambda entry: natural_key(entry.name))
        except OSError as error:
            yield Folder(path, fault=unreadable(path, error).finding, unreadable=True)
            continue
        folders = {entry.name: entry for entry in entries if os.path.isdir(entry)}
        files = tuple(entry.name for entry in entries if entry.name not in folders)
        yield Folder(
            path,
            files,
            near_misses=tuple(Ignored(name, "It is a folder.") for name in folders if RESULT_NAME.fullmatch(name)),
        )
        children = [entry for entry in folders.values() if _may_hold_results(entry, folders.keys(), files)]
        stack += [entry.path for entry in reversed(children) if not entry.is_symlink()]
        links += [entry.path for entry in children if entry.is_symlink() and not _leads_up(entry.path, path)]


def _may_hold_results(entry: os.DirEntry[str], folders: Collection[str], files: Sequence[str]) -> bool:
    if entry.name.startswith("."):
        return False
    if RESULTS in folders and SYSTEMS in folders:
        # The rest of an organisation's folder is source code, unless it was unpacked into the folder of a round.
        return entry.name == RESULTS or is_laid_out(entry.path)
    if entry.name == POWER_FOLDER:
        return not result_names(files)
    return entry.name != "pruned_results"


def is_laid_out(path: str) -> bool:
    """Whether the folder has the two that make it an organisation's."""
    return all(os.path.isdir(os.path.join(path, name)) for name in (RESULTS, SYSTEMS))


def _leads_up(link: str, parent: str) -> bool:
    """A link to a folder above would bring in results that are not below the path named."""
    target = os.path.realpath(link)
    return os.path.commonpath([target, os.path.realpath(parent)]) == target


def find_jobs(paths: Sequence[str]) -> list[Folder]:
    """All files at or below the paths, as one folder of jobs. A folder that cannot be opened is passed over."""
    require_paths(paths)
    return [_joined(_any_files(paths, with_empty=True), common_folder(paths))]


def find_one_set(paths: Sequence[str]) -> list[Folder]:
    """The files of one set of runs, which stand in one folder or in a folder for each job."""
    folders, advice = _any_files(paths), "Name one folder with the runs of one benchmark."
    _require_readable(folders, "The runs cannot be read:")
    if not folders:
        raise UsageError(f"{advice} Found none.")
    if len(results := [folder.path for folder in folders if len(result_names(folder.names)) > 1]) > 1:
        raise UsageError(f"{advice} Found {counted(len(results), 'folder')} of results: {listed(results, 3)}.")
    return folders if len(folders) == 1 else [_joined(folders, common_folder(paths))]


def find_results_or_jobs(paths: Sequence[str]) -> list[Folder]:
    """The results below the paths or, if there is none, the files of any name.

    Outside a submission, folders that hold one result_*.txt file each are those of jobs, and are joined.
    """
    folders = find_results(paths)
    if any(folder.names or folder.unreadable for folder in folders):
        jobs = [folder for folder in folders if len(folder.names) == 1 and not _system_of(folder.path)]
        jobs = jobs if jobs[1:] else []
    else:
        folders = _any_files(paths) or folders
        jobs = [folder for folder in folders if not folder.fault]
    joined = {folder.path for folder in jobs}
    apart = [folder for folder in folders if folder.path not in joined]
    return [*apart, _joined(jobs, common_folder(paths))] if jobs else apart


def find_pool(paths: Sequence[str], refused: str) -> list[Folder]:
    """All files at or below the paths, each named by its path. `refused` opens the message for a path's fault."""
    folders = _any_files(paths)
    _require_readable(folders, refused)
    pool = _joined(folders, "")
    if not pool.names:
        raise UsageError(f"No files in {listed(paths, 3)}.")
    return [replace(pool, named=frozenset(map(os.path.normpath, paths)))]


def _require_readable(folders: Sequence[Folder], refused: str) -> None:
    if faults := [folder.fault for folder in folders if folder.fault]:
        raise refusal(refused, faults)


def _any_files(paths: Sequence[str], with_empty: bool = False) -> list[Folder]:
    """The files of any name, without power logs. A shell names every file of a folder, so naming one says nothing."""
    files = [path for path in paths if os.path.isfile(path)]
    folders = [replace(loose_files(files), named=frozenset())] if files else []
    for path in paths:
        for folder in () if os.path.isfile(path) else walk(path):
            names = tuple(name for name in folder.names if not name.startswith("."))
            is_wanted = names or folder.fault or (with_empty and folder.path != path and not _holds_any(folder.path))
            if is_wanted and POWER_FOLDER not in Path(os.path.relpath(folder.path, path)).parts:
                folders.append(Folder(folder.path, names, fault=folder.fault))
    return folders


def _holds_any(folder: str) -> bool:
    return any(next(os.walk(folder), ("", [], []))[1:])


def common_folder(paths: Sequence[str]) -> str:
    """The innermost folder that holds all the paths. It is absolute if the first of them is."""
    root = os.path.commonpath([os.path.abspath(p if os.path.isdir(p) else os.path.dirname(p)) for p in paths])
    return root if os.path.isabs(paths[0]) else os.path.relpath(root)


def _joined(folders: Sequence[Folder], root: str) -> Folder:
    """One folder of jobs, with each file once. The names are relative to `root`, or are paths if that is empty."""
    names, ignored, empty = dict[str, str](), list[Ignored](), list[str]()
    for folder in folders:
        prefix = Path(os.path.relpath(folder.path, root) if root else os.path.normpath(folder.path))
        names |= {os.path.abspath(path): os.path.normpath(prefix / name) for path, name in folder.files}
        ignored += [Ignored(str(prefix), folder.fault.message)] if folder.fault else []
        empty += [] if folder.names or folder.fault else [str(prefix)]
    unopened = tuple(each.file for each in ignored if os.path.basename(each.file) != "lost+found")
    found = Folder(root, tuple(names.values()), whole=False, of_jobs=True)
    return replace(found, ignored=tuple(ignored), unopened=unopened, empty=tuple(empty))
