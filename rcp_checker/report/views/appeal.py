"""The evidence that the training rules ask of a submitter who appeals against a failed RCP test."""

import math

from rcp_checker.base.values import Hidden, canonical
from rcp_checker.base.words import figure, fixed, listed, quoted
from rcp_checker.judging.evidence import PRECISION, Beside, Explanation, SettingBeside
from rcp_checker.judging.result import Result
from rcp_checker.report.document import Block, Heading, Para, Row, Table, note_items
from rcp_checker.report.views.leads import lead_sentence

ROWS = 6
APPROVAL = (
    "The result is rejected unless a majority of the review committee approves it (training rules, 13.2). The "
    "committee usually asks for these too, which no log holds:"
)
ONLY_THE_SUBMITTER = (
    "The cause, backed by A/B runs that differ only in it. `rcp-tool compare A B` tests the difference, and its page "
    "draws the loss of both sides.",
    "The model's count of parameters, beside the reference's.",
    "A comparison of activations, or of the initial weights, with the reference's.",
)


def cause_blocks(result: Result, explanation: Explanation) -> list[Block]:
    """What the logs point to. None of it is proof."""
    leads = [*map(lead_sentence, explanation.unusual_settings)]
    absent = "No logged setting is unusual, so look at what the logs do not show: the model, the data and the eval."
    precisions = [
        f"{each.key} is {_value(each.value)}, and the reference's is {_value(each.reference[0])}."
        for each in explanation.settings
        if PRECISION in each.key
        and _differs(each)
        and all(each.key != lead.key for lead in explanation.unusual_settings)
    ]
    return [
        Heading("Likely cause (leads, for A/B runs to confirm)", 3),
        *note_items([*([*leads, *precisions] or [absent]), *_where_curves_part(explanation, str(result.unit))]),
    ]


def _where_curves_part(explanation: Explanation, unit: str) -> list[str]:
    loss, peers = explanation.loss, explanation.peers
    if loss and loss.course == "below" and loss.position == loss.medians[0][0]:
        return ["The training loss is lower than usual from the start. Look at how it is logged, and at the weights."]
    if loss and loss.course == "below":
        return [
            f"The training loss is lower than usual from {figure(loss.position)} samples on, so look at the training."
        ]
    if not (peers and peers.side == "ahead"):
        return []
    alone = ", while the training loss is as usual, so look at the eval too" if loss and loss.course == "within" else ""
    return [f"The evals are better than usual from {figure(peers.position)} {unit} on{alone}."]


def shortfall_facts(explanation: Explanation) -> list[tuple[str, str]]:
    facts = []
    if explanation.speedup and explanation.speedup_interval:
        share, low, high = (f"{1 - 1 / each:.1%}" for each in (explanation.speedup, *explanation.speedup_interval))
        facts.append(("Shortfall", f"{share} below the reference's mean (95% interval {low} to {high})"))
    if explanation.speedup and (minutes := explanation.normalised_score_minutes):
        product = f"{fixed(minutes / explanation.speedup)} min x {fixed(explanation.speedup, 5)} = {fixed(minutes)} min"
        facts.append(("Normalised score", f"{product}, had the runs needed the reference's mean"))
    return facts


def curve_tables(explanation: Explanation, unit: str) -> list[Block]:
    """A few points of each median curve, as text and Markdown have no pictures."""
    peers, loss = explanation.peers, explanation.loss
    tables = [_curve_table(peers.medians, unit, "eval", "peers")] if peers and peers.medians else []
    return [
        *tables,
        *([_curve_table(loss.medians, "samples", "loss", str(loss.whose))] if loss and loss.medians else []),
    ]


def _curve_table(medians: Beside, unit: str, what: str, whose: str) -> Table:
    shown = medians[:: -math.ceil(len(medians) / ROWS)][::-1]
    rows = [Row((figure(position), f"{own:.4g}", f"{theirs:.4g}")) for position, own, theirs in shown]
    return Table((unit, f"median {what}", whose), ">>>", rows)


def settings_blocks(explanation: Explanation) -> list[Block]:
    header = ("setting", "this result", *(f"RCP at {figure(size)}" for size in explanation.reference.rcp_batch_sizes))
    stated = [each for each in explanation.settings if any(value is not None for value in each.reference)]
    differing = [each.key for each in stated if _differs(each)]
    sentences = [f"These differ: {listed(differing, len(stated))}." if differing else "None of these differs."]
    if alone := [f"{each.key} {_value(each.value)}" for each in explanation.settings if each not in stated]:
        sentences.append(f"The reference does not state these: {listed(alone, len(alone))}.")
    table = Table(header, "<" * len(header), list(map(_row, stated)))
    return [Heading("Settings and precisions beside the reference's", 3), table, *note_items(sentences)]


def _row(setting: SettingBeside) -> Row:
    own = _spelled(setting.value)
    theirs = ("the same" if each is not None and _spelled(each) == own else _value(each) for each in setting.reference)
    return Row((setting.key, _value(setting.value), *theirs), "warn" if _differs(setting) else None)


def _value(value: object) -> str:
    return "not stated" if value is None else value if isinstance(value, Hidden) else quoted(value)


def _spelled(value: object) -> object:
    """RCP files say BF16 for what logs must call bfloat16."""
    return "bf16" if canonical(value) == "bfloat16" else canonical(value)


def _differs(setting: SettingBeside) -> bool:
    stated = [_spelled(each) for each in setting.reference if each is not None]
    return setting.value is not None and bool(stated) and _spelled(setting.value) not in stated


def submitter_blocks() -> list[Block]:
    return [Heading("What only the submitter can supply", 3), Para(APPROVAL), *note_items(ONLY_THE_SUBMITTER)]
