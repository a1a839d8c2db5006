"""Find the logs that were rotated, so that one run stands in several files, such as job.out.1 and job.out.

The ranks of a job, or the jobs of an array, may be named in the same way. So the names only say which files to
compare, and their events decide.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from rcp_checker.base.values import grouped
from rcp_checker.mllog.log import BENCHMARK, Log
from rcp_checker.mllog.source import LogSource, unpacked_name
from rcp_checker.submission.discovery import RESULT_NAME, Ignored

_NUMBER_OR_DATE = re.compile(r"(?:\.\d[\d_-]*|-\d{4}-?\d\d-?\d\d[\d_-]*)(?=(?:\.[A-Za-z]+)?$)")
"""What rotation adds to a name, after its ending or before it."""


def with_parts_joined(logs: Sequence[Log], read: Callable[[LogSource, str], Log]) -> tuple[list[Log], list[Ignored]]:
    """The logs, with each rotated one under the name of its last part, and a remark on each earlier part."""
    rotated = [parts for family in grouped(logs, _family).values() if family[1:] for parts in _rotated(family)]
    sources = {parts[-1].name: LogSource(tuple(part.source.path for part in parts)) for parts in rotated}
    whole = {name: read(source, name) for name, source in sources.items()}
    earlier = {part.name: parts[-1].name for parts in rotated for part in parts[:-1]}
    remarks = [
        Ignored(part, f"It is an earlier part of {last}, and is read with it.") for part, last in earlier.items()
    ]
    return [whole.get(log.name, log) for log in logs if log.name not in earlier], remarks


def _family(log: Log) -> str:
    """The name that the file had before it was rotated."""
    name = unpacked_name(log.name)
    return name if RESULT_NAME.fullmatch(name) else _NUMBER_OR_DATE.sub("", name)


def _rotated(family: Sequence[Log]) -> Iterator[list[Log]]:
    """The parts of each log that has several, oldest first. The file in use may not hold an event yet."""
    timed = sorted((log for log in family if log.last_ms), key=lambda log: (log.last_ms, _first_ms(log)))
    in_use = [log for log in family if not (log.last_ms or log.fault) and log.name == _family(log)]
    logs: list[list[Log]] = []
    for part in (*timed, *in_use):
        if logs and _continues(logs[-1], part):
            logs[-1].append(part)
        else:
            logs.append([part])
    return (parts for parts in logs if parts[1:])


def _continues(parts: Sequence[Log], log: Log) -> bool:
    """Whether a log continues these parts: it begins no job of its own, and nothing in it is older than their end."""
    if log.attempts > 1 and not parts[-1].attempt.stop:  # The output of a job that loops is cut within a run.
        return _first_ms(log) >= (parts[-1].last_ms or 0)
    if log.attempt.launched_ms is not None:
        return False
    if log.has_start and any(part.has_start for part in parts):
        return False
    if BENCHMARK in log.declared and any(BENCHMARK in part.declared for part in parts):
        return False
    return not log.last_ms or _first_ms(log) >= (parts[-1].last_ms or 0)


def _first_ms(log: Log) -> float:
    """The time of the first event that the reader keeps."""
    events = (log.attempt.start, *log.attempt.evals[:1], log.attempt.stop)
    return min(filter(None, (log.last_ms, *(event.time_ms for event in events if event))), default=0)
