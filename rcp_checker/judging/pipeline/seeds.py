"""The answer of MLCommons' seed checker."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted, quoted
from rcp_checker.mllog.events import Event


class LoggedSeeds(NamedTuple):
    """What the seed checker sees of one log."""

    file: str
    events: Sequence[Event]
    """The seed events of every launch in the file, with their repeats."""
    unparsed_line: int | None = None


class SeedObjection(NamedTuple):
    file: str
    line: int | None
    problem: str
    """It completes a sentence whose subject is the log."""


def seed_objections(logs: Sequence[LoggedSeeds]) -> list[SeedObjection]:
    """The first objection to each log. The seed checker accepts a result if there is none."""
    holders: dict[tuple[str, int], str] = {}
    each_log = (list(_objections(log, holders)) for log in logs)
    return [objections[0] for objections in each_log if objections]


def seeds_finding(objections: Sequence[SeedObjection]) -> Finding:
    first, others = objections[0], len(objections) - 1
    more = f" It objects to {counted(others, 'more log')}." if others else ""
    message = (
        f"The official seed checker refuses the result: {first.file} {first.problem}.{more} Each run must log an "
        "integer seed of its own, once, unless the review committee grants seed-checker-bypass."
    )
    return Finding.of("seeds-refused", message, first.file, first.line)


def _objections(log: LoggedSeeds, holders: dict[tuple[str, int], str]) -> Iterator[SeedObjection]:
    """`holders` has the file that first logged each seed from each source line, and gains this log's."""
    if log.unparsed_line is not None:
        yield SeedObjection(log.file, log.unparsed_line, "has an event that cannot be parsed")
    elif not log.events:
        yield SeedObjection(log.file, None, "logs no seed")
    for event in log.events:
        if (seed := _integer(event.value)) is None:
            yield SeedObjection(log.file, event.line, f"logs the seed {quoted(event.value)}, which is no integer")
        elif not {"file", "lineno"} <= event.metadata.keys():
            yield SeedObjection(log.file, event.line, 'logs a seed without "file" and "lineno" in its metadata')
        elif (key := (repr([event.metadata["file"], event.metadata["lineno"]]), seed)) in holders:
            other = "it has logged before" if holders[key] == log.file else f"{holders[key]} logs too"
            yield SeedObjection(log.file, event.line, f"logs the seed {seed}, which {other} from the same source line")
        else:
            holders[key] = log.file


def _integer(value: object) -> int | None:
    """As Python's int() reads it, so 7.9 and "7" are both the seed 7."""
    try:
        return int(value) if isinstance(value, int | float | str) else None
    except (ValueError, OverflowError):
        return None
