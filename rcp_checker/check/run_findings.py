"""Findings about single runs, and about runs that repeat each other."""

import collections
from collections.abc import Callable, Hashable, Iterator, Sequence

from rcp_checker.base.findings import Finding, Severity
from rcp_checker.base.words import figure, listed
from rcp_checker.mllog.lines import line_at
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.rules import Reading
from rcp_checker.mllog.run import Run


def log_findings(logs: Sequence[Log], runs: Sequence[Run]) -> Iterator[Finding]:
    for log, run in zip(logs, runs, strict=True):
        yield from _attempt_findings(log, run)
    started = [log for log in logs if log.attempt.start]
    yield from _for_files(
        "cache-not-cleared",
        "warning",
        [log.name for log in started if log.attempt.cache_cleared is None],
        "No cache_clear is logged in {}, so an earlier run may have warmed the cache. Clear it before each run, "
        "and log that.",
    )
    yield from _for_files(
        "cache-clear-false",
        "note",
        [log.name for log in started if log.attempt.cache_cleared is False],
        "cache_clear is logged as false in {}. Confirm that each run began with a cold cache.",
    )


def _for_files(code: str, severity: Severity, files: list[str], message: str) -> Iterator[Finding]:
    if files:
        yield Finding(code, severity, message.format(listed(files)), files[0])


def _attempt_findings(log: Log, run: Run) -> Iterator[Finding]:
    attempt = log.attempt
    if attempt.stop is None:
        what = "ends without a run_stop" if log.has_events else "is empty, or holds no events"
        message = (
            f"{log.name} {what}, so it counts as not converged. If the job finished, copy its log again. If it is "
            "still running, name the finished logs one by one."
        )
        # The rules allow for a run that crashed, and accepted results have them.
        yield Finding("log-ends-early", "note", message, log.name)
    if log.attempts > 1:
        message = f"The file holds {log.attempts} attempts, and only the last one counts. Give each run its own file."
        yield Finding("multiple-attempts", "warning", message, log.name, log.line(attempt.start))
    if attempt.stops_conflict:
        message = "This run_stop contradicts an earlier one, and the later one counts. Log one status for each run."
        yield Finding("conflicting-stops", "warning", message, log.name, log.line(attempt.stop))
    if run.converged and run.minutes is None:
        message = "The run has no readable run_start and run_stop times in that order, so the result has no score."
        yield Finding("no-run-time", "warning", message, log.name, log.line(attempt.stop))


def missed_targets(logs: Sequence[Log], runs: Sequence[Run], reading: Reading) -> Iterator[Finding]:
    for log, run in zip(logs, runs, strict=True):
        if run.final_eval and not reading.met_by(run.final_eval.qualities):
            qualities = " and ".join(f"{quality:.8g}".replace("nan", "NaN") for quality in run.final_eval.qualities)
            message = (
                f"The run says success, but its eval at {figure(run.value)} gives {qualities}, and the target is "
                f"{reading.goal}. A run may stop only once it meets the target."
            )
            yield Finding("target-not-met", "error", message, log.name, line_at(log.path, run.final_eval.offset))


def duplicate_runs(runs: Sequence[Run]) -> Iterator[Finding]:
    def times(run: Run) -> Hashable:
        return None if run.start_ms is None or run.stop_ms is None else (run.start_ms, run.stop_ms)

    for group in _alike(runs, times):
        message = (
            f"{listed(run.file for run in group)} are one run: they start at {group[0].start_ms} ms and stop at "
            f"{group[0].stop_ms} ms. Replace each copy with a run of its own."
        )
        yield Finding("duplicate-run", "error", message, group[1].file)


def duplicate_seeds(runs: Sequence[Run]) -> Iterator[Finding]:
    for group in _alike(runs, lambda run: run.seeds or None):
        message = (
            f"{listed(run.file for run in group)} log the same seeds ({listed(group[0].seeds, 3)}), so they are not "
            "independent. Give each run a seed of its own."
        )
        yield Finding("duplicate-seed", "error", message, group[1].file)


def _alike(runs: Sequence[Run], key: Callable[[Run], Hashable]) -> list[list[Run]]:
    groups = collections.defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return [group for value, group in groups.items() if value is not None and len(group) > 1]
