"""What MLPerf's rules forbid in an RCP: a low precision, too few batch sizes, and settings that no submission may use.

Reference logs are held only to the rules for their settings. The other compliance rules are about how a submission is
timed and described, and a reference has good reason to leave out those events and to train on past the target.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rcp_checker.authoring.hyperparameters import same_value
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.values import canonical, grouped, to_number
from rcp_checker.base.words import counted, figure, listed, quoted
from rcp_checker.compliance.location import package_folder
from rcp_checker.compliance.rules import Rules, load_rules
from rcp_checker.compliance.settings import broken_settings, fixed_settings
from rcp_checker.mllog.log import BATCH_SIZE
from rcp_checker.mllog.run import Run
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.records import RcpFile, Record

LEAST_BATCH_SIZES = 3

_NUMBER_FORMAT = re.compile(r"(?:[a-z]*(?:fp|bf|tf|float|int)|(?<![a-z\d])f)[ _-]?\d+")
_ALLOWED_FORMAT = re.compile(r"(?:fp|float|f)[ _-]?32|(?:bf|bfloat)[ _-]?16")
_LOGGED_PRECISION = "lowest_numerical_precision"
_ONLY_TWO_PRECISIONS = "but the rules allow only FP32 and BF16 for an RCP. Run the reference in one of those."
_NOT_COMPARABLE = (
    "Submissions would be held to runs that they may not repeat. Run the reference within the rules, or have the "
    "rules changed."
)


def too_few_batch_sizes(file: RcpFile) -> Iterator[Finding]:
    if len(sizes := sorted({record.batch_size for record in file.records})) < LEAST_BATCH_SIZES:
        message = (
            f"The file has {counted(len(sizes), 'batch size')} ({listed(sizes)}), and the rules ask for at least "
            f"{LEAST_BATCH_SIZES}. Measure more, or join it to the existing points with `rcp-tool author --merge`."
        )
        yield Finding.of("too-few-batch-sizes", message, file.path)


@dataclass(frozen=True)
class RuleBook:
    """The closed division's rules for one benchmark in one ruleset."""

    benchmark: str
    ruleset: str
    rules: Rules | None
    notes: tuple[Finding, ...] = ()
    """Where there are no rule files, this says why."""

    @classmethod
    def of(cls, benchmark: Benchmark, ruleset: str, checkout: str | None) -> "RuleBook":
        """Raises UsageError if the user named a `checkout` that is none."""
        if checkout is not None:
            package_folder(checkout)
        try:
            rules = load_rules(benchmark.usage, ruleset, checkout)
        except UsageError as error:
            return cls._without_rules(benchmark, ruleset, str(error))
        if benchmark.name not in rules.benchmarks():
            advice = "If a checkout of mlcommons/logging has one, give it with --rules."
            return cls._without_rules(benchmark, ruleset, f"{benchmark.name} has no rule file in {ruleset}. {advice}")
        return cls(benchmark.name, ruleset, rules)

    @classmethod
    def _without_rules(cls, benchmark: Benchmark, ruleset: str, reason: str) -> "RuleBook":
        message = f"The hyperparameters were not held against the compliance rules. {reason}"
        return cls(benchmark.name, ruleset, None, (Finding.of("rules-not-checked", message),))

    def of_record(self, record: Record) -> Iterator[Finding]:
        precision = str(record.fields.get("Precision") or "").strip()
        if precision and not _is_allowed_precision(precision):
            yield record.finding("forbidden-precision", f"its Precision is {quoted(precision)}, {_ONLY_TWO_PRECISIONS}")
        if problems := self._problems(record.batch_size, record.hyperparameters):
            yield record.finding("forbidden-setting", f"its Hyperparams break {self._breach(*problems.values())}")

    def of_runs(self, runs: Sequence[Run], record: Record | None = None) -> Iterator[Finding]:
        """One finding for each breach, however many logs share it. What `of_record` says of `record` is left out."""
        said = set(self._problems(record.batch_size, record.hyperparameters).values()) if record else set()
        for size, alike in grouped(runs, lambda run: run.batch_size).items():
            problems = [(run, *each) for run in alike for each in self._problems(size, run.settings).items()]
            for problem, (first, *others) in grouped(problems, lambda each: each[2]).items():
                if problem not in said:
                    where = f"{1 + len(others)} of {counted(len(alike), 'log')} at batch size {figure(size)}"
                    message = f"A setting in {where} breaks {self._breach(problem)}"
                    yield Finding.of("forbidden-setting", message, *_place(*first[:2]))
            yield from _logged_precision(alike)

    def _breach(self, *problems: str) -> str:
        return f"the compliance rules of {self.ruleset}: {'; '.join(problems)}. {_NOT_COMPARABLE}"

    def _problems(self, batch_size: float | None, stated: Mapping[str, Any]) -> dict[str, str]:
        """By key. A value that differs from an allowed one only in its spelling or its rounding breaks no rule."""
        if self.rules is None:
            return {}
        settings = {key: _plain(value) for key, value in stated.items() if canonical(value) != "none"}
        settings[BATCH_SIZE] = batch_size
        if not (breaches := broken_settings(self.rules, self.benchmark, settings)):
            return {}
        in_lower_case = {key: value.lower() if isinstance(value, str) else value for key, value in settings.items()}
        still_broken = {each.key for each in broken_settings(self.rules, self.benchmark, in_lower_case)}
        fixed = fixed_settings(self.rules, self.benchmark, settings)
        return {
            each.key: each.problem
            for each in breaches
            if each.key and each.key in still_broken and not same_value(each.value, fixed.get(each.key))
        }


def _plain(value: object) -> object:
    """Owners may put a number in quotes."""
    return value if (number := to_number(value)) is None else number


def _place(run: Run, key: str) -> tuple[str, int | None]:
    return run.file, run.config.setting_lines.get(key)


def _is_allowed_precision(text: str) -> bool:
    """The text is free, as in "BF16 with FP32 master weights", so each number format that it names is looked at."""
    formats = _NUMBER_FORMAT.findall(text.lower())
    return bool(formats) and all(map(_ALLOWED_FORMAT.fullmatch, formats))


def _logged_precision(runs: Sequence[Run]) -> Iterator[Finding]:
    low = [
        (run, key, str(value))
        for run in runs
        for key, value in run.settings.items()
        if key.startswith(_LOGGED_PRECISION) and not _is_allowed_precision(str(value))
    ]
    if low:
        run, key, value = low[0]
        where = f"{len({each.file for each, *_ in low})} of {counted(len(runs), 'log')}"
        message = f"In {where} at batch size {figure(run.batch_size)}, {key} is {quoted(value)}, {_ONLY_TWO_PRECISIONS}"
        yield Finding.of("forbidden-precision", message, *_place(run, key))
