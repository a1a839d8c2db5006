"""Ruleset names, in the forms that people type them and that folders carry them."""

import os
import re

VERSION = r"(\d{1,3})(?:\.(\d{1,3}))?(?:\.(\d{1,3}))?"
# The surest form first. A system's name, such as ubuntu-hpc-22.04 or pretraining_v2.0, fits none of them.
_FOLDERS = [
    re.compile(start + r"(\d{1,3}\.\d{1,3}(?:\.\d{1,3})?)(?!\d)", re.IGNORECASE)
    for start in (
        r"(?:training|hpc)[-_]results[-_]v?",
        r"(?:(?<![a-z])(?:training|hpc)[-_]v|[/\\](?:training|hpc)[-_])",
    )
]


def full_version(text: str) -> str | None:
    """5.1.0 from 5.1, v5.1 or 5.1.0."""
    match = re.fullmatch("[vV]?" + VERSION, text.strip())
    return ".".join(str(int(part or 0)) for part in match.groups()) if match else None


def version_key(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


def ruleset_in_path(path: str) -> str | None:
    """The version in the innermost folder name such as training_results_v5.1 or hpc_3.0.0."""
    for resolve in (os.path.abspath, os.path.realpath):
        for folder in _FOLDERS:
            if names := folder.findall(resolve(path)):
                return full_version(names[-1])
    return None
