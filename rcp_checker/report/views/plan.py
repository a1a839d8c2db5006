"""`rcp-tool plan`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from rcp_checker.analysis.forecast.batch_size_option import BatchSizeOption
from rcp_checker.base.words import compact, counted, figure, fixed, forecast_chance, listed, signed_percent
from rcp_checker.commands.plan import KnownBatchSize, Plan, PublishedSystem
from rcp_checker.report.document import Block, Facts, Heading, Para, Row, Table, finding_items, note_items
from rcp_checker.report.views.phrases import match_phrase, schedule_phrase, setting_text

HEADER = ("batch", "score", "against the best", "cluster time", "fails", "")
RISKY = 0.2
HOW_TO_ASK = (
    "To compare batch sizes on your system, give --throughput BS=RATE for each, or pilot logs with --from. "
    "--accelerators N lists the nearest published systems."
)
ONLY_FREE = "Only the settings that you may choose are shown. --verbose adds those that the rules fix."


def plan_blocks(plan: Plan, verbose: bool = False) -> list[Block]:
    blocks: list[Block] = [Heading(f"{plan.benchmark}, ruleset {plan.ruleset}", 1)]
    if plan.options:
        blocks += [Para(conclusion(plan), "strong"), Table(HEADER, ">>>>><", [_row(o, plan) for o in plan.options])]
    blocks += [*finding_items(plan.findings), *note_items(plan.notes)]
    blocks += [block for option in plan.options for block in _option_blocks(option, plan, verbose)]
    if plan.nearest:
        blocks += _nearest_blocks(plan, verbose)
    if not (plan.options or plan.nearest):
        blocks += _coverage_blocks(plan)
    elif not verbose:
        blocks.append(Para(ONLY_FREE, "dim"))
    return [*blocks, Para(f"The peers are earlier results, from {plan.peers_source}.", "dim")]


def conclusion(plan: Plan) -> str:
    best = next((option for option in plan.options if option.batch_size == plan.best_batch_size), None)
    if best is None and any(option.broken_rule for option in plan.options):
        return "None of these batch sizes can be submitted. Choose one that the rules allow and an RCP covers."
    if best is None:
        return "No option has an RCP, so none can pass. Ask the reference's owner for a point before the runs."
    text = f"Batch size {figure(best.batch_size)} is best, at about {fixed(best.expected_score_minutes)} min."
    if plan.tied_batch_sizes:
        text += f" It cannot be told apart from {listed(map(figure, plan.tied_batch_sizes))}."
    if (best.fail_probability or 0) >= RISKY:
        whose = "Going by the pilots, its" if best.pilot_runs else "Its"
        text += f" {whose} chance of failing the RCP test is {forecast_chance(best.fail_probability)}."
    return text


def _row(option: BatchSizeOption, plan: Plan) -> Row:
    best = option.batch_size == plan.best_batch_size
    extra = option.extra_minutes
    cells = (
        f"{option.batch_size:.15g}",
        f"{fixed(option.expected_score_minutes)} min",
        "-" if best or extra is None else f"{extra:+,.2f} min ({signed_percent(option.extra_percent)})",
        f"{compact(option.cluster_minutes / 60)} h",
        forecast_chance(option.fail_probability, short=True),
        "best" if best else _mark(option, plan),
    )
    return Row(cells, "strong" if best else None if option.can_be_submitted else "dim")


def _mark(option: BatchSizeOption, plan: Plan) -> str:
    if not option.can_be_submitted:
        return next((each.code for each in plan.findings if each.subject == figure(option.batch_size)), "no RCP")
    return "tied" if option.batch_size in plan.tied_batch_sizes else "likely to fail" * option.likely_to_fail


def _option_blocks(option: BatchSizeOption, plan: Plan, verbose: bool) -> list[Block]:
    """Of a forbidden batch size, the finding has said all that matters."""
    if option.broken_rule and not verbose:
        return []
    facts = [*_facts(option, plan), *(_details(option, plan) if verbose else ())]
    for who, usual in (("Reference", option.reference_settings), ("Peers", option.peer_settings)):
        if usual and usual.free_settings:
            facts.append((f"{who} at {figure(usual.batch_size)}", _settings(usual.settings, usual.free_settings)))
    if verbose and option.required_settings:
        facts.append(("Fixed by the rules", _settings(option.required_settings, option.required_settings)))
    return [Heading(f"At batch size {figure(option.batch_size)}", 3), Facts(facts), *note_items(option.notes)]


def _facts(option: BatchSizeOption, plan: Plan) -> Iterator[tuple[str, str]]:
    if option.min_mean is None:
        yield "RCP", f"none, so it cannot pass. {_gain(option)}"
    low, high = map(fixed, option.score_interval)
    speed = f", at {compact(option.throughput)} samples/s" if option.throughput else ""
    yield "Score", f"{low} to {high} min (95% interval){speed}"
    beyond = ", extrapolated" * (option.match == "above")
    yield "Converges at", f"{figure(option.expected_value)} {plan.unit}, going by {_basis(option)}{beyond}"
    if option.min_mean is not None:
        yield "Limit", f"{figure(option.min_mean)} {plan.unit}, {match_phrase(option.match, option.rcp_batch_sizes)}"


def _basis(option: BatchSizeOption) -> str:
    others = counted(option.peer_results, "peer result") if option.basis == "peers" else "the reference"
    return f"{counted(option.pilot_runs, 'pilot')} and {others}" if option.pilot_runs else others


def _details(option: BatchSizeOption, plan: Plan) -> Iterator[tuple[str, str]]:
    if option.min_mean is not None:
        low, high = (fixed(end, 3) for end in option.scaling_factor_interval)
        yield "Scaling factor", f"{low} to {high} (95% interval), which the score includes"
    if option.schedule:
        cost = "" if option.eval_seconds is None else f"; each takes {compact(option.eval_seconds)} s"
        yield "Schedule", schedule_phrase(option.schedule, plan.unit) + cost
    yield "Cluster time", f"{compact(option.cluster_minutes / 60)} h for {plan.required_runs} runs, without start-up"


def _gain(option: BatchSizeOption) -> str:
    if option.gain_percent is None:
        return "The score is what it would be if a point existed."
    if option.gain_percent <= 0:
        return f"A point here would gain nothing: it would be {-option.gain_percent:.1f}% slower than the best."
    return f"If a point existed, it would be about {option.gain_percent:.1f}% faster than the best."


def _settings(settings: Mapping[str, Any], keys: Iterable[str]) -> str:
    return ", ".join(setting_text(key, settings[key]) for key in keys)


def _nearest_blocks(plan: Plan, verbose: bool) -> list[Block]:
    blocks: list[Block] = [Heading("The nearest published systems")]
    for system in plan.nearest:
        blocks += [Heading(f"{system.organisation}: {system.system}", 3), Facts(list(_system_facts(system, verbose)))]
    return blocks


def _system_facts(system: PublishedSystem, verbose: bool) -> Iterator[tuple[str, str]]:
    yield "System", f"{system.accelerators:,} x {system.accelerator or 'accelerator'}"
    yield "Result", f"{fixed(system.score_minutes)} min at batch size {figure(system.batch_size)}"
    if system.broken_rule:
        yield "Note", f"Before you copy it: {system.broken_rule}."
    if shown := system.settings if verbose else system.free_settings:
        yield "Settings", _settings(system.settings, shown)


def _coverage_blocks(plan: Plan) -> list[Block]:
    table = Table(("batch size", "RCP", f"limit ({plan.unit})", "peers"), "><>>", list(map(_covered, plan.batch_sizes)))
    forbidden = [f"At {figure(each.batch_size)}: {each.broken_rule}." for each in plan.batch_sizes if each.broken_rule]
    return [table, *note_items(forbidden), Para(HOW_TO_ASK)]


def _covered(each: KnownBatchSize) -> Row:
    rcp = "yes" if each.has_rcp else "none" if each.min_mean is None or each.broken_rule else "from others"
    return Row((figure(each.batch_size), rcp, figure(each.min_mean), str(each.peer_results or "-")))
