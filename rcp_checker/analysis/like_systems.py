"""The results that are far faster than other organisations' results on like systems."""

import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rcp_checker.analysis.ranking import Contender, like_systems
from rcp_checker.base.findings import Finding
from rcp_checker.base.values import canonical, grouped
from rcp_checker.base.words import counted, fixed, listed, quoted
from rcp_checker.judging.assessment import Assessment
from rcp_checker.judging.score import published_minutes
from rcp_checker.judging.verdict import Measured

FAR_FASTER = 0.1
"""The share by which a score must lie under the median."""
LEAST_OTHERS = 2


class _Scored(NamedTuple):
    result: Assessment
    minutes: float
    training: float
    """How far it trains, after RCP scaling. The score is this over the throughput."""
    batch_size: float


def like_system_findings(results: Sequence[Assessment]) -> dict[str, Finding]:
    """By the path of the result that each is about."""
    found: dict[str, Finding] = {}
    for of_round in grouped(results, lambda each: each.experiment.round).values():
        scored = {each.result.experiment.path: each for result in of_round for each in _scored(result)}
        for group in like_systems(map(_contender, scored.values())):
            alike = [scored[each.path] for each in group]
            for submitter, own in grouped(alike, _submitter).items():
                others = [each for each in alike if _submitter(each) != submitter]
                found |= dict(_far_ahead(own, others))
    return found


def _submitter(scored: _Scored) -> str | None:
    return scored.result.experiment.package.submitter


def _scored(result: Assessment) -> Iterator[_Scored]:
    verdict, score, experiment = result.verdict, result.score, result.experiment
    if isinstance(verdict, Measured) and score and score.models is None and result.lets_through:
        minutes = published_minutes(score.minutes, result.factor, experiment.filed_factor, experiment.ruleset)
        if minutes and not result.in_other_unit:
            yield _Scored(result, minutes, verdict.mean * minutes / score.minutes, verdict.basis.batch_size)


def _contender(scored: _Scored) -> Contender:
    experiment = scored.result.experiment
    return Contender(
        experiment.path, experiment.name, experiment.division, experiment.package.described, scored.minutes
    )


def _far_ahead(own: Sequence[_Scored], others: Sequence[_Scored]) -> Iterator[tuple[str, Finding]]:
    if len(set(map(_submitter, others))) < LEAST_OTHERS:
        return
    median = statistics.median(each.minutes for each in others)
    for each in own:
        if each.minutes < (1 - FAR_FASTER) * median:
            message = f"{_gap(each, others, median)} {_differences(each, others)}"
            yield each.result.experiment.path, Finding.of("like-systems", message)


def _gap(own: _Scored, others: Sequence[_Scored], median: float) -> str:
    system, gap = own.result.experiment.package.described, 100 * (1 - own.minutes / median)
    convergence = round(100 * (1 - own.training / statistics.median(each.training for each in others)), 1) or 0.0
    names = sorted({str(each.result.experiment.package.organisation) for each in others})
    return (
        f"The score of {fixed(own.minutes)} min is {gap:.1f}% under the median of {fixed(median)} min on like systems, "
        f"mostly through {'convergence' if convergence > gap / 2 else 'throughput'}. Convergence, after RCP scaling, "
        f"makes {convergence:.1f} points of that and throughput {gap - convergence:z.1f}. The median is of "
        f"{counted(len(others), 'result')} of {listed(names)}, each on {system.accelerators} of "
        f"{quoted(system.accelerator_model)}."
    )


def _differences(own: _Scored, others: Sequence[_Scored]) -> str:
    """What most of the others do not share with it."""
    stated: list[dict[str, object]] = [
        {"batch size": each.batch_size, **each.result.software} for each in (own, *others)
    ]
    parts = []
    for key, value in stated[0].items():
        unlike = [each[key] for each in stated[1:] if canonical(each.get(key, value)) != canonical(value)]
        if 2 * len(unlike) >= len(others):
            values = listed(map(quoted, dict.fromkeys(unlike)), 3)
            parts.append(f"Its {key} is {quoted(value)}, and {len(unlike)} of them have {values}.")
    undeclared = " Its logs declare no precision." * ("precision" not in stated[0])
    return (" ".join(parts) or f"Most of them have the same {listed(stated[0])}.") + undeclared
