"""`rcp-tool select`."""

import json
import os
from dataclasses import replace
from pathlib import Path

from rcp_checker.analysis.selection import Selection, median_window
from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import Finding, UsageError, refusal
from rcp_checker.base.outcome import versioned
from rcp_checker.base.words import counted, listed
from rcp_checker.commands.scaling_files import factor_to_file
from rcp_checker.judging.judge import Judge
from rcp_checker.judging.result import Result, with_findings
from rcp_checker.reference.catalog import Catalog
from rcp_checker.stats.official import Method
from rcp_checker.submission.contents import RECORD_NAME
from rcp_checker.submission.copying import POWER_NAME, RunCopy, lay_out, planned_copies
from rcp_checker.submission.discovery import Folder, find_logs
from rcp_checker.submission.loading import Loader
from rcp_checker.submission.scaling import SCALING_NAME, Filed, agrees, read_scaling, scaling_path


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
    return _copied(selection, os.fspath(copy_to), write_scaling) if copy_to else selection


def _copied(selection: Selection, target: str, write_scaling: bool) -> Selection:
    copies = planned_copies(selection.path, selection.selected, selection.order)
    names = {file: copy.name for file, copy in copies.items()}
    files = tuple(replace(each, copied_as=names.get(each.file)) for each in selection.files)
    texts, findings = {}, []
    if filed := read_scaling(target):
        findings += _about_stale_scaling(filed, selection.result, target, write_scaling)
    elif write_scaling and (factor := factor_to_file(selection.result)):
        texts[SCALING_NAME] = json.dumps({"scaling_factor": factor})
        findings.append(Finding.of("scaling-written", f"Wrote the factor {factor:.6g}.", scaling_path(target)))
    texts[RECORD_NAME] = json.dumps(versioned({"files": files, "windows": selection.windows}), indent=2) + "\n"
    lay_out(target, list(copies.values()), texts)
    result, notes = with_findings(selection.result, findings), (*selection.notes, *_about_power(copies, target))
    return replace(selection, files=files, notes=notes, result=result, copied_to=target)


def _about_stale_scaling(filed: Filed, result: Result, target: str, write_scaling: bool) -> list[Finding]:
    """A scaling.json that was in the target before the runs is kept, because the review committee may have set it."""
    factor, path = factor_to_file(result), scaling_path(target)
    if filed.factor is not None and agrees(filed.factor, factor or 1):
        return []
    held = "no factor" if filed.factor is None else f"the factor {filed.factor:.6g}"
    needed = f"need {factor:.6g}" if factor else "need none"
    mend = f"run `rcp-check {target} --ruleset {result.ruleset} --write-scaling --force`" if factor else "remove it"
    message = (
        f"This file was there before the copy and holds {held}, but the selected runs {needed}. The summarizer takes "
        f"the factor for the score from it. Unless the review committee set the file, {mend}."
    )
    kept = [Finding.of("scaling-not-written", "The file that is there differs, and is kept.", path)]
    return [Finding.of("scaling-mismatch", message, path), *(kept if write_scaling else [])]


def _about_power(copies: dict[str, RunCopy], target: str) -> list[str]:
    without = [file for file, copy in copies.items() if not copy.power]
    if len(without) == len(copies):
        return []
    copied = f"The power logs of {counted(len(copies) - len(without), 'run')} are in {Path(target, POWER_NAME)}."
    return [f"{copied} None were found for {listed(without, 3)}." if without else copied]


def _one_folder(paths: list[str]) -> Folder:
    found_logs = find_logs(paths)
    power = [Path(folder.path, POWER_NAME) for folder in found_logs]
    folders = [folder for folder in found_logs if not any(map(Path(folder.path).is_relative_to, power))]
    if faults := [folder.fault for folder in folders if folder.fault]:
        raise refusal("The runs cannot be read:", faults)
    if len(folders) != 1:
        found = f"{counted(len(folders), 'folder')} of logs: {listed((folder.path for folder in folders), 3)}"
        raise UsageError(
            f"Name one folder with the runs of one benchmark. Found {found if folders else 'none'}. If each job has a "
            "folder of its own, name the logs themselves, as in scratch/*/train.log."
        )
    return folders[0]
