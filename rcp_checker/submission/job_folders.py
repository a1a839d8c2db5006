"""The results of a tree, in which each job may have a folder of its own."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path

from rcp_checker.base.values import grouped
from rcp_checker.mllog.run import Run
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.copying import POWER_NAME
from rcp_checker.submission.discovery import Folder, common_folder, find_logs, find_results, joined
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.loading import Loader
from rcp_checker.submission.package import read_package
from rcp_checker.submission.scratch import by_configuration


def results_or_logs(loader: Loader, root: str) -> list[Experiment]:
    """The results at or below a path or, if it has none, its logs of any name.

    A folder with several result_*.txt files is a result by itself. Folders that hold one run each are joined. Their
    runs, and logs of any name in one folder, are then grouped as `rcp-tool runs` groups them.
    """
    results = find_results([root])
    if any(folder.names or folder.unreadable for folder in results):
        are_jobs = grouped(results, lambda each: len(each.names) == 1 and not read_package(each.path).organisation)
        apart, jobs = are_jobs.get(False, []), are_jobs.get(True, [])
        if len(jobs) < 2:
            return list(loader.folders(results))
    else:
        folders = [folder for folder in find_logs([root]) if not _holds_power_logs(folder, root)] or results
        apart, jobs = [each for each in folders if each.fault], [each for each in folders if not each.fault]
        if len(jobs) < 2:
            return [group for each in loader.any_logs(folders) for group in _groups(each)]
    return [*loader.folders(apart), *(group for each in _of_jobs(loader, jobs, root) for group in _groups(each))]


def _holds_power_logs(folder: Folder, root: str) -> bool:
    return POWER_NAME in Path(os.path.relpath(folder.path, root)).parts


def _of_jobs(loader: Loader, folders: Sequence[Folder], root: str) -> list[Experiment]:
    """Whether a file is a run depends on the other files, so all folders are classified together, and once.

    The runs are then read again, to be named from the folder of the result that they turn out to belong to.
    """
    (everything,) = loader.any_logs([joined(folders, root)])
    by_folder = grouped(everything.runs, lambda run: os.path.dirname(run.file))
    alike = grouped(by_folder.values(), lambda runs: _joined_under(runs, loader.catalog)).values()
    results = [_folder([run for runs in each for run in runs], root) for each in alike]
    found = [
        replace(experiment, in_scratch=len(each) > 1)
        for experiment, each in zip(loader.folders(results), alike, strict=True)
    ]
    # A launch that died may have logged nothing that ties it to one result, so the first result names all of them.
    return [replace(found[0], ignored=everything.ignored), *found[1:]]


def _joined_under(runs: Sequence[Run], catalog: Catalog) -> Hashable:
    """Folders with one training run each are joined by its benchmark. Any other folder stays by itself."""
    name = runs[0].config.benchmark
    return name if len(runs) == 1 and name in catalog.table else tuple(run.file for run in runs)


def _groups(experiment: Experiment) -> list[Experiment]:
    """Logs of no training benchmark have no configuration to be grouped by. Only one group names what was ignored."""
    if experiment.benchmark is None or len(groups := by_configuration(experiment)) < 2:
        return [experiment]
    return [groups[0], *(replace(each, ignored=()) for each in groups[1:])]


def _folder(runs: Sequence[Run], root: str) -> Folder:
    files = [os.path.join(root, run.file) for run in runs]
    path = common_folder(files)
    names = tuple(os.path.relpath(file, path) for file in files)
    return Folder(path, names, whole=not any(map(os.path.dirname, names)))
