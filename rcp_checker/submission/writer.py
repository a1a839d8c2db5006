"""May this file be written? Every write of the library and of the command line goes through here.

A target is refused if it is the same file as one that the call reads or writes. The files that the user named are
known at the start. The others are announced through `base.access` as the command comes to them, and a command writes
only after it has read everything.
"""

import contextlib
import errno
import functools
import itertools
import json
import os
import re
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rcp_checker.base.access import RefusedUseError, Use, announce, observed
from rcp_checker.base.files import MAX_FILE_BYTES, require_regular
from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import listed
from rcp_checker.mllog.scanner import read_events
from rcp_checker.mllog.source import READ_ERRORS, LogSource
from rcp_checker.reference.benchmark import RUNS_KEYS
from rcp_checker.reference.records import read_records
from rcp_checker.reference.rulesets import SHIPPED
from rcp_checker.submission.discovery import RESULT_NAME, results_in
from rcp_checker.submission.scaling import SCALING_NAME, scaling_path

DRAFT_NAME = ".rcp-draft.tmp"
_TEXT_REPORTS = (".txt", ".json", ".md", ".csv", ".xml", ".html", ".svg")
_OWN_FOLDERS = (SHIPPED, Path(__file__).parents[1])

Content = str | LogSource | Path
"""A file's text, a log to copy, or a folder to copy."""


class Output(NamedTuple):
    """A file that the user asks for."""

    option: str
    path: str
    is_rcp_file: bool = False

    def refusal(self, cause: str) -> RefusedUseError:
        return RefusedUseError(f"{self.option} {self.path} is refused: {cause} Name another file.")


@contextlib.contextmanager
def guarded(outputs: Iterable[Output], inputs: Iterable[str] = (), writes_scaling: bool = False) -> Iterator[None]:
    """Raise UsageError as soon as it shows that writing one of the outputs would lose a file."""
    outputs = [output for output in outputs if _needs_guard(output)]
    observer = functools.partial(_vet_use, outputs, [output for output in outputs if os.path.exists(output.path)])
    try:
        for path in filter(os.path.isfile, inputs):
            observer(path, Use.READ)
        _vet_outputs(outputs, writes_scaling)
        with observed(observer):
            yield
    except RefusedUseError as error:
        raise UsageError(str(error)) from None


def _needs_guard(output: Output) -> bool:
    """Writing to a stream or a device replaces nothing. `author` itself makes sure that an RCP file loses no point."""
    if open_descriptor(output.path) is not None:
        return False
    if not os.path.exists(output.path):
        return True
    return os.path.isfile(output.path) and not (output.is_rcp_file and read_records(output.path).records)


def _vet_use(outputs: Sequence[Output], existing: Sequence[Output], path: str, use: Use) -> None:
    for output in outputs:
        if use is Use.WRITE and _is_same_place(output.path, path):
            raise output.refusal(f"this command also writes {path}.")
    for output in existing:
        if _is_same_file(output.path, path) and not (use is Use.SCAN and _may_be_a_report(path)):
            raise output.refusal(f"this command reads {path}, which would be lost.")


def _vet_outputs(outputs: Sequence[Output], writes_scaling: bool) -> None:
    """Refuse an output for any cause that is already known before the work starts."""
    for first, second in itertools.combinations(outputs, 2):
        if _is_same_place(first.path, second.path):
            raise second.refusal(f"{first.option} names the same file.")
    for output in outputs:
        place = Path(os.path.realpath(output.path))
        if writes_scaling and place.name == SCALING_NAME:
            raise output.refusal("--write-scaling writes files of that name.")
        if place.exists() and (cause := _why_kept(output, place)):
            raise output.refusal(cause)


def _is_same_file(one: str, other: str) -> bool:
    with contextlib.suppress(OSError):
        return os.path.samefile(one, other)
    return False


def _is_same_place(one: str, other: str) -> bool:
    """This also holds for a file that does not exist yet."""
    return _is_same_file(one, other) or os.path.realpath(one) == os.path.realpath(other)


def _may_be_a_report(path: str) -> bool:
    """An earlier report in a scratch folder is scanned like any file there, and may be replaced all the same.

    A job's output may hold no event yet, or be in an encoding that hides them, so the name and the bytes must fit too.
    """
    name = os.path.basename(path).lower()
    if name.endswith(_TEXT_REPORTS):
        return not RESULT_NAME.fullmatch(name) and b"\0" not in _head(path)
    return name.endswith(".png")


def _why_kept(output: Output, place: Path) -> str | None:
    """Some files are kept even if this call does not read them."""
    if _is_read_only(output.path):
        return "the file is read-only."
    if any(place.is_relative_to(folder.resolve()) for folder in _OWN_FOLDERS):
        return "the file is a part of rcp-check itself."
    if _is_log(output.path) or (not output.is_rcp_file and _holds_rcps(output.path)):
        return "it is a log or an RCP file, and would be lost."
    return None


def _is_log(path: str) -> bool:
    with contextlib.suppress(*READ_ERRORS):
        events = read_events(LogSource.of(path))
        return bool(RESULT_NAME.fullmatch(os.path.basename(path))) or any(event.key for event in events)
    return False


def _holds_rcps(path: str) -> bool:
    """The text decides, because a file that someone is still mending need not be valid JSON."""
    head = _head(path)
    return any(f'"{key}":'.encode() in head for key in RUNS_KEYS)


