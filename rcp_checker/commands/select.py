"""`rcp-tool select`."""

import os
from dataclasses import replace

from rcp_checker.analysis.selection import Selection, median_window
from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import UsageError, refusal
from rcp_checker.base.words import counted, listed
from rcp_checker.judging.judge import Judge
from rcp_checker.reference.catalog import Catalog
from rcp_checker.stats.official import Method
from rcp_checker.submission.contents import copy_runs
from rcp_checker.submission.discovery import Folder, find_logs
from rcp_checker.submission.loading import Loader


def select(
    *paths: Paths,
    copy_to: PathLike | None = None,
    ruleset: str | None = None,
    method: Method = "official",
    rcps: PathLike | None = None,
    benchmarks: PathLike | None = None,
    prune: bool = True,
    bypass: bool = False,
    bert_train_samples: bool = False,
    running: bool | None = None,
) -> Selection:
    """Apply the rule for more runs than a result needs. Files are written only if `copy_to` is given."""
    catalog = Catalog(rcps, benchmarks)
    loader = Loader(catalog, catalog.parse_ruleset(ruleset), bert_train_samples, running=running)
    (experiment,) = loader.any_logs([_one_folder(as_paths(*paths))])
    selection = median_window(experiment, Judge(catalog, method, prune, bypass))
    if not copy_to:
        return selection
    copy_runs(selection.path, selection.selected, os.fspath(copy_to))
    return replace(selection, copied_to=os.fspath(copy_to))


def _one_folder(paths: list[str]) -> Folder:
    folders = find_logs(paths)
    if faults := [folder.fault for folder in folders if folder.fault]:
        raise refusal("The runs cannot be read:", faults)
    if len(folders) != 1:
        found = f"{counted(len(folders), 'folder')} of logs: {listed((folder.path for folder in folders), 3)}"
        raise UsageError(f"Name one folder with the runs of one benchmark. Found {found if folders else 'none'}.")
    return folders[0]
