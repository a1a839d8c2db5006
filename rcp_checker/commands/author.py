"""`rcp-tool author`."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from rcp_checker.authoring.draft import Draft, DraftOptions, from_runs, in_samples
from rcp_checker.authoring.reference_runs import REFUSED, ReferenceLogs
from rcp_checker.base.endings import format_for
from rcp_checker.base.files import PathLike, Paths, as_paths
from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import listed
from rcp_checker.commands import options
from rcp_checker.commands.options import Option
from rcp_checker.commands.session import Session
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.reference.benchmark import letters
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.records import RcpFile, parse_records, read_records
from rcp_checker.reference.targets import Given, goals
from rcp_checker.submission.pooled_logs import PooledLogs
from rcp_checker.submission.writer import Output, guarded, open_descriptor, write_file

if TYPE_CHECKING:
    from rcp_checker.authoring.pilot import Pilot
    from rcp_checker.authoring.target_choice import TargetChoice

ORIGIN = "What the new RCPs say of their origin"
_NO_FILE = (
    "--output names an RCP file, and --pilot or several targets make a report instead. Leave --output out, and "
    "redirect the report to keep it."
)


def author(
    *logs: Annotated[Paths, Option("LOGS", "Reference logs: folders, or files of any name.", repeats=True)],
    benchmark: options.LogsBenchmark = None,
    pilot: Annotated[bool, Option("--pilot", "Make no file, and forecast the point from its first few runs.")] = False,
    target: Annotated[
        Given | Iterable[Given] | None,
        Option(
            "--target [NAME=]VALUE", "Use another quality target. Several are compared, and make no file.", repeats=True
        ),
    ] = None,
    merge: Annotated[bool, Option("--merge", "Add the new points to the ruleset's, or to those of --rcps.")] = False,
    replace: Annotated[
        bool, Option("--replace", "Allow an existing point, or the output file, to be replaced.")
    ] = False,
    steps_to_samples: Annotated[
        bool, Option("--steps-to-samples", "Take one RCP file in place of LOGS, and convert its steps to samples.")
    ] = False,
    creator: Annotated[str | None, Option("--creator TEXT", "Record who ran the reference.", ORIGIN)] = None,
    when: Annotated[str | None, Option("--when TEXT", "Record when it was run.", ORIGIN)] = None,
    platform: Annotated[str | None, Option("--platform TEXT", "Record the system that it ran on.", ORIGIN)] = None,
    precision: Annotated[str | None, Option("--precision TEXT", "Record its precision: FP32 or BF16.", ORIGIN)] = None,
    commit: Annotated[str | None, Option("--commit HASH", "Record the commit of the reference's code.", ORIGIN)] = None,
    output: Annotated[
        PathLike | None,
        Option("--output FILE", "Write the RCP file here, and not to stdout.", options.OUTPUT, writes="rcps"),
    ] = None,
    ruleset: options.Ruleset = None,
    rcps: options.Rcps = None,
    rules: options.Rules = None,
    benchmarks: options.Benchmarks = None,
    bert_train_samples: options.TrainSamples = False,
    jobs: int = 1,
) -> "Draft | Pilot | TargetChoice":
    """Make an RCP file from reference logs. It is written only if `output` is given.

    With `pilot`, or with several targets, the outcome is a report instead, and `output` is refused.
    """
    paths, credits = as_paths(*logs), {"Creator": creator, "When": when, "Platform": platform, "Precision": precision}
    if rcps and not (merge or pilot):
        raise UsageError("--rcps goes with --merge or --pilot: it names the file to start from.")
    if output and pilot:
        raise UsageError(_NO_FILE)
    format_for(os.fspath(output or ""), None, ["json"])
    with guarded([Output("--output", os.fspath(output), is_rcp_file=True)] if output else [], paths):
        session = Session.of(locals(), any_round=True)
        catalog, request = session.catalog, DraftOptions(merge, replace, commit, credits, session.checkout)
        if not steps_to_samples:
            pool = PooledLogs.read(session.loader, paths, REFUSED, benchmark)
            outcome = _from_logs(_reference_logs(pool, catalog, request.checkout), catalog, target, pilot, request)
        elif len(paths) != 1 or merge or commit or pilot or benchmark or target is not None or any(credits.values()):
            raise UsageError("--steps-to-samples converts one RCP file, and changes nothing but its runs.")
        else:
            outcome = in_samples(read_records(paths[0]), catalog, ruleset, request.checkout)
    if output:
        if not isinstance(outcome, Draft):
            raise UsageError(_NO_FILE)
        _save(outcome, os.fspath(output), catalog, replace)
    return outcome


def _reference_logs(pool: PooledLogs, catalog: Catalog, checkout: str | None) -> ReferenceLogs:
    experiment = pool.only_experiment()
    benchmark = catalog.benchmark(experiment.one_benchmark(), experiment.ruleset)
    rules = SettingRules(benchmark, str(experiment.ruleset), checkout)
    return ReferenceLogs(experiment, benchmark, rules, tuple(pool.remarks([benchmark.name])))


def _from_logs(
    logs: ReferenceLogs, catalog: Catalog, target: Given | Iterable[Given] | None, pilot: bool, request: DraftOptions
) -> "Draft | Pilot | TargetChoice":
    specs = goals(logs.benchmark.eval_spec, target)
    if not pilot and len(specs) == 1:
        return from_runs(logs, specs[0], catalog, request)
    from rcp_checker.authoring.pilot import pilot_of  # scipy.stats takes a second to import.
    from rcp_checker.authoring.target_choice import compare_targets

    return pilot_of(logs, specs, catalog) if pilot else compare_targets(logs, specs)


def _save(draft: Draft, path: str, catalog: Catalog, may_replace: bool) -> None:
    if os.path.isfile(path) and os.path.getsize(path) and open_descriptor(path) is None:
        present = read_records(path)
        _require_same_benchmark(draft, present, catalog)
        if not may_replace:
            _require_nothing_lost(draft, present)
    write_file(path, draft.text)


def _require_same_benchmark(draft: Draft, present: RcpFile, catalog: Catalog) -> None:
    """Not even --replace lets one benchmark's points take the place of another's."""
    own = {letters(name) for name in (draft.benchmark, *catalog.benchmark(draft.benchmark).aliases)}
    if present.records and not any(letters(record.benchmark) in own for record in present.records):
        other = present.records[0].benchmark
        raise UsageError(f"{present.path} holds RCPs for {other}, not {draft.benchmark}. Name another file.")


def _require_nothing_lost(draft: Draft, present: RcpFile) -> None:
    """Writing over a file replaces its points too, so that needs the same consent."""
    path = present.path
    if present.faults:
        raise UsageError(f"{path} exists, and is not a sound RCP file. Give --replace to write over it.")
    new = [record.fields for record in parse_records(draft.text.encode(), path).records]
    if lost := [record.name for record in present.records if record.fields not in new]:
        raise UsageError(
            f"{path} holds {listed(lost)}, which would be lost or changed. To add to that file, give "
            f"--merge --rcps {path}. To write over it, give --replace."
        )
