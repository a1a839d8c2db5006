"""Why a result may converge too fast: its unusual settings, and its curve against the peers'."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rcp_checker.base.values import Hidden
from rcp_checker.base.words import counted, figure, listed, quoted
from rcp_checker.report.document import Block, Facts, Heading, Para, note_items

if TYPE_CHECKING:
    from rcp_checker.judging.evidence import AgainstPeers, Lead


def lead_blocks(leads: Sequence["Lead"]) -> list[Block]:
    return [Heading("Unusual settings (leads, not causes)", 3), *note_items(list(map(_lead, leads)))] if leads else []


def _lead(lead: "Lead") -> str:
    if isinstance(lead.value, Hidden):
        return f"{lead.key} differs from the value of {lead.source}."
    return f"{lead.key} is {quoted(lead.value)}. Usual: {listed(map(quoted, lead.usual), 5)}, from {lead.source}."


def peers_blocks(peers: "AgainstPeers | None", leads: Sequence["Lead"], unit: str) -> list[Block]:
    usual = Para("No logged setting differs from the reference's and the peers' near this batch size.")
    if peers is None:
        absent = Para("No peers have curves near this batch size. --peers takes earlier runs.", "dim")
        return [*(lead_blocks(leads) or [usual]), absent]
    sizes = listed(map(figure, peers.batch_sizes), 4)
    own = "" if peers.own_median_value is None else f"; here {figure(peers.own_median_value)}"
    facts = [
        ("Peers", f"{counted(peers.runs, 'run')} at batch size {sizes}, from {peers.source}"),
        ("Median value", f"{figure(peers.median_value)} {unit} among them{own}"),
        ("Curve", _departure(peers, unit)),
    ]
    return [Heading("Against the peers", 3), Facts(facts), *(lead_blocks(leads) or [usual])]


def _departure(peers: "AgainstPeers", unit: str) -> str:
    if peers.side is None:
        return "within their band" if peers.departure else "no eval can be compared with theirs"
    return f"{'ahead of' if peers.side == 'ahead' else 'behind'} their band from {figure(peers.position)} {unit} on."
