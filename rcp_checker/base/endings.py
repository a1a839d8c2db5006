"""Which format a file's name promises."""

import re
from collections.abc import Collection
from pathlib import PurePath

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import listed

_FORMATS = {
    ".json": "json",
    ".csv": "csv",
    ".xlsx": "xlsx",
    ".md": "markdown",
    ".markdown": "markdown",
    ".xml": "junit",
    ".html": "html",
    ".htm": "html",
}
_ANY_TEXT = (".txt", ".text", ".log", ".out", ".err", ".tmp", ".new", ".old", ".bak")
_FILE_TYPE = re.compile(r"\.(?:[a-z]{1,8}|[a-z]{1,2}\d|7z)")
"""An ending that looks like a type of file, unlike those of report.5.1, run.20251009 and what mktemp makes."""


def format_for(output: str | None, asked: str | None, offered: Collection[str]) -> str:
    """The format to write: the one that the name promises, else the one asked for, else the first on offer.

    This raises UsageError if the file would not be what its name promises.
    """
    ending = PurePath(output or "").suffix.lower()
    if ending in _ANY_TEXT or not _FILE_TYPE.fullmatch(ending):
        return asked or next(iter(offered))
    if (promised := _FORMATS.get(ending, "")) not in offered:
        endings = listed([*(each for each, name in _FORMATS.items() if name in offered), ".txt"])
        raise UsageError(f"{output}: this command writes no {ending} file. End the name in one of {endings}.")
    if asked not in (None, promised):
        raise UsageError(f"{output}: the name asks for {promised}, and --format for {asked}. Change one of them.")
    return promised
