"""The installed package mlperf-logging: where it is, its version, and its rounds. It is never imported here."""

import glob
import os
import re
import sys
from importlib.machinery import PathFinder

PACKAGE = "mlperf_logging"
CHECKER = "compliance_checker"
RCPS = "rcp_checker"


def installed_folder() -> str | None:
    """The folder `mlperf_logging`.

    `python -m` and notebooks search the current folder first. That may be a results tree, so it is left out.
    """
    here = os.path.realpath(os.curdir)
    search = [path for place, path in enumerate(sys.path) if path and (place or os.path.realpath(path) != here)]
    specs = (finder.find_spec(PACKAGE, search if finder is PathFinder else None) for finder in sys.meta_path)
    folders = (folder for spec in specs if spec for folder in spec.submodule_search_locations or ())
    return next((os.path.abspath(each) for each in folders if os.path.isdir(os.path.join(each, CHECKER))), None)


def version_of(folder: str) -> str | None:
    """The version that an installer recorded beside a folder `mlperf_logging`. A checkout has none.

    importlib.metadata is slow to import, and could answer for another copy of the package.
    """
    records = glob.glob(f"{PACKAGE}-*.*-info", root_dir=os.path.dirname(folder))
    versions = {match[1] for name in records if (match := re.match(rf"{PACKAGE}-(\d[^-]*?)(-.*)?\.\w+-info$", name))}
    return versions.pop() if len(versions) == 1 else None


def release_name(folder: str) -> str:
    """What reports call a folder `mlperf_logging`: its release, or else its path."""
    return f"mlperf-logging {version}" if (version := version_of(folder)) else folder


def rounds_in(folder: str) -> list[tuple[str, str]]:
    """The usage and the ruleset of each folder such as training_5.1.0. Those before 1.0 are not supported."""
    names = glob.glob("*_*", root_dir=folder)
    matches = (re.fullmatch(r"(training|hpc)_([1-9]\d{0,2}\.\d{1,3}\.\d{1,3})", name) for name in names)
    return [(match[1], match[2]) for match in matches if match]
