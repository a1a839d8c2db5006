"""Ruleset names, in the forms that people type them and that folders carry them."""

import os
import re

_VERSION = r"(\d{1,3})(?:\.(\d{1,3}))?(?:\.(\d{1,3}))?"
_FOLDER = re.compile(r"(?:training|hpc)[-_](?:results[-_])?v?(\d{1,3}\.\d{1,3}(?:\.\d{1,3})?)(?!\d)", re.IGNORECASE)


def full_version(text: str) -> str | None:
    """5.1.0 from 5.1, v5.1 or 5.1.0."""
    match = re.fullmatch("[vV]?" + _VERSION, text.strip())
    return ".".join(str(int(part or 0)) for part in match.groups()) if match else None


def version_key(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def ruleset_in_path(path: str) -> str | None:
    """The version in the innermost folder name such as training_results_v5.1 or hpc_3.0.0."""
    names = _FOLDER.findall(os.path.abspath(path)) or _FOLDER.findall(os.path.realpath(path))
    return full_version(names[-1]) if names else None
