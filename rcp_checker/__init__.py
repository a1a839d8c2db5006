"""Check MLPerf Training results against the reference convergence points. See docs/library.md."""

from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.version import __version__
from rcp_checker.check.engine import check
from rcp_checker.check.result import Result
from rcp_checker.check.results import Results
from rcp_checker.mllog.run import Run

__all__ = ["Finding", "Result", "Results", "Run", "UsageError", "__version__", "check"]
