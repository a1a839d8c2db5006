"""The package checker's test of one result folder."""

from collections.abc import Iterator

from msgspec import Struct

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted, listed
from rcp_checker.judging.judgement import Judgement
from rcp_checker.judging.pipeline.answer import OfficialAnswer
from rcp_checker.judging.pipeline.seeds import seeds_finding
from rcp_checker.judging.pipeline.steps import Refusal
from rcp_checker.judging.verdict import Skipped, Tested, Unchecked
from rcp_checker.mllog.run import Run
from rcp_checker.mllog.source import unpacked_name
from rcp_checker.stats.official import olympic_mean
from rcp_checker.submission.organisation import Place
from rcp_checker.submission.package import BYPASS, PARAMS_NAME, SEED_BYPASS, TRAIN_SAMPLES


class CheckerFlags(Struct, frozen=True):
    """The options that the package checker is given, apart from the bypasses that a judgement already holds."""

    werror: bool
    bert_train_samples: bool


def refused_logs(official: OfficialAnswer, werror: bool) -> list[str]:
    """Where warnings are errors, a log also fails for repeating an event that is due once."""
    return sorted(file for file, log in official.logs.items() if not log.complies or (werror and log.repeats))


def folder_refusals(
    place: Place, judgement: Judgement, required_runs: int, closed: bool, flags: CheckerFlags
) -> Iterator[Refusal]:
    """The seeds and the RCPs are tested only in the closed division."""
    official = judgement.official
    yield from _count(place, judgement, required_runs)
    if official:
        yield from _compliance(official, flags.werror)
    if official and closed:
        yield from _seeds(judgement, official)
    if isinstance(judgement.verdict, Unchecked):
        yield _refusal(f"It cannot be checked. {judgement.verdict.reason}", unfinished=True, evident=True)
    elif closed and not isinstance(judgement.verdict, Skipped):
        yield from _rcp_test(judgement, flags)


def _count(place: Place, judgement: Judgement, required: int) -> Iterator[Refusal]:
    runs, weak = judgement.experiment.runs, place.scaling == "weak"
    found = sum(unpacked_name(run.file) == run.file for run in runs)
    if found == required or (weak and found > required):
        return
    if found < len(runs):
        advice = "It does not read compressed logs, so unpack them."
    else:
        advice = "Add the missing runs." if found < required else "`rcp-tool select` chooses the runs to submit."
    wanted = f"{'at least' if weak else 'exactly'} {required}"
    message = f"The folder holds {counted(found, 'log')} named result_*.txt, and the package checker wants {wanted}."
    yield _refusal(f"{message} {advice}", evident=judgement.status == "incomplete" and found == len(runs))


def _compliance(official: OfficialAnswer, werror: bool) -> Iterator[Refusal]:
    if too_many := official.too_many_failures(official.not_compliant):
        yield Refusal(too_many)
    elif official.too_many_failures(files := refused_logs(official, werror)):
        file, repeat = next((file, each) for file in files for each in official.logs[file].repeats)
        message = f"Under --strict, the package checker refuses {listed(files, 4)}, for warnings such as this:"
        yield Refusal(Finding.of("package-refused", f"{message} {repeat.message}", file, repeat.line))
    crashes = [(file, each.line) for file, log in official.logs.items() for each in log.breaches if each.crashes]
    crashes += [(str(each.finding.file), None) for each in official.power_objections if each.crashes]
    if crashes:
        message = "The package checker crashes on this fault, and so accepts nothing. Mend it, even in a single run."
        yield Refusal(Finding.of("package-refused", message, *crashes[0]), unfinished=True)


def _seeds(judgement: Judgement, official: OfficialAnswer) -> Iterator[Refusal]:
    if official.seed_objections and SEED_BYPASS not in judgement.experiment.package.official_flags:
        yield Refusal(seeds_finding(official.seed_objections))


def _rcp_test(judgement: Judgement, flags: CheckerFlags) -> Iterator[Refusal]:
    """Our verdict stands for the official one, but for what only we read or take."""
    package = judgement.experiment.package
    if judgement.status != "pass" and not judgement.bypassed:
        yield _refusal(f"RCP Test Failed: {judgement.verdict.reason}", evident=True)
    elif judgement.bypassed and not (judgement.options.bypass or BYPASS in package.official_flags):
        yield _refusal(
            f"RCP Test Failed: the result needs {BYPASS}, which the package checker takes only as the last line of "
            f"{PARAMS_NAME}, with no newline after it, in the system's or the result's folder."
        )
    elif cause := _misread(judgement):
        yield _refusal(f"RCP Test Failed: {cause}")
    elif not flags.bert_train_samples and _needs_train_samples(judgement):
        yield _refusal(
            f"RCP Test Failed: the result passes only by its train_samples events, and the package checker ignores "
            f"{TRAIN_SAMPLES} in {PARAMS_NAME}. Run that checker with --{TRAIN_SAMPLES}, and `rcp-tool package` with "
            "--bert-train-samples."
        )


def _misread(judgement: Judgement) -> str | None:
    """Why the official RCP step cannot judge logs that we could."""
    runs, benchmark = judgement.experiment.runs, judgement.experiment.benchmark
    if odd := [run.file for run in runs if _is_unidentified(run)]:
        return f"the official RCP step finds no benchmark or batch size that it can read in {listed(odd, 3)}."
    failed = [run.file for run in runs if not run.converged or "status" in run.anomalies.quirks]
    if benchmark and len(failed) > benchmark.trim:
        return f'the official RCP step counts a run only if its status is exactly "success": not {listed(failed, 4)}.'
    return None


def _is_unidentified(run: Run) -> bool:
    absent = run.config.benchmark is None or run.batch_size is None
    return absent or not run.anomalies.quirks.keys().isdisjoint(("name", "batch-size"))


def _needs_train_samples(judgement: Judgement) -> bool:
    """Whether the result would fail by the positions of its evals, with no bypass to let it through."""
    experiment, verdict = judgement.experiment, judgement.verdict
    waived = judgement.options.bypass or BYPASS in experiment.package.official_flags
    if waived or TRAIN_SAMPLES not in experiment.package.flags or not isinstance(verdict, Tested):
        return False
    positions = [run.final_eval.position if run.final_eval else run.value for run in experiment.runs]
    return not verdict.limit.passes(olympic_mean(positions, verdict.basis.curve.benchmark.trim))


def _refusal(message: str, unfinished: bool = False, evident: bool = False) -> Refusal:
    return Refusal(Finding.of("package-refused", message), unfinished, evident)
