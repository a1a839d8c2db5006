"""What other tools use of `mlperf_logging.rcp_checker.rcp_checker`, on this engine.

The signatures, return values and message strings are the official ones, and so are the RCPs: they come from the
installed `mlperf_logging`. docs/guides/migrating.md lists what differs.
"""

from rcp_checker.compat.checker import RCP_Checker
from rcp_checker.compat.functions import check_directory, get_submission_epochs

__all__ = ["RCP_Checker", "check_directory", "get_submission_epochs"]
