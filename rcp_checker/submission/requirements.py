"""What MLCommons' package checker asks of a submission, beyond the rule files.

The facts are read from `mlperf_logging` itself, so a newer release brings its new rounds and benchmarks along.
Importing its checkers would take longer than a whole check, as they load pandas and scipy.
"""

import ast
import functools
import os
import runpy
from collections.abc import Mapping

from msgspec import Struct

from rcp_checker.base.files import read_text
from rcp_checker.base.findings import UsageError
from rcp_checker.compliance.location import package_folder


class Requirements(Struct, frozen=True):
    """What one round asks of its folders and of its system descriptions."""

    run_counts: Mapping[str, int]
    """The round's benchmarks, each with the number of logs that its folder must hold."""
    system_fields: tuple[str, ...]
    statuses: tuple[str, ...]
    """The values that a system's "status" may have, in the rounds that restrict it."""


@functools.cache
def read_requirements(usage: str, ruleset: str, checkout: str | None = None) -> Requirements:
    """With `checkout`, the facts come from that checkout of mlcommons/logging, and not the installed package."""
    system_checker = _official_file(checkout, "system_desc_checker", "system_desc_checker.py")
    fields, statuses = _lists_in(system_checker, "required_fields", "availability_options")
    return Requirements(_run_counts(_official_file(checkout, "benchmark_meta.py"), usage, ruleset), fields, statuses)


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


def _lists_in(path: str, *names: str) -> list[tuple[str, ...]]:
    """The lists of words that a Python file assigns to these names. They are local to a function there."""
    try:
        assignments = [node for node in ast.walk(ast.parse(read_text(path))) if isinstance(node, ast.Assign)]
        values = {target.id: node.value for node in assignments for target in node.targets if type(target) is ast.Name}
        return [tuple(map(str, ast.literal_eval(values[name]))) for name in names]
    except (SyntaxError, KeyError, ValueError, TypeError) as error:
        raise UsageError(
            f"{path} does not list what a system description needs in a form that rcp-check knows ({error}). "
            "Use another release of mlperf-logging, or a newer rcp-check."
        ) from error
