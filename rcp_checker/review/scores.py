"""Put the scores of two checks on one footing, whichever release made them, and with or without `--comply`."""

import math

from rcp_checker.base.structs import replace
from rcp_checker.judging.score import Score
from rcp_checker.review.stored_results import StoredResult
from rcp_checker.stats.official import mean_so_far


def score_against(result: StoredResult, other: StoredResult | None) -> StoredResult:
    """With the official score if both checks have looked for it, and otherwise with the one that the logs give."""
    if other and result.complied and not other.complied:
        return _by_the_logs(result)
    if result.official_score_minutes is None:
        lost = other and result.complied and other.official_score_minutes is not None
        return _timed(result, None) if lost else result
    if result.has_digests or result.time_to_train_all is not None:
        return result
    # Up to 1.2.0, only official_score_minutes took a log that does not comply for the slowest run.
    return _timed(result, result.official_score_minutes / (result.filed or 1), result.scaling_factor or 1)


def _by_the_logs(result: StoredResult) -> StoredResult:
    plain = replace(result, official_score_minutes=None)
    if result.minutes is None or result.status == "incomplete" or not result.has_digests:
        return plain
    times = [run.minutes if run.converged else math.inf for run in result.runs]
    known, trim = [each for each in times if each is not None], sum(run.trimmed for run in result.runs) // 2
    minutes = mean_so_far(known, trim) if trim and len(known) == len(times) else None
    return _timed(plain, minutes if minutes != math.inf else None, result.scaling_factor)


def _timed(result: StoredResult, minutes: float | None, factor: float | None = None) -> StoredResult:
    score, filed = (None if minutes is None else Score(minutes).times(each) for each in (factor, result.filed))
    return replace(result, minutes=minutes, score_minutes=score, filed_score_minutes=filed)
