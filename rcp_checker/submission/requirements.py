"""What MLCommons' package checker asks of a submission, beyond the rule files.

The facts are read from `mlperf_logging` itself, so a newer release brings its new rounds and benchmarks along.
Importing its checkers would take longer than a whole check, as they load pandas and scipy.
"""

import ast
import functools
import os
import re
import runpy
from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from rcp_checker.base.files import read_text
from rcp_checker.base.findings import UsageError
from rcp_checker.compliance.location import package_folder


class Requirements(Struct, frozen=True):
    """What one round asks of its folders and of its system descriptions."""

    usage: str
    ruleset: str
    run_counts: Mapping[str, int]
    """The round's benchmarks, each with the number of logs that its folder must hold."""
    system_fields: tuple[str, ...]
    statuses: tuple[str, ...]
    """The values that a system's "status" may have, in the rounds that restrict it."""
    rcp_benchmarks: tuple[str, ...]
    """The benchmarks that the RCP step knows. It crashes on any other."""


@functools.cache
def read_requirements(usage: str, ruleset: str, checkout: str | None = None) -> Requirements:
    """With `checkout`, the facts come from that checkout of mlcommons/logging, and not the installed package."""
    system_checker = _official_file(checkout, "system_desc_checker", "system_desc_checker.py")
    fields, statuses = _constants_in(system_checker, "required_fields", "availability_options")
    (tested,) = _constants_in(_official_file(checkout, "rcp_checker", "rcp_checker.py"), "submission_runs")
    counts = _run_counts(_official_file(checkout, "benchmark_meta.py"), usage, ruleset)
    return Requirements(usage, ruleset, counts, tuple(fields), tuple(statuses), tuple(tested.get(usage, ())))


def _official_file(checkout: str | None, *parts: str) -> str:
    """A sparse checkout may hold the rule files alone. The installed package then has the rest."""
    path = os.path.join(package_folder(checkout), *parts)
    return path if os.path.exists(path) else os.path.join(package_folder(), *parts)


def _run_counts(path: str, usage: str, ruleset: str) -> dict[str, int]:
    try:
        module = runpy.run_path(path)
        counts = module["get_result_file_counts"](usage)
        return {name: counts[name] for name in module["get_allowed_benchmarks"](usage, ruleset)}
    except (OSError, ImportError, SyntaxError, KeyError, ValueError) as error:
        raise UsageError(f"{path} does not give the benchmarks of {usage} {ruleset}: {error}.") from error


def _constants_in(path: str, *names: str) -> list[Any]:
    """The lists and mappings that a Python file assigns to these names. The file is not run."""
    try:
        text = read_text(path)
        found = (re.search(rf"(?ms)^( *){name} = (.*?^\1[]}}])", text) for name in names)
        return [ast.literal_eval(match[2] if match else "") for match in found]
    except (SyntaxError, ValueError, TypeError) as error:
        raise UsageError(
            f"{path} does not give {' and '.join(names)} in a form that rcp-check knows ({error}). "
            "Use another release of mlperf-logging, or a newer rcp-check."
        ) from error
