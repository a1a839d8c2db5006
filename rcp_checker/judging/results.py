"""The results of one check, and their tables."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from rcp_checker.base.findings import codes
from rcp_checker.base.outcome import ShownInNotebooks, dataframe, plain, versioned
from rcp_checker.judging.result import Result

if TYPE_CHECKING:
    import pandas as pd

CHECKED_GROUPS = ("audits", "compliance", "package", "review", "unjudged")
RESULT_COLUMNS = (
    *("path", "usage", "ruleset", "benchmark", "batch_size", "unit", "status", "bypassed", "match", "mean"),
    *("rcp_mean", "rcp_stdev", "min_mean", "margin_percent", "scaling_factor", "minutes", "score_minutes"),
    *("organisation", "system", "method", "runs", "findings", "reason", "rcp_source", "filed_factor"),
    *("filed_score_minutes", "not_compliant", "seeds_accepted", "official_score_minutes", "energy_joules"),
)
RUN_COLUMNS = ("path", "benchmark", "batch_size", "unit", "file", "converged", "value", "minutes", "trimmed")
EVAL_COLUMNS = ("path", "file", "position", "metric", "quality", "minutes")


def result_row(result: Result) -> dict[str, Any]:
    """A result as one flat row: runs are counted, and findings are named by code."""
    return {name: getattr(result, name) for name in RESULT_COLUMNS} | {
        "runs": len(result.runs),
        "findings": " ".join(dict.fromkeys(finding.code for finding in result.findings)),
        "rcp_source": result.rcp_source.name if result.rcp_source else None,
        "not_compliant": None if result.not_compliant is None else " ".join(result.not_compliant),
        "donors": None if result.donors is None else json.dumps(plain(result.donors)),
    }


def result_columns(results: Iterable[Result]) -> tuple[str, ...]:
    return (*RESULT_COLUMNS, "donors") if any(each.borrowing for each in results) else RESULT_COLUMNS


class Results(tuple[Result, ...], ShownInNotebooks):
    """A tuple of Result."""

    checked: tuple[Result, ...]
    """All results, including those that a filter hides. They count for the totals and the exit code."""
    filtered: bool
    paths: tuple[str, ...]
    """The paths that the check was given."""
    as_filed: bool
    """Whether their results table is to take its factors from scaling.json."""

    def __new__(
        cls,
        results: Iterable[Result] = (),
        show: Callable[[Result], bool] | None = None,
        paths: Iterable[str] = (),
        as_filed: bool = False,
    ) -> "Results":
        checked = tuple(results)
        self = super().__new__(cls, filter(show, checked) if show else checked)
        self.checked, self.filtered, self.paths, self.as_filed = checked, show is not None, tuple(paths), as_filed
        return self

    def exit_code(self, strict: bool = False) -> int:
        """The highest of the results' exit codes."""
        return max((result.exit_code(strict) for result in self.checked), default=0)

    @property
    def checks(self) -> list[str]:
        """The code of each finding that was looked for, so that a later check can tell what is new."""
        complied = any(result.not_compliant is not None for result in self.checked)
        subjects = ("result", "rcps", *["compliance"] * complied)
        return sorted(name for name, code in codes().items() if code.about in subjects and code.group in CHECKED_GROUPS)

    def to_dict(self) -> dict[str, Any]:
        """What `rcp-check --format json` prints."""
        return versioned({"checks": self.checks, "results": self})

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each result."""
        return dataframe(map(result_row, self), result_columns(self))

    def runs_dataframe(self) -> "pd.DataFrame":
        """One row for each run."""
        rows = (
            vars(run) | {key: getattr(result, key) for key in RUN_COLUMNS[:4]} for result in self for run in result.runs
        )
        return dataframe(rows, RUN_COLUMNS)

    def evals_dataframe(self) -> "pd.DataFrame":
        """One row for each eval and metric. `minutes` is the time since run_start."""
        return dataframe((row for result in self for row in _eval_rows(result)), EVAL_COLUMNS)


def _eval_rows(result: Result) -> Iterator[dict[str, Any]]:
    benchmark = result.experiment.benchmark
    for run in result.runs:
        for each in run.evals:
            for target, quality in zip(benchmark.eval_spec.targets if benchmark else (), each.qualities, strict=True):
                if quality is not None:
                    row = (result.path, run.file, each.position, target.name, quality, each.minutes)
                    yield dict(zip(EVAL_COLUMNS, row, strict=True))
