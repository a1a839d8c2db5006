"""The functions of `mlperf_logging.rcp_checker.rcp_checker` that other tools call, on this engine.

Their signatures, return values and message strings are the official ones. docs/migrating.md lists what differs.
"""

import os
from collections.abc import Iterable
from typing import IO, Any

from rcp_checker.base.files import MAX_FILE_BYTES
from rcp_checker.base.findings import InputError, UsageError
from rcp_checker.check import experiment
from rcp_checker.check.inputs import Options, samples_keys
from rcp_checker.check.official import official_answer, prunes
from rcp_checker.mllog.pool import read_logs
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.records import parse_records
from rcp_checker.reference.rulesets import full_version
from rcp_checker.submission.scaling import remove_scaling, write_scaling

__all__ = ["check_directory", "get_submission_epochs"]

_NOT_CONVERGED = 1e9


def check_directory(
    dir: str | os.PathLike[str],
    usage: str,
    version: str,
    verbose: bool,
    bert_train_samples: bool,
    rcp_file: IO[Any] | None = None,
    rcp_pass: str = "full_rcp",
    rcp_bypass: bool = False,
    set_scaling: bool = False,
) -> tuple[bool, str, float]:
    """Whether the folder passes, the official message, and the scaling factor.

    `rcp_pass` is "pruned_rcps" or "full_rcps". With `set_scaling`, a folder that is measured against an RCP loses
    its scaling.json, and gets a new one if it passes with a factor above 1. Raises UsageError if it cannot be checked.
    """
    catalog, folder = Catalog(), os.fspath(dir)
    if rcp_file is not None:
        content = rcp_file.read(MAX_FILE_BYTES + 1)
        data = content.encode() if isinstance(content, str) else content
        catalog.add(parse_records(data, str(getattr(rcp_file, "name", "rcp_file"))))
    options = Options(
        ruleset=version,
        usage=usage,
        prune=prunes(rcp_pass),
        bypass=rcp_bypass,
        bert_train_samples=bert_train_samples,
    )
    answer = official_answer(folder, catalog, options)
    if set_scaling and answer.result.limit:
        remove_scaling(folder)
        if answer.earned and answer.factor > 1:
            write_scaling(folder, answer.factor)
    return answer.passed, answer.message, answer.factor


def get_submission_epochs(
    result_files: Iterable[str | os.PathLike[str]], ruleset: str, bert_train_samples: bool
) -> tuple[float, list[float] | None, str | None]:
    """The batch size, each run's value in the order given, and the benchmark.

    A run that did not converge has the value 1e9, and the list is None if too many did not. Runs that differ in
    batch size or benchmark give (-1, None, None). Raises UsageError if a run's value cannot be known.
    """
    catalog = Catalog()
    logs = list(read_logs([(os.fspath(file), os.fspath(file)) for file in result_files], samples_keys(catalog)))
    if not logs:
        return -1, [], None
    try:
        benchmark = catalog.benchmark(experiment.one_benchmark(logs), full_version(ruleset))
        batch_size = experiment.one_batch_size(logs)
    except InputError as error:
        if isinstance(error, experiment.MixedRuns) or error.finding.code == experiment.BAD_BATCH_SIZE:
            return -1, None, None
        raise
    runs, faults = experiment.read_runs(logs, benchmark.reading, bert_train_samples)
    if faults:
        raise UsageError(str(faults[0]))
    enough = sum(not run.converged for run in runs) <= benchmark.trim
    values = [run.value if run.converged else _NOT_CONVERGED for run in runs]
    return batch_size, values if enough else None, benchmark.name
