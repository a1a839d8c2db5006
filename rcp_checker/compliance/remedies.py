"""The usual way to mend a breach, where we know one."""

ONE_LAUNCH = "A log must hold one launch of the job, so give each launch its own file."
SLOW_INIT = "Init is timed from the first init_start of any rank. Log run_start earlier, or shorten the set-up."
UNPARSED = "Other output was probably written into the line. Send the events to a file of their own."
CUT_SHORT = "The job was probably stopped while it wrote this line, or the file was not copied whole."
NO_TARGET = "A run that did not converge does not comply. It stays in the result, and counts as the slowest."
ONE_VALUE = "Log it from one rank, and from one launch of the job."

_MISSING = {
    "run_stop": (
        "If checkpoints are evaluated after training, log run_stop once one of them meets the target, "
        "with its time_ms dated back to when that checkpoint was written."
    ),
    "cache_clear": "Clear the page cache before the run, and log cache_clear when that is done.",
}
_OUT_OF_ORDER = {"init_start": f"Every rank must log it before any rank logs init_stop. {ONE_LAUNCH}"}


def for_missing(key: str) -> str | None:
    return _MISSING.get(key)


def for_failed_check(key: str, is_time_limit: bool) -> str | None:
    return SLOW_INIT if is_time_limit else _OUT_OF_ORDER.get(key)
