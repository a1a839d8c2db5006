"""Rewrite rcps/peers.json and rcps/losses.json from a published round and from reference owners' logs, both unpacked.

Usage: python scripts/make_peers.py training_results_v5.1 reference_logs [FOLDER]
"""

import sys
from pathlib import Path

from rcp_checker import check
from rcp_checker.analysis.peers.build_peers import peers_of
from rcp_checker.analysis.peers.loss import LOSSES_FILE, with_losses
from rcp_checker.base.structs import replace
from rcp_checker.commands.session import Session
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.peers import PEERS_FILE, Peer, dump_peers

CREDIT = (
    "Figures derived from the passing closed results in MLCommons' {}, which are their submitters' work, and from the "
    "reference owners' logs in mlcommons/training. Both are under the Apache License 2.0."
)
RUNS_OF_A_RESULT = 4
"""A few of each published result show the spread of the loss, and keep the file small."""


def gather(round_: Path, reference: Path) -> list[Peer]:
    published = peers_of(result.assessment for result in check(round_) if result.status == "pass")
    owners = Session(Catalog()).peers(reference).peers
    return [*published, *(replace(peer, organisation="reference") for peer in owners)]


def make(round_: Path, reference: Path) -> bytes:
    return dump_peers("the shipped figures", CREDIT.format(round_.name), gather(round_, reference))


def make_losses(round_: Path, reference: Path) -> bytes:
    peers = [peer for peer in map(_loss_only, gather(round_, reference)) if peer.curves]
    return dump_peers("the shipped figures", CREDIT.format(round_.name), peers)


def _loss_only(peer: Peer) -> Peer:
    runs = peer.runs if peer.by_reference else peer.runs[:RUNS_OF_A_RESULT]
    kept = {"organisation": peer.organisation, "reference_mean": peer.reference_mean, "runs": runs}
    return with_losses(Peer(peer.benchmark, peer.goal, peer.batch_size, {}, (), (), **kept))


if __name__ == "__main__":
    folder = Path(sys.argv[3]) if sys.argv[3:] else PEERS_FILE.parent
    for file, maker in ((PEERS_FILE, make), (LOSSES_FILE, make_losses)):
        (folder / file.name).write_bytes(maker(Path(sys.argv[1]), Path(sys.argv[2])))
