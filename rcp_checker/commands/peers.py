"""The peers that a command compares with: the shipped ones, or those at --peers."""

import os
from dataclasses import replace

from rcp_checker.analysis.peering import peers_of
from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import UsageError
from rcp_checker.judging.judge import Judge
from rcp_checker.reference.peers import Peers, shipped_peers
from rcp_checker.submission.discovery import find_results
from rcp_checker.submission.loading import Loader
from rcp_checker.submission.ruleset import stated_ruleset
from rcp_checker.submission.scratch import Scratch


def load_peers(path: PathLike | None, loader: Loader) -> Peers:
    """A path is a results tree, or else a folder of earlier runs with any names."""
    if path is None:
        return shipped_peers()
    root = os.fspath(path)
    loader = replace(loader, ruleset=stated_ruleset(None, [root]) or loader.ruleset, running=False, progress=None)
    folders = [folder for folder in find_results([root]) if not folder.fault]
    experiments = loader.folders(folders) if folders else Scratch([root], loader).look().experiments
    found = tuple(peers_of(map(Judge(loader.catalog), experiments)))
    if not any(peer.curves for peer in found):
        raise UsageError(f"{root} holds no peers: no run there met its target in a closed result that does not fail.")
    return Peers(root, found)
