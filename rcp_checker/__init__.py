"""Check MLPerf Training results against the reference convergence points. See docs/reference/library.md."""

import importlib
from typing import TYPE_CHECKING, Any

from rcp_checker.base.outcome import ShownInNotebooks
from rcp_checker.base.version import __version__

if TYPE_CHECKING:
    from rcp_checker import compat as compat
    from rcp_checker.base.findings import Finding, UsageError
    from rcp_checker.commands.assemble import assemble
    from rcp_checker.commands.author import author
    from rcp_checker.commands.check import check
    from rcp_checker.commands.compare import compare
    from rcp_checker.commands.diff import diff
    from rcp_checker.commands.lint import lint
    from rcp_checker.commands.package import package
    from rcp_checker.commands.plan import plan
    from rcp_checker.commands.runs import runs
    from rcp_checker.commands.select import select
    from rcp_checker.commands.show import show
    from rcp_checker.commands.watch import watch
    from rcp_checker.judging.result import Result
    from rcp_checker.judging.result import RunRecord as Run
    from rcp_checker.judging.results import Results

__all__ = [
    "Finding", "Result", "Results", "Run", "UsageError", "__version__",
    "assemble", "author", "check", "compare", "diff", "lint", "package", "plan", "runs", "select", "show", "watch",
]  # fmt: skip

_CLASSES = {
    "Finding": "base.findings.Finding",
    "UsageError": "base.findings.UsageError",
    "Result": "judging.result.Result",
    "Results": "judging.results.Results",
    "Run": "judging.result.RunRecord",
}


def __getattr__(name: str) -> Any:
    """Each name is imported on first use, as some commands need scipy, which takes longer than a check."""
    if name == "compat":
        return importlib.import_module(f"{__name__}.compat")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, _, attribute = _CLASSES.get(name, f"commands.{name}.{name}").rpartition(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), attribute)


def __dir__() -> list[str]:
    return [*__all__, "compat"]


def _cell_html(outcome: object) -> str:
    from rcp_checker.report.notebook import cell_html  # Only a notebook pays for matplotlib.

    return cell_html(outcome)


ShownInNotebooks._repr_html_ = _cell_html
