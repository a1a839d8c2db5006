"""Why a result may converge too fast: its unusual settings, and its curves against the peers'."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rcp_checker.base.values import Hidden
from rcp_checker.base.words import counted, figure, listed, quoted
from rcp_checker.report.document import Block, Facts, Heading, note_items

if TYPE_CHECKING:
    from rcp_checker.judging.evidence import AgainstPeers, Explanation, Lead


def lead_blocks(leads: Sequence["Lead"]) -> list[Block]:
    return [Heading("Unusual settings (leads, not causes)", 3), *note_items(map(lead_sentence, leads))] if leads else []


def lead_sentence(lead: "Lead") -> str:
    if isinstance(lead.value, Hidden):
        return f"{lead.key} differs from the value of {lead.source}."
    return f"{lead.key} is {quoted(lead.value)}. Usual: {listed(map(quoted, lead.usual), 5)}, from {lead.source}."


def peers_blocks(explanation: "Explanation", unit: str) -> list[Block]:
    facts = [("Peers", "none has evals near this batch size. --peers takes earlier runs.")]
    if peers := explanation.peers:
        sizes = listed(map(figure, peers.batch_sizes), 4)
        own = "" if peers.own_median_value is None else f"; here {figure(peers.own_median_value)}"
        facts = [
            ("Peers", f"{counted(peers.runs, 'run')} at batch size {sizes}, from {peers.source}"),
            ("Median value", f"{figure(peers.median_value)} {unit} among them{own}"),
            ("Evals", _departure(peers, unit)),
        ]
    return [Heading("Against the peers", 3), Facts([*facts, ("Training loss", _loss_phrase(explanation))])]


def _loss_phrase(explanation: "Explanation") -> str:
    if not explanation.loss_was_read:
        return "not read, since the result passes. Explain it alone to see its loss."
    if (loss := explanation.loss) is None:
        return "not logged. It is read from `train_loss` and `tracked_stats`."
    if loss.course is None:
        return "logged, but there is none near this batch size to compare it with. --peers takes earlier runs."
    whose = "the reference's" if loss.whose == "reference" else "the peers'"
    band = f"{whose} band at batch size {listed(map(figure, loss.batch_sizes), 4)}"
    if loss.course == "offset":
        return f"{loss.offset:+.3g} from {band} all along. A constant offset is no lead."
    return f"{loss.course} {band}" + (f", from {figure(loss.position)} samples on" if loss.position else "")


def _departure(peers: "AgainstPeers", unit: str) -> str:
    if peers.side is None:
        return "within their band" if peers.departure else "no eval can be compared with theirs"
    return f"{'ahead of' if peers.side == 'ahead' else 'behind'} their band from {figure(peers.position)} {unit} on"
