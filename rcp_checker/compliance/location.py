"""Where the rule files are. They hold code, so they come only from the installed package or a checkout by name."""

import os
import re
import sys
from importlib.machinery import PathFinder

from rcp_checker.base.findings import UsageError
from rcp_checker.reference.rulesets import version_key

PACKAGE = "mlperf_logging"
CHECKER = "compliance_checker"


def package_folder(checkout: str | None = None) -> str:
    """The folder `mlperf_logging` in a checkout of mlcommons/logging, or else the installed one."""
    candidates = _installed() if checkout is None else [os.path.join(checkout, PACKAGE), checkout]
    for folder in candidates:
        if os.path.isdir(os.path.join(folder, CHECKER)):
            return os.path.abspath(folder)
    if checkout is None:
        raise UsageError(
            "The compliance rules come from the package mlperf-logging, which is not installed. "
            "Run `pip install mlperf-logging`, or give --rules a checkout of mlcommons/logging."
        )
    raise UsageError(f"{checkout} is no checkout of mlcommons/logging: it has no folder {PACKAGE}/{CHECKER}.")


def _installed() -> list[str]:
    """Find the package without importing it.

    `python -m` and notebooks search the current folder first. That may be a results tree, so it is left out.
    """
    here = os.path.realpath(os.curdir)
    search = [path for place, path in enumerate(sys.path) if path and (place or os.path.realpath(path) != here)]
    specs = (finder.find_spec(PACKAGE, search if finder is PathFinder else None) for finder in sys.meta_path)
    return [folder for spec in specs if spec for folder in spec.submodule_search_locations or ()]


def rules_folder(checkout: str | None = None) -> str:
    """The folder that holds one folder of rule files for each ruleset."""
    return os.path.join(package_folder(checkout), CHECKER)


def known_rulesets(usage: str, checkout: str | None = None) -> tuple[str, ...]:
    """The rulesets of "training" or "hpc" that have rule files, oldest first. Those before 1.0 are not supported."""
    pattern = re.compile(re.escape(usage) + r"_([1-9]\d*\.\d+\.\d+)")
    matches = map(pattern.fullmatch, os.listdir(rules_folder(checkout)))
    return tuple(sorted((match[1] for match in matches if match), key=version_key))
