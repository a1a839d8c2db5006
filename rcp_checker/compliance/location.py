"""Where the rule files are. They hold code, so they come only from the installed package or a checkout by name."""

import os
import re

from rcp_checker.base.findings import UsageError
from rcp_checker.reference.catalog import shipped_name
from rcp_checker.reference.installed import CHECKER, PACKAGE, installed_folder, release_name, rounds_in, version_of
from rcp_checker.reference.rulesets import version_key


def package_folder(checkout: str | None = None) -> str:
    """The folder `mlperf_logging` in a checkout of mlcommons/logging, or else the installed one."""
    if checkout is None:
        return _installed_and_recent()
    for folder in (os.path.join(checkout, PACKAGE), checkout):
        if os.path.isdir(os.path.join(folder, CHECKER)):
            return os.path.abspath(folder)
    raise UsageError(f"{checkout} is no checkout of mlcommons/logging: it has no folder {PACKAGE}/{CHECKER}.")


def _installed_and_recent() -> str:
    """A release that is older than the shipped RCPs accepts logs that the present one refuses."""
    least = shipped_name().split()[-1]
    advice = f"Run `pip install 'mlperf-logging>={least}'`, or give --rules a checkout of mlcommons/logging."
    if (folder := installed_folder()) is None:
        raise UsageError(f"The compliance rules come from the package mlperf-logging, which is not installed. {advice}")
    if (version := version_of(folder)) and version_key(re.split(r"\.?[^\d.]", version)[0]) < version_key(least):
        raise UsageError(
            f"mlperf-logging {version} is installed, and its compliance rules are out of date: "
            f"rcp-check needs those of {least} or later. {advice}"
        )
    return folder


def rules_name(checkout: str | None = None) -> str:
    """What reports call the rules in use: the installed release, or the checkout."""
    return release_name(package_folder(checkout))


def known_rulesets(usage: str, checkout: str | None = None) -> tuple[str, ...]:
    """The rulesets of "training" or "hpc" that have rule files, oldest first."""
    rounds = rounds_in(os.path.join(package_folder(checkout), CHECKER))
    return tuple(sorted((ruleset for each, ruleset in rounds if each == usage), key=version_key))
