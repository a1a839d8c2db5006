"""Among files of any name, those that are no runs of their own."""

import os
import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace

from rcp_checker.mllog.log import Log
from rcp_checker.submission.discovery import NO_RUN_START, RESULT_NAME, Folder, Ignored

_BUNDLE = re.compile(r"\.(tar(\.\w+)?|tgz|zip)$")


def is_submitted(log: Log) -> bool:
    return bool(RESULT_NAME.fullmatch(os.path.basename(log.path)))


def other_forms(logs: Sequence[Log]) -> dict[str, str]:
    """The reason for each file that holds other files' runs: a job's raw output beside its log, a link, or a bundle.

    A copy with the same ending is none of these, and stays to be reported as a repeated run.
    """
    reasons = {log.name: "It is an archive of several files." for log in logs if _BUNDLE.search(log.name)}
    first: dict[Hashable, Log] = {}
    for log in sorted(logs, key=lambda log: (not is_submitted(log), os.path.islink(log.path))):
        attempt = log.attempt
        if log.name in reasons or not attempt.start or not (log.started_ms or attempt.seeds):
            continue
        original = first.setdefault((log.started_ms, frozenset(attempt.seeds)), log)
        endings = {os.path.splitext(each.name)[1] for each in (original, log)}
        if original is not log and not is_submitted(log) and (len(endings) > 1 or os.path.islink(log.path)):
            reasons[log.name] = f"It is the same run as {original.name}."
    return reasons


def sifted(folder: Folder, logs: Sequence[Log], named: Collection[str] = ()) -> tuple[Folder, Sequence[Log]]:
    """A result_*.txt always counts, even if empty, and so does a file that was named. If none is a run, all stay.

    Beside result_*.txt files stand other tools' logs and the raw output of the same runs, so there another name counts
    only with a run_start of its own.
    """
    submitted = {log.path: log for log in logs if is_submitted(log)}
    folders, forms = set(map(os.path.dirname, submitted)), other_forms(logs)
    starts = {log.started_ms: log.name for log in submitted.values()}
    trained = any(log.attempt.start for log in logs)

    def why_not(log: Log) -> str | None:
        beside_results = os.path.dirname(log.path) in folders
        if log.path in submitted or log.path in named:
            return None
        if log.name in forms or (log.fault and not beside_results):
            return forms.get(log.name)
        if not log.has_events:
            return log.fault.message if log.fault else "It holds no events."
        if log.attempt.start is None and (beside_results or (trained and not (log.attempt.evals or log.earlier))):
            return NO_RUN_START
        return (
            f"It is the same run as {starts[log.started_ms]}." if beside_results and log.started_ms in starts else None
        )

    reasons = {log.name: why_not(log) for log in logs}
    ignored = tuple(Ignored(name, reason) for name, reason in reasons.items() if reason)
    return replace(folder, ignored=folder.ignored + ignored), [log for log in logs if not reasons[log.name]] or logs
