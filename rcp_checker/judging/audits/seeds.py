"""Are the seeds good? This is the official seed checker's test, and a result gets at most one finding from it."""

import contextlib
from collections.abc import Hashable, Iterator, Sequence
from pathlib import PureWindowsPath
from typing import Literal, NamedTuple

from rcp_checker.base.findings import Finding, Severity
from rcp_checker.base.values import to_number
from rcp_checker.base.words import listed, quoted
from rcp_checker.judging.audits.registry import of_runs
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.params import SEED_BYPASS, how_to_grant

Kind = Literal["shared", "missing", "form"]
"""Two runs have one seed, a run has none, or the seed checker does not take it as it is logged."""

_RULE = "The official seed check refuses a run unless it logs an integer seed of its own, once."


class _Logged(NamedTuple):
    value: object
    source: str | None
    """The file and line of the code that logged it."""
    line: int


class _Objection(NamedTuple):
    kind: Kind
    file: str
    line: int | None
    problem: str
    """It completes a sentence whose subject is the log."""


@of_runs
def seeds(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    """Where the runs were held against the rules, the verify script's step gives the finding instead."""
    if not experiment.compliance and (found := seed_finding(experiment, experiment.runs)):
        yield found


def duplicate_seeds(experiment: Experiment, benchmark: Benchmark) -> Iterator[Finding]:
    """Reference runs need seeds of their own too, in whatever form they log them."""
    if (found := seed_finding(experiment, experiment.runs)) and found.code == "duplicate-seed":
        yield found


def seeds_accepted(runs: Sequence[Run]) -> bool:
    return not _objections(runs)


def seed_finding(experiment: Experiment, runs: Sequence[Run], by_script: bool = False) -> Finding | None:
    """With `by_script`, whatever the seed checker will refuse is an error."""
    objections = sorted(_objections(runs), key=lambda each: ("shared", "missing", "form").index(each.kind))
    if not objections:
        return None
    first, package = objections[0], experiment.package
    others = list(dict.fromkeys(each.file for each in objections if each.file != first.file))
    message = f"{first.file} {first.problem}. {_RULE}"
    message += f" The same goes for {listed(others, 4)}." if others else ""
    asked, waived = SEED_BYPASS in package.flags, SEED_BYPASS in package.script_flags
    if waived:
        message += f" {package.flags[SEED_BYPASS]} waives the seed check, for the committee to review."
    elif asked:
        message += f" The verify script does not find {SEED_BYPASS} where it stands now. {how_to_grant(SEED_BYPASS)}"
    severity: Severity | None = None
    if first.kind == "shared":
        code, severity = "duplicate-seed", "warning" if waived or (asked and not by_script) else None
    elif by_script and not waived:
        code = "seeds-refused"
    elif first.kind == "missing":
        code, severity = "no-seed", None if facts_of(experiment.ruleset).needs_seeds else "note"
        message += " Its round accepted results without one." * bool(severity)
    elif waived:
        return None
    else:
        code = "official-differs"
    return Finding.of(code, message, first.file, first.line, severity).concerning("seed", [first.file, *others])


def _objections(runs: Sequence[Run]) -> list[_Objection]:
    holders: dict[Hashable, tuple[str, _Logged]] = {}
    return [each for run in runs for each in _of_run(run, holders)]


def _of_run(run: Run, holders: dict[Hashable, tuple[str, _Logged]]) -> Iterator[_Objection]:
    """`holders` has the file that first logged each seed from each line of code, and gains this run's."""
    logged = _logged(run)
    unparsed = run.compliance.facts.unparsed_line if run.compliance else None
    if unparsed is not None and not run.live:
        yield _Objection("form", run.file, unparsed, "has an event that the official seed checker cannot parse")
    elif not logged and (run.timeline.start or (run.compliance and not run.live)) and not (run.live and not run.evals):
        yield _Objection("missing", run.file, None, "logs no seed")
    for seed in logged:
        number = _integer(seed.value)
        if number is None:
            yield _Objection("form", run.file, seed.line, f"logs the seed {quoted(seed.value)}, which is no integer")
        if run.compliance and seed.source is None:
            yield _Objection("form", run.file, seed.line, 'logs a seed without "file" and "lineno" in its metadata')
        # Seeds that do not say where they come from are one only if all of two runs' seeds are the same.
        key = (seed.source or run.seeds, str(seed.value) if number is None else number)
        file, earlier = holders.setdefault(key, (run.file, seed))
        if earlier is not seed:
            yield _repeat(run.file, seed, file, earlier)


def _repeat(file: str, seed: _Logged, earlier_file: str, earlier: _Logged) -> _Objection:
    # The folders above the code are often someone's home, so only the file's name is shown.
    where = f" from {PureWindowsPath(seed.source).name}" if seed.source else ""
    if earlier_file == file:
        return _Objection("form", file, seed.line, f"logs the seed {seed.value}{where} again")
    if to_number(seed.value) != to_number(earlier.value):
        cut = f"logs the seed {seed.value}, which the seed checker cuts to the same integer as that of {earlier_file}"
        return _Objection("form", file, seed.line, cut)
    return _Objection("shared", file, seed.line, f"logs the seed {seed.value}{where}, and so does {earlier_file}")


def _logged(run: Run) -> list[_Logged]:
    """The official parser sees the seeds of every launch in the file. Without it, we have those of the last."""
    if run.compliance:
        return [
            _Logged(
                each.value, "{file}:{lineno}".format(**each.metadata) if len(each.metadata) == 2 else None, each.line
            )
            for each in run.compliance.facts.seeds
        ]
    lines = (*run.config.seed_lines.items(), *run.config.repeated_seeds.items())
    return [_Logged(_as_logged(seed.value), seed.source, line) for seed, line in lines]


def _as_logged(text: str) -> object:
    """A run keeps its seeds as text, and a whole number without its point."""
    return number if isinstance(number := to_number(text), float) else text


def _integer(value: object) -> int | None:
    """As Python's int() reads it, so 7.9 and "7" are both the seed 7."""
    with contextlib.suppress(ValueError, OverflowError):
        return int(value) if isinstance(value, int | float | str) else None
    return None
