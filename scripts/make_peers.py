"""Rewrite rcps/peers.json from a published round and from reference owners' logs, both unpacked.

Usage: python scripts/make_peers.py training_results_v5.1 reference_logs [FILE]
"""

import sys
from pathlib import Path

import msgspec

from rcp_checker import check
from rcp_checker.analysis.peers.build_peers import peers_of
from rcp_checker.commands.session import Session
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.peers import PEERS_FILE, dump_peers

CREDIT = (
    "Figures derived from the passing closed results in MLCommons' {}, which are their submitters' work, and from the "
    "reference owners' logs in mlcommons/training. Both are under the Apache License 2.0."
)


def make(round_: Path, reference: Path) -> bytes:
    published = peers_of(result.assessment for result in check(round_) if result.status == "pass")
    owners = (
        msgspec.structs.replace(peer, organisation="reference") for peer in Session(Catalog()).peers(reference).peers
    )
    return dump_peers("the shipped figures", CREDIT.format(round_.name), [*published, *owners])


if __name__ == "__main__":
    Path(sys.argv[3] if sys.argv[3:] else PEERS_FILE).write_bytes(make(Path(sys.argv[1]), Path(sys.argv[2])))
