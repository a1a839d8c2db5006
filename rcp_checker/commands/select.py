"""`rcp-tool select`."""

import os
from dataclasses import replace

from rcp_checker.analysis.selection import Selection, median_window
from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import Finding, UsageError, refusal
from rcp_checker.base.outcome import versioned
from rcp_checker.base.words import counted, listed
from rcp_checker.commands.scaling_files import with_scaling_written
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.result import Result, with_findings
from rcp_checker.reference.catalog import Catalog
from rcp_checker.stats.official import Method
from rcp_checker.submission.contents import copy_runs, write_record
from rcp_checker.submission.discovery import Folder, find_logs, result_in
from rcp_checker.submission.loading import Loader
from rcp_checker.submission.scaling import SCALING_NAME


def select(
    *paths: Paths,
    copy_to: PathLike | None = None,
    write_scaling: bool = False,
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
    if write_scaling and not copy_to:
        raise UsageError("--write-scaling goes with --copy-to: the factor belongs to the selected runs alone.")
    catalog = Catalog(rcps, benchmarks)
    loader = Loader(catalog, catalog.parse_ruleset(ruleset), bert_train_samples, running=running)
    (experiment,) = loader.any_logs([_one_folder(as_paths(*paths))])
    judge = Judge(catalog, method, prune, bypass)
    selection = median_window(experiment, judge)
    if not copy_to:
        return selection
    selection = _copied(selection, os.fspath(copy_to))
    if not write_scaling:
        return selection
    (copy,) = replace(loader, ruleset=selection.result.ruleset).folders([result_in(os.fspath(copy_to))])
    written = with_scaling_written(judge(copy), force=False)
    return replace(selection, result=with_findings(selection.result, _about_scaling(written)))


def _copied(selection: Selection, target: str) -> Selection:
    names = copy_runs(selection.path, selection.selected, target)
    files = tuple(replace(each, copied_as=names.get(each.file)) for each in selection.files)
    write_record(target, versioned({"files": files, "windows": selection.windows}))
    return replace(selection, files=files, copied_to=target)


def _about_scaling(written: Result) -> list[Finding]:
    found = [finding for finding in written.findings if finding.file == SCALING_NAME]
    return [replace(finding, file=os.path.join(written.path, SCALING_NAME)) for finding in found]


def _one_folder(paths: list[str]) -> Folder:
    folders = find_logs(paths)
    if faults := [folder.fault for folder in folders if folder.fault]:
        raise refusal("The runs cannot be read:", faults)
    if len(folders) != 1:
        found = f"{counted(len(folders), 'folder')} of logs: {listed((folder.path for folder in folders), 3)}"
        raise UsageError(
            f"Name one folder with the runs of one benchmark. Found {found if folders else 'none'}. If each job has a "
            "folder of its own, name the logs themselves, as in scratch/*/train.log."
        )
    return folders[0]
