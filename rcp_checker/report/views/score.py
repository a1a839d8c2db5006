"""One result's score, and what the verify script makes of its logs."""

from collections.abc import Iterator

from rcp_checker.base.words import counted, fixed, listed
from rcp_checker.judging.assessment import Verification
from rcp_checker.judging.result import Result
from rcp_checker.judging.score import Score

Fact = tuple[str, str]

_SEEDS = {True: "accepted by the official seed checker", False: "refused by the official seed checker"}


def score_facts(result: Result) -> list[Fact]:
    script, score = result.assessment.verification, result.assessment.score
    facts = list(_of_script(script)) if script else []
    if script and not script.score:
        facts.append(("Score", "the summarizer gives none"))
    elif score:
        facts += _of_score(result, score)
    return facts


def energy_phrase(joules: float | None) -> str:
    return "-" if joules is None else f"{fixed(joules / 1000, 0)} kJ"


def _of_script(script: Verification) -> Iterator[Fact]:
    if refused := script.not_compliant:
        logs = counted(len(script.logs), "log")
        yield "Compliance", f"the official checker refuses {len(refused)} of {logs}: {listed(refused, 4)}"
    else:
        yield "Compliance", "every log complies"
    if script.seeds_accepted is not None:
        yield "Seeds", _SEEDS[script.seeds_accepted]
    if script.precisions:
        yield "Precision", ", ".join(f"{part} {value}" for part, value in script.precisions.items())


def _of_score(result: Result, score: Score) -> Iterator[Fact]:
    def product(factor: float | None) -> str:
        return f"{fixed(score.minutes)} min x factor {fixed(factor, 5)} = {fixed(score.times(factor))} min"

    factor = result.assessment.factor
    if score.models is not None:
        trained = f"{counted(score.models, 'model')} in {fixed(score.minutes)} min"
        yield "Score", f"{trained}, from the first start to the last stop"
    else:
        caveat = " (provisional)" if result.provisional else " (if it were accepted)" * bool(result.exit_code())
        slowest = "; a refused log counts as the slowest run" * bool(result.not_compliant)
        yield "Score", product(factor) + caveat + slowest
    if result.assessment.other_filed_minutes:
        yield "As filed", f"{product(score.filed)}, {'by' if result.filed_factor else 'without a'} scaling.json"
    elif not result.scaled and result.filed_factor is None and (factor or 1) > 1:
        yield "Published", f"{fixed(score.minutes)} min: no factor was applied before 2.1"
    if score.joules is not None:
        yield "Energy", energy_phrase(score.energy(factor or 1))
