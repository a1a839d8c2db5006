"""The one place that decides whether --output, --plot and their like may be written.

A target is refused if it is the same file as one that the call reads or writes. The files on the command line are
known at the start. The others are announced through `base.access` as the command comes to them, and a command writes
only after it has read everything.
"""

import contextlib
import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

from rcp_checker.base.access import RefusedUseError, Use, observed
from rcp_checker.base.files import MAX_FILE_BYTES, is_read_only, open_descriptor
from rcp_checker.cli.help import GroupedHelpCommand
from rcp_checker.mllog.scanner import holds_events
from rcp_checker.mllog.source import READ_ERRORS
from rcp_checker.reference.benchmark import RUNS_KEYS
from rcp_checker.reference.records import read_records
from rcp_checker.reference.rulesets import SHIPPED
from rcp_checker.submission.discovery import RESULT_NAME
from rcp_checker.submission.scaling import SCALING_NAME

_NO_PATHS = ("BENCHMARK", "CODE", "HASH", "KEY", "NAME", "R", "TEXT")
"""The values of parameters with these metavars are words, even if a file happens to have such a name."""
_TEXT_REPORTS = (".txt", ".json", ".md", ".csv", ".xml", ".html", ".svg")
_OWN_FOLDERS = (SHIPPED, Path(__file__).parents[1])


class TargetPath(str):
    """The value of an option that names a file for a report or a plot."""


class RcpTargetPath(TargetPath):
    """The value of an option that names an RCP file to write."""


class GuardedCommand(GroupedHelpCommand):
    """The class of every command. To have a new option guarded, declare it with `options.target`."""

    def invoke(self, ctx: Any) -> Any:
        given = [(each, value) for each in self.params for value in _texts(ctx.params.get(each.name or ""))]
        targets = [_Target.of(each.opts[0], value) for each, value in given if _needs_guard(value)]
        guard = _Guard(targets)
        for each, value in given:
            if not isinstance(value, TargetPath) and each.metavar not in _NO_PATHS and os.path.isfile(value):
                guard(value, Use.READ)
        guard.vet_targets(writes_scaling=bool(ctx.params.get("write_scaling")))
        with observed(guard):
            return super().invoke(ctx)


def _texts(value: object) -> Iterator[str]:
    return (each for each in (value if isinstance(value, list | tuple) else [value]) if isinstance(each, str))


def _needs_guard(path: str) -> bool:
    """Writing to a stream or a device replaces nothing. `author` itself makes sure that an RCP file loses no point."""
    if not isinstance(path, TargetPath) or open_descriptor(path) is not None:
        return False
    if not os.path.exists(path):
        return True
    return os.path.isfile(path) and not (isinstance(path, RcpTargetPath) and read_records(path).records)


class _Target(Struct, frozen=True):
    option: str
    path: str
    existed: bool

    @classmethod
    def of(cls, option: str, path: str) -> "_Target":
        return cls(option, path, os.path.exists(path))

    def is_same_file(self, other: str) -> bool:
        with contextlib.suppress(OSError):
            return os.path.samefile(self.path, other)
        return False

    def is_same_place(self, other: str) -> bool:
        """This also holds for a file that does not exist yet."""
        return self.is_same_file(other) or os.path.realpath(self.path) == os.path.realpath(other)

    def refusal(self, cause: str) -> RefusedUseError:
        return RefusedUseError(f"{self.option} {self.path} is refused: {cause} Name another file.")


class _Guard(Struct, frozen=True):
    targets: Sequence[_Target]

    def __call__(self, path: str, use: Use) -> None:
        for target in self.targets:
            if use is Use.WRITE and target.is_same_place(path):
                raise target.refusal(f"this command also writes {path}.")
            if target.existed and target.is_same_file(path) and not (use is Use.SCAN and _may_be_a_report(path)):
                raise target.refusal(f"this command reads {path}, which would be lost.")

    def vet_targets(self, writes_scaling: bool) -> None:
        """Refuse a target for any cause that is already known before the work starts."""
        for first, second in itertools.combinations(self.targets, 2):
            if first.is_same_place(second.path):
                raise second.refusal(f"{first.option} names the same file.")
        for target in self.targets:
            place = Path(os.path.realpath(target.path))
            if writes_scaling and place.name == SCALING_NAME:
                raise target.refusal("--write-scaling writes files of that name.")
            if target.existed and (cause := _why_kept(target.path, place)):
                raise target.refusal(cause)


def _may_be_a_report(path: str) -> bool:
    """An earlier report in a scratch folder is scanned like any file there, and may be replaced all the same.

    A job's output may hold no event yet, or be in an encoding that hides them, so the name and the bytes must fit too.
    """
    name = os.path.basename(path).lower()
    if name.endswith(_TEXT_REPORTS):
        return not RESULT_NAME.fullmatch(name) and b"\0" not in _head(path)
    return name.endswith(".png")


def _why_kept(path: str, place: Path) -> str | None:
    """Some files are kept even if this call does not read them."""
    if is_read_only(path):
        return "the file is read-only."
    if any(place.is_relative_to(folder.resolve()) for folder in _OWN_FOLDERS):
        return "the file is a part of rcp-check itself."
    if _is_log(path) or (not isinstance(path, RcpTargetPath) and _holds_rcps(path)):
        return "it is a log or an RCP file, and would be lost."
    return None


def _is_log(path: str) -> bool:
    with contextlib.suppress(*READ_ERRORS):
        return bool(RESULT_NAME.fullmatch(os.path.basename(path))) or holds_events(path)
    return False


def _holds_rcps(path: str) -> bool:
    """The text decides, because a file that someone is still mending need not be valid JSON."""
    head = _head(path)
    return any(f'"{key}":'.encode() in head for key in RUNS_KEYS)


def _head(path: str) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(MAX_FILE_BYTES)
