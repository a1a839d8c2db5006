"""`rcp-tool author`."""

import os

from rcp_checker.authoring.build import Draft, Request, from_runs, in_samples
from rcp_checker.authoring.reference_runs import REFUSED
from rcp_checker.base.files import PathLike, Paths, as_paths, open_descriptor, write_atomic
from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import listed
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.records import parse_records, read_records
from rcp_checker.submission.contents import digests
from rcp_checker.submission.loading import Loader


def author(
    *logs: Paths,
    creator: str | None = None,
    platform: str | None = None,
    precision: str | None = None,
    commit: str | None = None,
    merge: bool = False,
    replace: bool = False,
    steps_to_samples: bool = False,
    ruleset: str | None = None,
    rcps: PathLike | None = None,
    benchmarks: PathLike | None = None,
    bert_train_samples: bool = False,
    output: PathLike | None = None,
    jobs: int = 1,
) -> Draft:
    """Make an RCP file from reference logs. It is written only if `output` is given."""
    paths, catalog = as_paths(*logs), Catalog(rcps, benchmarks)
    credits = {"Creator": creator, "Platform": platform, "Precision": precision}
    if rcps and not merge:
        raise UsageError("--rcps goes with --merge: it names the file to start from.")
    if not steps_to_samples:
        loader = Loader(catalog, catalog.parse_ruleset(ruleset, any_round=True), bert_train_samples, jobs)
        experiment = loader.pooled(paths, REFUSED)
        experiment.require_events()
        draft = from_runs(experiment, digests(experiment), catalog, Request(merge, replace, commit, credits))
    elif len(paths) != 1 or merge or commit or any(credits.values()):
        raise UsageError("--steps-to-samples converts one RCP file, and changes nothing but its runs.")
    else:
        draft = in_samples(read_records(paths[0]), catalog, ruleset)
    if output:
        _save(draft, os.fspath(output), replace)
    return draft


def _save(draft: Draft, path: str, may_replace: bool) -> None:
    """Writing over a file replaces its points too, so that needs the same consent."""
    if os.path.isfile(path) and os.path.getsize(path) and not may_replace and open_descriptor(path) is None:
        present = read_records(path)
        if present.faults:
            raise UsageError(f"{path} exists, and is no sound RCP file. Give --replace to write over it.")
        new = [record.fields for record in parse_records(draft.text.encode(), path).records]
        if lost := [record.name for record in present.records if record.fields not in new]:
            raise UsageError(
                f"{path} holds {listed(lost)}, which would be lost or changed. To add to that file, give "
                f"--merge --rcps {path}. To write over it, give --replace."
            )
    write_atomic(path, draft.text)
