"""The results of one check, and their tables."""

from typing import TYPE_CHECKING, Any

from rcp_checker.check.result import Result

if TYPE_CHECKING:
    import pandas as pd

RESULT_COLUMNS = (
    *("path", "usage", "ruleset", "benchmark", "batch_size", "unit", "status", "bypassed", "match", "mean"),
    *("rcp_mean", "rcp_stdev", "min_mean", "margin_percent", "scaling_factor", "minutes", "score_minutes"),
    *("organisation", "system", "method", "runs", "findings", "reason", "rcp_source"),
)
RUN_COLUMNS = ("path", "benchmark", "batch_size", "unit", "file", "converged", "value", "minutes", "trimmed")


def result_row(result: Result) -> dict[str, Any]:
    """A result as one flat row: runs are counted, and findings are named by code."""
    return {name: getattr(result, name) for name in RESULT_COLUMNS} | {
        "runs": len(result.runs),
        "findings": " ".join(dict.fromkeys(finding.code for finding in result.findings)),
        "rcp_source": result.rcp_source.name if result.rcp_source else None,
    }


class Results(tuple[Result, ...]):
    """A tuple of Result."""

    __slots__ = ()

    def exit_code(self, strict: bool = False) -> int:
        """The highest of the results' exit codes."""
        return max((result.exit_code(strict) for result in self), default=0)

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each result."""
        import pandas as pd

        return pd.DataFrame([result_row(result) for result in self], columns=list(RESULT_COLUMNS))

    def runs_dataframe(self) -> "pd.DataFrame":
        """One row for each run."""
        import pandas as pd

        rows = [vars(result) | vars(run) for result in self for run in result.runs]
        return pd.DataFrame(rows, columns=list(RUN_COLUMNS))
