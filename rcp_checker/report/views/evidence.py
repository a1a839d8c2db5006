"""The statistics of --explain and of `rcp-tool show --batch-size`, in words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rcp_checker.base.words import chance, counted, figure, fixed, forecast_chance
from rcp_checker.judging.result import Result
from rcp_checker.report.document import Block, Facts, Heading, Para, note_items
from rcp_checker.report.views import appeal
from rcp_checker.report.views.leads import lead_blocks, peers_blocks

if TYPE_CHECKING:
    from rcp_checker.judging.evidence import ChanceBasis, Explanation, Forecast, Outlook, Withheld
    from rcp_checker.stats.fit import Fit

BEYOND_LUCK = 0.001
"""A result whose p-value is below this did not fail by bad luck, so the chance of that would only mislead."""
OTHER_UNIT = (
    "The runs are not compared with the reference's or the peers', because the logs seem to count in another unit."
)
EVERY_RUN_COUNTS = (
    "This is a forecast. Each run must stop at its first eval that meets the target, and every run counts."
)


def leading_blocks(result: Result, explanation: "Explanation") -> list[Block]:
    """What stands right under the verdict."""
    if result.assessment.in_other_unit:
        return []
    if result.status == "fail":
        return appeal.cause_blocks(result, explanation)
    usual = Para("No logged setting differs from the reference's and the peers' near this batch size.")
    return lead_blocks(explanation.unusual_settings) or [usual]


def explanation_blocks(result: Result, explanation: "Explanation", verbose: bool = False) -> list[Block]:
    """At most one chance is shown, unless `verbose` asks for all the statistics."""
    heading = Heading("Evidence (it never changes the verdict)", 3)
    if result.assessment.in_other_unit:
        return [heading, Para(OTHER_UNIT)]
    failed = result.status == "fail"
    with_risk = verbose or (failed and (explanation.p_value or 0) >= BEYOND_LUCK)
    facts = [*(appeal.shortfall_facts(explanation) if failed else ()), *_tests(explanation, verbose)]
    facts += _risk_of_reference(explanation.reference, verbose) if with_risk else ()
    notes = [*explanation.notes, *(explanation.reference.notes if with_risk or explanation.outlook else ())]
    blocks: list[Block] = [heading, Facts(facts)] if facts else []
    blocks += [*note_items(notes), *peers_blocks(explanation, str(result.unit))]
    if failed:
        blocks += [*appeal.curve_tables(explanation, str(result.unit)), *appeal.settings_blocks(explanation)]
        blocks += appeal.submitter_blocks()
    if outlook := explanation.outlook:
        blocks += [
            Heading(f"Outlook for the {counted(outlook.remaining_runs, 'remaining run')}", 3),
            Facts(_outlook_facts(outlook, str(result.unit), verbose)),
            Para(EVERY_RUN_COUNTS),
        ]
    return blocks


def chance_phrase(probability: float | None, basis: "ChanceBasis") -> str:
    """A chance to pass, and whose it is."""
    whose = "This is only the reference's chance: these runs have shown nothing yet that bears on it."
    return forecast_chance(probability) + (f". {whose}" if basis == "reference" else "")


def withheld_blocks(withheld: Sequence["Withheld"]) -> list[Block]:
    return [Para(each.reason, "dim") for each in withheld]


def _tests(explanation: "Explanation", verbose: bool) -> list[tuple[str, str]]:
    facts = []
    if explanation.speedup is not None and explanation.speedup_interval:
        low, high = explanation.speedup_interval
        facts.append(("Speed-up", f"{explanation.speedup:.3f}x the reference (95% interval {low:.3f} to {high:.3f})"))
    if explanation.p_value is not None:
        facts.append(("Official test", f"p = {explanation.p_value:.3g}; it fails below 0.05"))
    if verbose and explanation.permutation_p_value is not None:
        facts.append(("Permutation test", f"p = {explanation.permutation_p_value:.3g}, with ties allowed for"))
    return facts


def _risk_of_reference(forecast: "Forecast", verbose: bool) -> list[tuple[str, str]]:
    facts = []
    if (risk := forecast.fail_probability_averaged) is not None:
        whose = "That is the reference's chance of failing, and not this result's."
        facts.append(("Bad luck", f"Of sets that converge as the reference does, {chance(risk)} fail here. {whose}"))
    return [*facts, ("Fit", _fit_phrase(forecast.fit))] if verbose and forecast.fit else facts


def risk_facts(forecast: "Forecast") -> list[tuple[str, str]]:
    facts = []
    if forecast.fail_probability_averaged is not None and forecast.fail_probability_interval:
        risk, (low, high) = chance(forecast.fail_probability_averaged), map(chance, forecast.fail_probability_interval)
        facts.append(
            ("Chance of failing", f"{risk} if it converges as the reference does (95% interval {low} to {high})")
        )
    return [*facts, ("Fit", _fit_phrase(forecast.fit))] if forecast.fit else facts


def _fit_phrase(fit: "Fit") -> str:
    quality = f"largest CDF gap {fit.goodness[0].max_cdf_gap:.2f}" if fit.goodness else "interpolated"
    return f"{fit.family}, mean {figure(fit.mean)}, stdev {figure(fit.stdev)} before rounding up to an eval; {quality}"


def _outlook_facts(outlook: "Outlook", unit: str, verbose: bool) -> list[tuple[str, str]]:
    if not outlook.can_pass:
        return [("To pass", "no values of the remaining runs can lift the mean to the limit")]
    who, alike = ("they", ", if they are all alike") if outlook.remaining_runs > 1 else ("it", "")
    need = f"must converge at {figure(outlook.needed_value)} {unit} or later{alike}"
    facts = [("To pass", f"{who} {need if outlook.needed_value else 'can converge at any eval'}")]
    if count := outlook.runs_at_needed_eval:
        others = ", and the rest one eval earlier" if count < outlook.remaining_runs else ""
        facts.append(("In evals", f"{count} of them at {figure(outlook.needed_eval)} or later{others}"))
    if outlook.pass_probability is not None:
        own = " for this result, going by its runs so far" * (outlook.chance_basis == "runs")
        facts.append(("Chance of passing", chance_phrase(outlook.pass_probability, outlook.chance_basis) + own))
    if verbose and outlook.pass_probability_as_reference is not None:
        as_reference = forecast_chance(outlook.pass_probability_as_reference)
        facts.append(("Like the reference", f"{as_reference}, if the remaining runs converge as the reference does"))
    if outlook.score_interval:
        low, high = map(fixed, outlook.score_interval)
        facts.append(("Expected score", f"{fixed(outlook.expected_score_minutes)} min (95% interval {low} to {high})"))
    return facts
