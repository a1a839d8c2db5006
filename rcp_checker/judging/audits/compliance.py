"""The audit of MLCommons' compliance rules."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from rcp_checker.base.findings import Finding, Severity, codes
from rcp_checker.base.structs import replace
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, listed
from rcp_checker.judging.audits.registry import of_every_experiment
from rcp_checker.mllog.run import Failed, Run
from rcp_checker.submission.experiment import Experiment

if TYPE_CHECKING:
    from rcp_checker.mllog.compliance import Breach

MOST_PLACES = 10


def broken_rules(run: Run) -> "tuple[Breach, ...]":
    """What is wrong with a run's logging or settings, and so would be wrong with the next run too.

    A run that is still going, or that failed, also lacks the events that end a run. Those breaches are left out here.
    """
    if run.compliance is None:
        return ()
    unfinished = run.live or isinstance(run.outcome, Failed)
    return _added_keys_as_one(run.compliance.so_far() if unfinished else run.compliance.breaches)


def _added_keys_as_one(breaches: "tuple[Breach, ...]") -> "tuple[Breach, ...]":
    """A log of last round's container lacks every key that this round added, and that has one cause and one mend."""
    if len(added := [each for each in breaches if each.added_in]) < 2:
        return breaches
    first, *others = keys = [str(each.key) for each in added]
    problem = (
        f"{first} and {counted(len(others), 'more event')} that the rules of {added[0].added_in} added are missing: "
        f"{listed(others, 40)}"
    )
    remedy = "If the log is from last round's container, update its logging. For an earlier round, give --ruleset."
    merged = replace(added[0], problem=problem, rule=" ".join(keys), remedy=remedy)
    return (*(each for each in breaches if not each.added_in), merged)


def refused_runs(runs: Sequence[Run], trim: int) -> frozenset[str]:
    """The files that count as the slowest runs for a broken rule, as they will for the summarizer.

    Where that would leave no score, and no finished run complies either, the fault is in the setup and not in some
    runs. No file is refused then, so that their times still tell what the mended setup would score.
    """
    refused = frozenset(run.file for run in runs if broken_rules(run))
    some_comply = any(run.converged and run.file not in refused for run in runs)
    return refused if some_comply or len(refused) <= trim else frozenset()


def without_breaches(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """A command that checks compliance unasked does not let it change the exit code."""
    return tuple(
        finding for finding in findings if finding.code != "not-compliant" and codes()[finding.code].group != "written"
    )


@of_every_experiment
def not_compliant(experiment: Experiment) -> Iterator[Finding]:
    """Give one finding for each rule that is broken, however many logs break it."""
    runs = experiment.runs
    yield from _by_rule([(run, breach) for run in runs for breach in broken_rules(run)], runs)
    if not experiment.in_scratch:  # There, the state of a run already says that it failed.
        yield from _by_rule([(run, breach) for run in runs if (breach := _unended(run))], runs, "note")


def _unended(run: Run) -> "Breach | None":
    """What a run that failed lacks at its end. The rules let a result hold such a run, so this is only a note."""
    breaches = run.compliance.breaches if run.compliance and isinstance(run.outcome, Failed) else ()
    return next((each for each in breaches if not each.due), None)


def _by_rule(
    pairs: "Sequence[tuple[Run, Breach]]", runs: Sequence[Run], severity: Severity | None = None
) -> Iterator[Finding]:
    for same in grouped(pairs, lambda pair: (pair[1].key, pair[1].rule)).values():
        (run, breach), files = same[0], (run.file for run, _ in same)
        others = holds_for([Sighting(run.file, each.line, each.problem) for run, each in same], runs)
        finding = Finding.of("not-compliant", f"{breach.message} {others}".strip(), run.file, breach.line, severity)
        yield finding.concerning(_subject(breach), files)


def _subject(breach: "Breach") -> str:
    """A rule may be many lines of code, so a checksum stands for it."""
    return f"{breach.key or 'log'}/{zlib.crc32(ascii(breach.rule).encode()):08x}"


class Sighting(NamedTuple):
    """Where a log breaks a rule, and what it shows there."""

    file: str
    line: int | None
    problem: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


def holds_for(sightings: Sequence[Sighting], runs: Sequence[Run]) -> str:
    """What follows a message about the first of them, so that each of the others has its value and its line too."""
    alike, *others = grouped(sightings, lambda each: each.problem).values()
    sentences = [f"In {listed(same, MOST_PLACES)}: {same[0].problem}." for same in others[:MOST_PLACES]]
    if rest := sum(map(len, others[MOST_PLACES:])):
        sentences.append(f"The same rule is broken in {counted(rest, 'more log')}.")
    if len(alike) > 1:
        everywhere = len({each.file for each in alike}) == len(runs) and len({each.line for each in alike}) == 1
        sentences.insert(0, f"This holds for {f'all {len(runs)} logs' if everywhere else listed(alike, MOST_PLACES)}.")
    return " ".join(sentences)
