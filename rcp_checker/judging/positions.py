"""Logs whose evals do not say how far the run had trained, as bert's did while `epoch_num` was always 1.

Such a position means nothing, so reports say that it is missing and draw nothing at it.
"""

from collections.abc import Sequence

from rcp_checker.judging.result import Result, RunRecord
from rcp_checker.mllog.run import Eval


def constant_position(evals: Sequence[Eval]) -> float | None:
    """The one position that all these evals log, if their quality shows that training went on between them."""
    positions = {each.position for each in evals}
    return positions.pop() if len(positions) == 1 and len({str(each.qualities) for each in evals}) > 1 else None


def without_positions(result: Result) -> list[RunRecord]:
    """The runs whose evals have no position. A run with one eval counts if other runs log that position throughout."""
    constants = {constant_position(run.evals) for run in result.runs}
    return [run for run in result.runs if run.evals and all(each.position in constants for each in run.evals)]


def without_values(result: Result) -> list[RunRecord]:
    """The runs whose value is such a meaningless position. If a verdict rests on those values, they are still shown."""
    if result.mean is not None:
        return []
    return [run for run in without_positions(result) if run.value == run.evals[0].position]