def _head(path: str) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(MAX_FILE_BYTES)


def open_descriptor(path: str | Path) -> int | None:
    """The open file descriptor that a path such as /dev/stdout stands for, if any.

    Under `>> ci.log` such a path leads to ci.log, which must be written through the descriptor and not replaced.
    """
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d{1,9})", os.path.abspath(path))
    for descriptor in [int(numbered[1])] if numbered else [1, 2]:
        with contextlib.suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
    return None


def _is_read_only(path: str | Path) -> bool:
    """The file's mode is respected even for root, whom the system would let write to any file."""
    return os.path.isfile(path) and not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))


def _require_writable(path: str | Path) -> None:
    """Refuse a read-only file. The system would not, since replacing a file needs only the folder's permission."""
    if _is_read_only(path):
        raise PermissionError(errno.EACCES, "The file is read-only", str(path))


def write_file(path: str | Path, content: str | Iterable[bytes]) -> None:
    """Readers see the old file or the new one, never a part. A replaced file keeps its permissions."""
    chunks = [content.encode()] if isinstance(content, str) else content
    if (descriptor := open_descriptor(path)) is not None:
        with open(descriptor, "wb", closefd=False) as stream:
            stream.writelines(chunks)
        return
    if os.path.exists(path) and not os.path.isfile(path):
        Path(path).write_bytes(b"".join(chunks))  # A device or a pipe must not be replaced.
        return
    _require_writable(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".rcp-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.writelines(chunks)
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    except OSError as error:
        culprit = path if error.filename in (None, str(draft)) else error.filename
        raise OSError(error.errno, error.strerror, str(culprit)) from error
    finally:
        if draft.exists():
            draft.unlink()


def scaling_text(factor: float) -> str:
    return json.dumps({"scaling_factor": factor})


def write_scaling(folder: str, factor: float | None) -> None:
    """Without a factor the file is removed. A link is never followed, as its target belongs to another result."""
    path = Path(scaling_path(folder))
    announce(str(path), Use.WRITE)
    if path.is_symlink():
        path.unlink()
    _require_writable(path)
    if factor:
        write_file(path, scaling_text(factor))
    else:
        path.unlink(missing_ok=True)


def lay_out(target: str, files: Mapping[str, Content]) -> None:
    """Make a result folder with these files, by their names in it. Either all arrive, or the target stays as it was.

    They are written to a hidden folder, and then moved into place. Only one process can make that folder, so of two
    that lay out the same target, one is refused.
    """
    _vet_places(target, files)
    try:
        with contextlib.ExitStack() as undo:
            _make_folder(Path(target), undo)
            with _draft_in(target) as draft:
                _require_room(target, files)
                for name, content in files.items():
                    _write(draft / name, content)
                with contextlib.ExitStack() as undo_moves:
                    for name in files:
                        _move(draft / name, Path(target, name), undo_moves)
                    undo_moves.pop_all()
            undo.pop_all()
    except OSError as error:
        cause = f"Nothing was copied to {target}: {error.strerror or error}"
        outside = error.filename and DRAFT_NAME not in str(error.filename)
        raise OSError(error.errno, f"{cause} ({error.filename})." if outside else f"{cause}.") from error


def _vet_places(target: str, files: Mapping[str, Content]) -> None:
    for name, content in files.items():
        if isinstance(content, Path) and Path(target).resolve().is_relative_to(content.resolve()):
            raise UsageError(f"{target} lies within {content}, which is to be copied. Name a folder elsewhere.")
        for written in (Path(target, name), *Path(target, name).parents):
            announce(str(written), Use.WRITE)


@contextlib.contextmanager
def _draft_in(target: str) -> Iterator[Path]:
    draft = Path(target, DRAFT_NAME)
    try:
        draft.mkdir()
    except FileExistsError:
        message = f"Another command is writing to {target}. If none is, one was killed: remove {draft} and try again."
        raise UsageError(message) from None
    try:
        yield draft
    finally:
        shutil.rmtree(draft)


def _require_room(target: str, names: Iterable[str]) -> None:
    """Nothing is replaced. Old logs of other names count too, as they would be taken for runs of the new result."""
    if present := dict.fromkeys((*results_in(target), *(n for n in names if os.path.lexists(Path(target, n))))):
        raise UsageError(f"{target} already holds {listed(present, 3)}. Name an empty or a new folder.")


def _write(path: Path, content: Content) -> None:
    """Links are followed, since a submission must hold the files themselves. It must hold no hidden file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, Path):
        write_file(path, content if isinstance(content, str) else content.chunks())
    elif content.is_dir():
        path.mkdir()
        for entry in (each for each in content.iterdir() if not each.name.startswith(".")):
            _write(path / entry.name, entry)
    else:
        require_regular(str(content), Use.READ)
        shutil.copyfile(content, path)


def _make_folder(folder: Path, undo: contextlib.ExitStack) -> None:
    for each in (*reversed(folder.parents), folder):
        if not each.is_dir():
            each.mkdir(exist_ok=True)
            undo.callback(_remove_if_empty, each)


def _move(draft: Path, place: Path, undo: contextlib.ExitStack) -> None:
    _make_folder(place.parent, undo)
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
