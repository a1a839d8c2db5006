"""What the files around a result say about it: its system, its division and the flags granted to it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.structs import replace
from rcp_checker.base.words import quoted
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.submission.discovery import POWER_FOLDER, RESULTS, SCALINGS, SYSTEMS
from rcp_checker.submission.params import PARAMS_NAME, Params, read_params
from rcp_checker.submission.scaling import Filed, read_scaling
from rcp_checker.submission.system import System, read_system

POWER_IN_NAME = re.compile(r"(?:[-_ ]?[ad]c)?[-_ ]?(?<![a-z])power(?![a-z\d])", re.IGNORECASE)


def submitter_of(organisation: str | None) -> str | None:
    """Who stands behind an organisation's folder. A power submission may have a folder of its own."""
    return None if organisation is None else POWER_IN_NAME.sub("", organisation).lower()


class Package(Struct, frozen=True, kw_only=True):
    """A result's place in a submission. Fields are None for a folder outside the submission layout."""

    root: str | None = None
    """The organisation's folder."""
    organisation: str | None = None
    system: str | None = None
    folder: tuple[str, ...] = ()
    """The names that lead from `results` to the result. The last tells the official tools its benchmark."""
    weak_scaling: bool = False
    division: str | None = None
    system_file: str | None = None
    described: System = System("", {})
    """The system description. It has no fields if the file is absent, cannot be read or gives no division."""
    flags: Mapping[str, str] = {}
    """Each flag that was asked for, in any spelling, with the file or the option that sets it."""
    script_flags: frozenset[str] = frozenset()
    """The flags that the verify script would find too."""
    findings: tuple[Finding, ...] = ()
    filed: Filed | None = None
    """The result's scaling.json."""
    power: bool = False
    """Whether the result has power logs."""

    @property
    def submitter(self) -> str | None:
        return submitter_of(self.organisation)

    @property
    def description(self) -> Mapping[str, Any] | None:
        return self.described.fields or None

    def granting(self, flags: Mapping[str, str]) -> "Package":
        """Add the flags that were given on the command line, where the package checker takes them too."""
        return replace(self, flags={**self.flags, **flags}, script_flags=self.script_flags.union(flags))


NO_PACKAGE = Package()


def read_package(folder: str, ruleset: str | None = None) -> Package:
    """Read the files above and in a result's folder, even if the user named only that folder."""
    absolute = Path(os.path.abspath(folder))
    if _layout(absolute)[0] is None and _layout(resolved := Path(os.path.realpath(folder)))[0]:
        absolute = resolved
    root, system = _layout(absolute)

    def shown(path: Path) -> str:
        return str(path) if os.path.isabs(folder) else os.path.relpath(path)

    def params(level: Path) -> list[Params]:
        file = level / PARAMS_NAME
        return [read_params(shown(file), level == root)] if os.path.exists(file) else []

    general, own = params(root) if root else [], [*params(system), *params(absolute)]
    effective = [*general, *own] if facts_of(ruleset).full_verify_script else own
    findings = [each.warning for each in (*general, *own) if each.warning]
    package = Package(
        weak_scaling=absolute.parent.name == "weak",
        flags={flag: each.path for each in (*general, *own) for flag in sorted(each.meant)},
        script_flags=frozenset(flag for each in effective for flag in each.effective),
        filed=read_scaling(folder),
        power=os.path.isdir(os.path.join(folder, POWER_FOLDER)),
    )
    if root is None:
        return replace(package, findings=tuple(findings))
    file = shown(path) if os.path.lexists(path := root / SYSTEMS / f"{system.name}.json") else None
    described = _described(file, findings) if file else None
    return replace(
        package,
        root=shown(root),
        organisation=root.name,
        system=system.name,
        folder=absolute.relative_to(system.parent).parts,
        division=str(described.text("division")).lower() if described else None,
        system_file=file,
        described=described or package.described,
        findings=tuple(findings),
    )


def _layout(folder: Path) -> tuple[Path | None, Path]:
    """The ORG and SYSTEM folders."""
    for system in folder.parents[:3]:
        if system.parent.name == RESULTS:
            return system.parent.parent, system
    return None, folder.parent.parent if folder.parent.name in SCALINGS else folder.parent


def _described(path: str, findings: list[Finding]) -> System | None:
    """This is None unless the file gives a division."""
    try:
        system = read_system(path)
        division = system.fields.get("division")
        if not isinstance(division, str) or not division.strip():
            raise InputError("wrong-type", f'"division" is {quoted(division)}, but must be "closed" or "open".', path)
    except InputError as error:
        cause = error.finding
        message = f"{cause.message} The division is taken from the logs."
        findings.append(Finding.of("bad-package-file", message, cause.file, cause.line))
        return None
    return system
