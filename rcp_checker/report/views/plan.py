"""`rcp-tool plan`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rcp_checker.analysis.forecast.plan import Option
from rcp_checker.base.words import compact, counted, figure, fixed, forecast_chance, listed
from rcp_checker.commands.plan import Coverage, Plan, System
from rcp_checker.report.document import Block, Facts, Heading, Para, Row, Table, finding_items, note_items
from rcp_checker.report.views.phrases import match_phrase, schedule_phrase

HEADER = ("batch", "samples/s", "RCP", "value", "factor", "score", "95% interval", "fails", "")
RISKY = 0.2
HOW_TO_ASK = (
    "To compare batch sizes on your system, give --throughput BS=RATE for each, or pilot logs with --from. "
    "--accelerators N lists the nearest published systems."
)


def plan_blocks(plan: Plan) -> list[Block]:
    blocks: list[Block] = [Heading(f"{plan.benchmark}, ruleset {plan.ruleset}", 1)]
    if plan.options:
        blocks += [Para(conclusion(plan), "strong"), Table(HEADER, ">><>>>>><", [_row(o, plan) for o in plan.options])]
        blocks += _option_blocks(plan)
    if plan.nearest:
        blocks += _nearest_blocks(plan)
    if not (plan.options or plan.nearest):
        rows = [_coverage_row(each) for each in plan.batch_sizes]
        blocks += [Table(("batch size", "RCP", f"limit ({plan.unit})", "peers"), "><>>", rows), Para(HOW_TO_ASK)]
    return [
        *blocks,
        *note_items(plan.notes),
        *finding_items(plan.findings),
        Para(f"Peers: {plan.peers_source}.", "dim"),
    ]


def conclusion(plan: Plan) -> str:
    best = next((option for option in plan.options if option.batch_size == plan.best_batch_size), None)
    if best is None:
        return "No option has an RCP, so none can pass. Ask the reference's owner for a point before the runs."
    text = f"Batch size {figure(best.batch_size)} is best, at about {fixed(best.expected_score_minutes)} min."
    if plan.tied_batch_sizes:
        text += f" It cannot be told apart from {listed(map(figure, plan.tied_batch_sizes))}."
    if (best.fail_probability or 0) >= RISKY:
        text += f" Its chance of failing is {forecast_chance(best.fail_probability)}."
    return text


def _row(option: Option, plan: Plan) -> Row:
    best, above = option.batch_size == plan.best_batch_size, option.match == "above"
    cells = (
        f"{option.batch_size:.15g}",
        compact(option.throughput),
        "none" if above else option.match.replace("interpolated", "between"),
        compact(option.expected_value),
        "-" if above else fixed(option.expected_scaling_factor, 3),
        fixed(option.expected_score_minutes),
        "-".join(map(compact, option.score_interval)),
        forecast_chance(option.fail_probability).replace("under ", "<").replace("over ", ">"),
        "best" if best else "tied" * (option.batch_size in plan.tied_batch_sizes),
    )
    return Row(cells, "strong" if best else "dim" if above else None)


def _option_blocks(plan: Plan) -> list[Block]:
    shared = _shared([option.peer_settings.settings for option in plan.options if option.peer_settings])
    blocks: list[Block] = []
    for option in plan.options:
        facts = list(_facts(option, plan))
        for who, usual, said in (("Reference", option.reference_settings, {}), ("Peers", option.peer_settings, shared)):
            if usual and (own := _without(usual.settings, said)):
                facts.append((f"{who} at {figure(usual.batch_size)}", _settings(own)))
        blocks += [Heading(f"At batch size {figure(option.batch_size)}", 3), Facts(facts), *note_items(option.notes)]
    return [*blocks, Para(f"The peers of all options use {_settings(shared)}.")] if shared else blocks


def _facts(option: Option, plan: Plan) -> Iterator[tuple[str, str]]:
    if option.min_mean is None:
        yield "RCP", f"none, so it cannot pass. {_gain(option)}"
    else:
        yield "Limit", f"{figure(option.min_mean)} {plan.unit}, {match_phrase(option.match, option.rcp_batch_sizes)}"
    if option.schedule:
        cost = "" if option.eval_seconds is None else f"; each takes {compact(option.eval_seconds)} s"
        yield "Schedule", schedule_phrase(option.schedule, plan.unit) + cost
    basis = (
        counted(option.peer_results, "peer result")
        if option.basis == "peers"
        else "the reference, as peers are too few"
    )
    beyond = ", extrapolated" * (option.match == "above")
    yield "Expected value", f"{figure(option.expected_value)} {plan.unit}, from {basis}{beyond}"
    yield "Cluster time", f"{compact(option.cluster_minutes / 60)} h for {plan.required_runs} runs, without start-up"


def _gain(option: Option) -> str:
    if option.gain_percent is None:
        return "The score is what it would be if a point existed."
    if option.gain_percent <= 0:
        return f"A point here would gain nothing: it would be {-option.gain_percent:.1f}% slower than the best."
    return f"If a point existed, it would be about {option.gain_percent:.1f}% faster than the best."


def _settings(settings: Mapping[str, Any]) -> str:
    return ", ".join(
        f"{key}={f'{value:.6g}' if isinstance(value, float) else value}" for key, value in settings.items()
    )


def _shared(settings: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """What several sets have in common is said once."""
    first = settings[0] if len(settings) > 1 else {}
    return {key: value for key, value in first.items() if all(each.get(key) == value for each in settings)}


def _without(settings: Mapping[str, Any], shared: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if key not in shared}


def _nearest_blocks(plan: Plan) -> list[Block]:
    shared = _shared([system.settings for system in plan.nearest])
    blocks: list[Block] = [Heading("The nearest published systems")]
    for system in plan.nearest:
        facts = _system_facts(system, _without(system.settings, shared))
        blocks += [Heading(f"{system.organisation}: {system.system}", 3), Facts(facts)]
    return [*blocks, Para(f"All of them use {_settings(shared)}.")] if shared else blocks


def _system_facts(system: System, settings: Mapping[str, Any]) -> list[tuple[str, str]]:
    facts = [
        ("System", f"{system.accelerators:,} x {system.accelerator or 'accelerator'}"),
        ("Result", f"{fixed(system.score_minutes)} min at batch size {figure(system.batch_size)}"),
    ]
    return [*facts, ("Settings", _settings(settings))] if settings else facts


def _coverage_row(each: Coverage) -> Row:
    rcp = "yes" if each.has_rcp else "none" if each.min_mean is None else "from others"
    return Row((figure(each.batch_size), rcp, figure(each.min_mean), str(each.peer_results or "-")))
