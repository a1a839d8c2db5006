"""What MLPerf's rules forbid in an RCP: a low precision, too few batch sizes, and settings that no submission may use.

Reference logs are held only to the rules for their settings. The other compliance rules are about how a submission is
timed and described, and a reference has good reason to leave out those events and to train on past the target.
"""

import re
from collections.abc import Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, figure, listed, quoted
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.mllog.run import Run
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


def unchecked_settings(rules: SettingRules) -> Iterator[Finding]:
    if reason := rules.why_no_files:
        yield Finding.of(
            "rules-not-checked", f"The hyperparameters were not held against the compliance rules. {reason}"
        )


def forbidden_in_record(record: Record, rules: SettingRules) -> Iterator[Finding]:
    precision = str(record.fields.get("Precision") or "").strip()
    if precision and not _is_allowed_precision(precision):
        yield record.finding("forbidden-precision", f"its Precision is {quoted(precision)}, {_ONLY_TWO_PRECISIONS}")
    if problems := rules.problems_as_stated(record.batch_size, record.hyperparameters):
        yield record.finding("forbidden-setting", f"its Hyperparams break {_breach(rules, *problems.values())}")


def forbidden_in_runs(runs: Sequence[Run], rules: SettingRules, record: Record | None = None) -> Iterator[Finding]:
    """One finding for each breach, however many logs share it. What is wrong with `record` too is left out."""
    said = set(rules.problems_as_stated(record.batch_size, record.hyperparameters).values()) if record else set()
    for size, alike in grouped(runs, lambda run: run.batch_size).items():
        problems = [(run, *each) for run in alike for each in rules.problems_as_stated(size, run.settings).items()]
        for problem, (first, *others) in grouped(problems, lambda each: each[2]).items():
            if problem not in said:
                where = f"{1 + len(others)} of {counted(len(alike), 'log')} at batch size {figure(size)}"
                message = f"A setting in {where} breaks {_breach(rules, problem)}"
                yield Finding.of("forbidden-setting", message, *_place(*first[:2]))
        yield from _logged_precision(alike)


def _breach(rules: SettingRules, *problems: str) -> str:
    return f"the rules of {rules.ruleset}: {'; '.join(problems)}. {_NOT_COMPARABLE}"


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
