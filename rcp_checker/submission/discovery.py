"""Find the results below any level of a tree."""

import collections
import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from rcp_checker.base.files import unreadable
from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import json_keys
from rcp_checker.base.words import listed, natural_key
from rcp_checker.mllog.source import unpacked_name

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


@dataclass(frozen=True)
class Folder:
    """The logs of one result, or the reason why a path gave none."""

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

    @property
    def files(self) -> list[tuple[str, str]]:
        return [(os.path.join(self.path, name), name) for name in self.names]


def find_results(paths: Sequence[str]) -> list[Folder]:
    """Find each result once, in the order of the paths. All files that the user names form one result together."""
    found: dict[object, Folder] = {}
    files = dict.fromkeys(path for path in paths if os.path.exists(path) and not os.path.isdir(path))
    for path in paths:
        if path not in files:
            for folder in _results_below(path):
                found.setdefault((os.path.realpath(folder.path), _system_of(folder.path)), folder)
    return [*found.values(), *([loose_files(list(files))] if files else [])]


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
            folders.append(
                Folder(
                    folder.path, names, near_misses=(*folder.near_misses, *(Ignored(n, _HOW_TO_NAME) for n in nearly))
                )
            )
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


def _without_archives(names: Sequence[str]) -> tuple[str, ...]:
    """An archive beside its unpacked log is the same run."""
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
    return Folder(parent, names, whole=os.access(parent, os.R_OK) and names == result_names(os.listdir(parent)))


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
        children = [entry for name, entry in folders.items() if _may_hold_results(name, folders.keys(), files)]
        stack += [entry.path for entry in reversed(children) if not entry.is_symlink()]
        links += [entry.path for entry in children if entry.is_symlink() and not _leads_up(entry.path, path)]


def _may_hold_results(name: str, folders: Collection[str], files: Sequence[str]) -> bool:
    if "results" in folders and "systems" in folders:
        return name == "results"  # The rest of an organisation's folder is source code.
    if name == "power":
        return not result_names(files)
    return name != "pruned_results" and not name.startswith(".")


def _leads_up(link: str, parent: str) -> bool:
    """A link to a folder above would bring in results that are not below the path named."""
    target = os.path.realpath(link)
    return os.path.commonpath([target, os.path.realpath(parent)]) == target


def find_logs(paths: Sequence[str]) -> list[Folder]:
    """Find the files of any name at or below the paths, folder by folder."""
    files = [path for path in paths if os.path.isfile(path)]
    folders = [loose_files(files)] if files else []
    for path in paths:
        for folder in () if os.path.isfile(path) else walk(path):
            visible = [name for name in folder.names if not name.startswith(".")]
            names = _without_archives(visible)
            ignored = tuple(
                Ignored(name, "It is a compressed copy of another log.") for name in sorted({*visible} - {*names})
            )
            if names or folder.fault:
                folders.append(Folder(folder.path, names, fault=folder.fault, ignored=ignored))
    return folders


def common_folder(paths: Sequence[str]) -> str:
    """The innermost folder that holds all the paths. It is absolute if the first of them is."""
    root = os.path.commonpath([os.path.abspath(p if os.path.isdir(p) else os.path.dirname(p)) for p in paths])
    return root if os.path.isabs(paths[0]) else os.path.relpath(root)


def joined(folders: Sequence[Folder], root: str) -> Folder:
    """Join several folders into one, with names relative to `root`. This is for jobs that each have a folder."""
    names, ignored = list[str](), list[Ignored]()
    for folder in folders:
        prefix = os.path.relpath(folder.path, root)
        names += [os.path.normpath(os.path.join(prefix, name)) for name in folder.names]
        ignored += [Ignored(prefix, folder.fault.message)] if folder.fault else []
        ignored += [Ignored(os.path.normpath(os.path.join(prefix, each.file)), each.reason) for each in folder.ignored]
    return Folder(root, tuple(dict.fromkeys(names)), whole=False, ignored=tuple(ignored))
