"""Rulesets: their names as people type them and folders carry them, and what differs between them."""

import functools
import os
import re
import shlex
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rcp_checker.base.findings import Finding
from rcp_checker.reference.installed import RCPS, installed_folder, release_name, rounds_in

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the data inside the package, and a checkout holds it beside the package.
SHIPPED = _PACKAGE / "rcps" if (_PACKAGE / "rcps").is_dir() else _PACKAGE.parent / "rcps"

VERSION = r"(\d{1,3})(?:\.(\d{1,3}))?(?:\.(\d{1,3}))?"
# The surest form comes first. A system's name, such as ubuntu-hpc-22.04 or pretraining_v2.0, fits none of them.
_FOLDERS = [
    re.compile(start + r"(\d{1,3}\.\d{1,3}(?:\.\d{1,3})?)(?!\d)", re.IGNORECASE)
    for start in (
        r"(?:training|hpc)[-_]results[-_]v?",
        r"(?:(?<![a-z])(?:training|hpc)[-_]v|[/\\](?:training|hpc)[-_])",
    )
]


def full_version(text: str) -> str | None:
    """Turn 5.1, v5.1 or 5.1.0 into 5.1.0."""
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


def stated_ruleset(given: str | None, paths: Iterable[str]) -> str | None:
    """Logs do not name their ruleset, so take the one that the user typed, or else the one that a path names."""
    return given or next(filter(None, map(ruleset_in_path, paths)), None)


def assumed_ruleset(ruleset: str) -> Finding:
    message = f"Ruleset {ruleset} is assumed: the newest that has the benchmarks found. Give --ruleset to choose."
    return Finding.of("assumed-ruleset", " ".join(filter(None, (message, how_to_use_installed(after=ruleset)))))


@functools.cache
def how_to_use_installed(benchmark: str | None = None, ruleset: str | None = None, after: str = "0") -> str | None:
    """How to reach the newest round that the installed package has and we do not ship, if one fits."""
    if (folder := installed_folder()) is None:
        return None
    rcps = os.path.join(folder, RCPS)
    found = [
        version
        for usage, version in set(rounds_in(rcps)) - set(rounds_in(str(SHIPPED)))
        if ruleset in (None, version) and version_key(version) > version_key(after)
        if benchmark is None or os.path.isfile(os.path.join(rcps, f"{usage}_{version}", f"rcps_{benchmark}.json"))
    ]
    if not found:
        return None
    newest = max(found, key=version_key)
    return (
        f"The installed {release_name(folder)} has the RCPs of {newest}, which do not ship with rcp-check. "
        f"To use them, give `--ruleset {newest} --rcps {shlex.quote(rcps)}`."
    )


class RulesetFacts(NamedTuple):
    """What differs between rulesets. rcps/rulesets.toml describes each field."""

    scales_scores: bool
    needs_seeds: bool
    restricts_status: bool
    full_verify_script: bool


@functools.cache
def facts_of(ruleset: str | None) -> RulesetFacts:
    """A ruleset that is unknown, or newer than the table, is taken to be like the newest."""
    table = tomllib.loads((SHIPPED / "rulesets.toml").read_text(encoding="utf-8"))
    since = [each for each in table if ruleset is None or version_key(each) <= version_key(ruleset)]
    return RulesetFacts(**{key: value for each in sorted(since, key=version_key) for key, value in table[each].items()})
