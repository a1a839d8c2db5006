"""What the official pipeline makes of one result: compliance, seeds, score and energy."""

from typing import TYPE_CHECKING

from rcp_checker.base.words import counted, fixed, listed
from rcp_checker.judging.result import Result
from rcp_checker.submission.scaling import agrees

if TYPE_CHECKING:
    from rcp_checker.judging.pipeline.answer import OfficialAnswer, OfficialScore

_SEEDS = {True: "accepted by the official seed checker", False: "refused by the official seed checker"}


def official_facts(result: Result, official: "OfficialAnswer") -> list[tuple[str, str]]:
    facts = [("Compliance", _compliance(official))]
    if official.seeds_accepted is not None:
        facts.append(("Seeds", _SEEDS[official.seeds_accepted]))
    if precisions := official.precisions:
        facts.append(("Precision", precision_phrase(precisions)))
    return [*facts, *(_scores(result, official.score) if official.score else [("Score", "the summarizer gives none")])]


def precision_phrase(precisions: dict[str, str]) -> str:
    return ", ".join(f"{part} {value}" for part, value in precisions.items())


def energy_phrase(joules: float | None) -> str:
    return "-" if joules is None else f"{fixed(joules / 1000, 0)} kJ"


def _compliance(official: "OfficialAnswer") -> str:
    refused, logs = official.not_compliant, counted(len(official.logs), "log")
    if not refused:
        return "every log complies"
    return f"the official checker refuses {len(refused)} of {logs}: {listed(refused, 4)}"


def _scores(result: Result, score: "OfficialScore") -> list[tuple[str, str]]:
    def product(factor: float) -> str:
        return f"{fixed(score.mean_minutes)} min x factor {fixed(factor, 5)} = {fixed(score.mean_minutes * factor)} min"

    if result.weak_scaling:
        facts = [("Score", f"{fixed(score.minutes)} min from the first start to the last stop of the logs that comply")]
    else:
        slowest = "; a refused log counts as the slowest run" * bool(result.not_compliant)
        caveat = " (if it were accepted)" * bool(result.exit_code())
        facts = [("Score", f"{product(score.factor)}{caveat}, as the summarizer gives it{slowest}")]
        if result.scaled and result.scaling_factor and not agrees(score.factor, result.scaling_factor):
            facts.append(("By the logs", f"{product(result.scaling_factor)}, if scaling.json held their factor"))
    return facts if score.joules is None else [*facts, ("Energy", energy_phrase(score.joules))]
