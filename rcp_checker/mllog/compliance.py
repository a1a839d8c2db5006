"""What holding a log against MLCommons' rule files found. The layer `compliance` works it out, and a run carries it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from msgspec import Struct

from rcp_checker.base.findings import Finding
from rcp_checker.mllog.events import Event

MISSING = "logged"
"""The `rule` of a breach by a key that is not logged, or not often enough."""


@dataclass(frozen=True)
class Breach:
    """One rule that a log breaks, at the first place where it does."""

    key: str | None
    line: int | None
    problem: str
    """What the log shows and what the rule wants, such as "eval_samples is 512, and must be 1024"."""
    rule: str
    """This tells the rules of one key apart. Two logs break the same rule if this and the key are equal."""
    value: object = field(default=None, hash=False)
    """The logged value."""
    remedy: str | None = None
    due: bool = True
    """This is False if the rest of a growing log may still mend the breach."""
    crashes: bool = False
    """Whether the official checker ends with a traceback here, and so gives no answer."""
    added_in: str | None = None
    """For a missing key that the ruleset before did not ask for, the ruleset that does."""

    @property
    def message(self) -> str:
        crash = "The official checker crashes on this." if self.crashes else None
        return " ".join(filter(None, (f"{self.problem}.", crash, self.remedy)))


class InitLimit(Struct, frozen=True):
    """The time that the rules allow for an initialisation which has begun and not yet ended."""

    key: str
    line: int | None
    rule: str
    started_ms: float
    allowed_ms: float
    remedy: str | None = None

    def breach_at(self, now_ms: float) -> Breach | None:
        if not (taken_ms := now_ms - self.started_ms) >= self.allowed_ms:
            return None
        problem = f"init has taken {minutes_over(taken_ms, self.allowed_ms)}"
        return Breach(self.key, self.line, problem, self.rule, remedy=self.remedy)


def minutes_over(taken_ms: float, allowed_ms: float) -> str:
    """The end of a sentence that says by how much a time limit was exceeded. Reaching the limit exceeds it."""
    taken, allowed = (f"{round(ms / 60_000, 1):g}" for ms in (taken_ms, allowed_ms))
    return f"{taken} minutes, and {'fewer than ' if taken == allowed else ''}{allowed} are allowed"


class Misreading(Struct, frozen=True):
    line: int
    problem: str
    """It completes a sentence about the official RCP step."""


class RcpReading(Struct, frozen=True):
    """What the official RCP step takes from a log. The benchmark and the batch size may be any JSON value."""

    benchmark: Any = None
    batch_size: Any = None
    value: float | None = None
    """This is None for a run that did not converge."""
    misread: Misreading | None = None
    """A line that gave one of these figures, although it is about something else."""
    crash: Misreading | None = None


class OfficialFacts(Struct, frozen=True):
    """What the official seed checker, RCP step and summarizer take from a log.

    It can differ from the run as we read it, since they know nothing of relaunches and lose some events.
    """

    run_start_ms: float | None = None
    run_stop_ms: float | None = None
    seeds: tuple[Event, ...] = ()
    """The seed events, with their raw values and their `file` and `lineno`. At most two equal ones are kept."""
    unparsed_line: int | None = None
    """The first line that the official parser refuses."""
    declared: Mapping[str, object] = {}
    """The last value of each key that describes the system's size, the precisions or the configuration file."""
    rcp_readings: tuple[RcpReading, RcpReading] = (RcpReading(), RcpReading())
    """Without and with --rcp-bert-train-samples."""


class Compliance(Struct, frozen=True):
    """How one log stands against the rule files of one ruleset."""

    usage: str
    ruleset: str
    breaches: tuple[Breach, ...] = ()
    """Every rule that the log breaks if it ends here."""
    repeats: tuple[Breach, ...] = ()
    """Keys that are due once and are repeated with one value. They fail a log only where warnings are errors."""
    facts: OfficialFacts = OfficialFacts()
    init_limit: InitLimit | None = None
    last_ms: float | None = None
    """The time of the log's last event."""
    source: str = ""
    """The release or the checkout that the rule files came from."""
    fault: Finding | None = None
    """Why a rule file that the log needs cannot be used. The breaches are then only some of them."""

    @property
    def complies(self) -> bool:
        """The official checker's answer, if the log ends here."""
        return not (self.breaches or self.fault)

    def so_far(self, now_ms: float | None = None) -> tuple[Breach, ...]:
        """The breaches that are certain in a log that is still growing.

        An initialisation is timed up to the last event. Give `now_ms` only if the job is known to be running.
        """
        due = tuple(breach for breach in self.breaches if breach.due)
        times = [ms for ms in (now_ms, self.last_ms) if ms is not None]
        slow = self.init_limit.breach_at(max(times)) if self.init_limit and times else None
        return (*due, slow) if slow else due


class ComplianceCheck(Protocol):
    """It takes the bytes of one log as they are read."""

    def feed(self, chunk: bytes) -> None: ...

    def result(self) -> Compliance:
        """The answer for the bytes so far. More may be fed afterwards."""


class RuleSource(Protocol):
    """The rules of one ruleset, as far as the readers of logs need to know them. It can be compared and pickled."""

    @property
    def usage(self) -> str: ...

    @property
    def ruleset(self) -> str: ...

    def new_check(self) -> ComplianceCheck: ...
