"""What the reports that make no file share: a pilot's, and a choice of targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rcp_checker.authoring.reference_runs import PointRuns, ReferenceLogs
from rcp_checker.authoring.rule_checks import forbidden_in_runs, unchecked_settings
from rcp_checker.base.findings import Finding
from rcp_checker.base.outcome import Outcome
from rcp_checker.reference.benchmark import Benchmark
from rcp_checker.reference.rulesets import assumed_ruleset
from rcp_checker.stats.grid import Grid, grid_of_evals, grid_of_values


@dataclass(frozen=True, kw_only=True)
class Study(Outcome):
    benchmark: str
    ruleset: str
    unit: str
    table_target: str
    reference_runs: int
    """How many a point needs."""
    findings: tuple[Finding, ...]

    def exit_code(self) -> int:
        return 0


def heading_of(logs: ReferenceLogs, findings: Sequence[Finding]) -> dict[str, Any]:
    """The fields of `Study`."""
    benchmark, ruleset = logs.benchmark, str(logs.experiment.ruleset)
    assumed = [assumed_ruleset(ruleset)] if logs.experiment.ruleset_assumed else []
    breaches = [*forbidden_in_runs(logs.experiment.runs, logs.rules), *unchecked_settings(logs.rules)]
    return {
        "benchmark": benchmark.name,
        "ruleset": ruleset,
        "unit": benchmark.unit,
        "table_target": benchmark.eval_spec.goal,
        "reference_runs": benchmark.reference_runs,
        "findings": tuple(dict.fromkeys([*findings, *breaches, *logs.remarks, *assumed])),
    }


def grid_of(group: PointRuns, benchmark: Benchmark) -> Grid:
    """The logs' evals. Where each log has just one: the rules', else what the values suggest."""
    logged = grid_of_evals([each.position for each in run.evals] for run in group.runs)
    rule = benchmark.evals_at(group.batch_size)
    return logged or (rule.grid if rule else grid_of_values(group.values)) or Grid(max(group.values) or 1)
