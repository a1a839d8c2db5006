"""What the files around a result say about it: its system, its division and the flags granted to it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rcp_checker.base.files import read_small, read_text
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.words import quoted, unknown
from rcp_checker.submission.scaling import Filed, read_scaling
from rcp_checker.submission.system import System, read_system

PARAMS_NAME = "package_checker_params"
BYPASS, TRAIN_SAMPLES, SEED_BYPASS = "rcp-bypass", "rcp-bert-train-samples", "seed-checker-bypass"
_FLAGS = (BYPASS, TRAIN_SAMPLES, SEED_BYPASS, "werror", "quiet")
_SCALINGS = ("strong", "weak")


@dataclass(frozen=True)
class Package:
    """A result's place in a submission. Fields are None for a folder outside the submission layout."""

    organisation: str | None
    system: str | None
    weak_scaling: bool
    division: str | None
    system_file: str | None
    flags: dict[str, str]
    """This maps each flag to the file that sets it."""
    findings: tuple[Finding, ...]
    filed: Filed | None = None
    """The result's scaling.json."""
    official_flags: frozenset[str] = frozenset()
    """The flags that the official package checker would find too."""
    power: bool = False
    """Whether the result has power logs."""
    accelerators: int | None = None
    accelerator: str | None = None
    folder_name: str | None = None
    """The name of the result's folder, which tells the official tools its benchmark."""
    description: Mapping[str, Any] | None = None
    """The fields of systems/NAME.json. This is None if the file is absent, cannot be read or gives no division."""

    def granting(self, flag: str) -> "Package":
        """Add a flag that was given on the command line.

        The official checker has the same option, so it counts there.
        """
        return replace(self, flags=self.flags | {flag: f"--{flag}"}, official_flags=self.official_flags | {flag})


NO_PACKAGE = Package(None, None, False, None, None, {}, ())


def read_package(folder: str) -> Package:
    """Read the files above and in a result's folder, even if the user named only that folder."""
    absolute = Path(os.path.abspath(folder))
    if _layout(absolute)[0] is None and _layout(resolved := Path(os.path.realpath(folder)))[0]:
        absolute = resolved
    organisation, system = _layout(absolute)

    def shown(path: Path) -> str:
        return str(path) if os.path.isabs(folder) else os.path.relpath(path)

    findings: list[Finding] = []
    flags: dict[str, str] = {}
    official: set[str] = set()
    for level in (organisation, system, absolute):
        if level and os.path.lexists(level / PARAMS_NAME):
            found, last_line = _flags(shown(level / PARAMS_NAME), findings)
            flags |= found
            official |= {last_line} & {BYPASS, SEED_BYPASS} if level != organisation else set()
    system_file = division = None
    described = None
    if organisation and os.path.lexists(description := organisation / "systems" / f"{system.name}.json"):
        system_file = shown(description)
        described = _described(system_file, findings)
        division = str(described.text("division")).lower() if described else None
    organisation_name, system_name = (organisation.name, system.name) if organisation else (None, None)
    weak = absolute.parent.name == "weak"
    return Package(
        organisation_name,
        system_name,
        weak,
        division,
        system_file,
        flags,
        tuple(findings),
        read_scaling(folder),
        frozenset(official),
        os.path.isdir(os.path.join(folder, "power")),
        accelerators=(described.accelerators or None) if described else None,
        accelerator=described.accelerator_model if described else None,
        folder_name=absolute.name if organisation else None,
        description=described.fields if described else None,
    )


def _layout(folder: Path) -> tuple[Path | None, Path]:
    """The ORG and SYSTEM folders."""
    for system in folder.parents[:3]:
        if system.parent.name == "results":
            return system.parent.parent, system
    return None, folder.parent.parent if folder.parent.name in _SCALINGS else folder.parent


def _flags(path: str, findings: list[Finding]) -> tuple[dict[str, str], str]:
    """Return a file's flags and its exact last line.

    The official checker takes a flag only from a last line that has no newline after it.
    """
    try:
        lines = read_text(path).splitlines()
        last_line = b"".join(read_small(path).splitlines(keepends=True)[-1:]).decode()
    except InputError as error:
        findings.append(_ignored(error, "Its flags are not applied."))
        return {}, ""
    flags, odd = {}, list[Finding]()
    for number, line in enumerate(lines, 1):
        for word in line.partition("#")[0].split():
            flag = word.lower().lstrip("-").replace("_", "-")
            if flag in _FLAGS:
                flags[flag] = path
            elif not odd:
                odd.append(Finding.of("unknown-flag", unknown("flag", word, _FLAGS), path, number))
    findings += odd
    return flags, last_line


def _described(path: str, findings: list[Finding]) -> System | None:
    """This is None unless the file gives a division."""
    try:
        system = read_system(path)
        division = system.fields.get("division")
        if not isinstance(division, str) or not division.strip():
            raise InputError("wrong-type", f'"division" is {quoted(division)}, but must be "closed" or "open".', path)
    except InputError as error:
        findings.append(_ignored(error, "The division is taken from the logs."))
        return None
    return system


def _ignored(error: InputError, consequence: str) -> Finding:
    cause = error.finding
    return Finding.of("bad-package-file", f"{cause.message} {consequence}", cause.file, cause.line)
