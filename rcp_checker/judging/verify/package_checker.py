"""What the package checker refuses in one result's folder. Its steps for RCPs and power have files of their own."""

import os
from collections.abc import Iterable, Iterator, Sequence

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted, listed, natural_key, quoted
from rcp_checker.judging.audits.seeds import seed_finding
from rcp_checker.judging.verify.folder import SeenFolder
from rcp_checker.judging.verify.power import PowerObjection
from rcp_checker.submission.params import WERROR
from rcp_checker.submission.scaling import SCALING_NAME


def wrong_count(folder: SeenFolder) -> Iterator[Finding]:
    found, required, weak = len(folder.runs), folder.required_runs, folder.experiment.weak_scaling
    if not (folder.organisation and required) or found == required or (weak and found > required):
        return
    if found > required:
        advice = "`rcp-tool select` chooses the runs to submit."
    elif any(run.source.compressed for run in folder.experiment.runs):
        advice = "It does not read compressed logs, so unpack them."
    elif len(folder.experiment.runs) > found:
        advice = "Rename the other logs."
    else:
        advice = "Add the missing runs."
    wanted = f"{'at least' if weak else 'exactly'} {required}"
    yield _refusal(f"The package checker wants {wanted} files named result_*.txt, and finds {found}. {advice}")


def failed_runs(folder: SeenFolder, objections: Sequence[PowerObjection]) -> Iterator[Finding]:
    """A run fails by its log or by its power folder, and a few may. A job still has time to log what it lacks."""
    live = {run.file for run in folder.live}
    broken = {file for file, log in folder.logs.items() if (log.so_far() if file in live else log.breaches)}
    failed = broken.union(each.log for each in objections)
    repeating = {file: log.repeats[0] for file, log in folder.logs.items() if log.repeats}
    if len(failed) > folder.trim:
        cause = "do not comply" + " or have faulty power logs" * bool(objections)
        message = (
            f"{len(failed)} of {counted(len(folder.logs), 'run')} {cause} ({_files(failed)}), and the package "
            f"checker accepts {folder.trim}. Mend the causes, then replace those runs."
        )
        yield Finding.of("too-few-compliant", message)
    elif WERROR in folder.flags and len(failed.union(repeating)) > folder.trim:
        file, repeat = next(iter(repeating.items()))
        cause = f"{folder.experiment.package.flags[WERROR]} makes warnings errors"
        message = f"{cause}, so the package checker refuses {_files(repeating)}: {repeat.message}"
        yield _refusal(message, file, repeat.line)
    if crashes := [(file, each.line) for file, log in folder.logs.items() for each in log.breaches if each.crashes]:
        message = "The package checker crashes on this fault, and so accepts nothing. Mend it, even in a single run."
        yield _refusal(message, *crashes[0])


def bad_seeds(folder: SeenFolder) -> Iterator[Finding]:
    """We test them even where a misspelt division keeps the script from doing so."""
    is_tested = folder.is_closed or folder.experiment.division == "closed"
    if is_tested and (found := seed_finding(folder.experiment, folder.runs, by_script=folder.is_closed)):
        yield found


def misspelt_division(folder: SeenFolder) -> Iterator[Finding]:
    description = folder.experiment.package.description if folder.organisation else None
    if description and folder.experiment.division == "closed" and not folder.is_closed:
        message = (
            f'"division" is {quoted(description["division"])}. The verify script knows only "closed", so it skips '
            'the seeds and the RCP test, which the closed division must pass. Write "closed".'
        )
        yield Finding.of("bad-system", message, folder.experiment.package.system_file, severity="warning")


def folders_for_files(folder: SeenFolder, writes_scaling: bool = False) -> Iterator[Finding]:
    named = (each.file for each in folder.experiment.near_misses if each.file.endswith(".txt"))
    for name in (*named, *[SCALING_NAME] * writes_scaling) if folder.organisation else ():
        if os.path.isdir(os.path.join(folder.experiment.path, name)):
            yield _refusal("The package checker takes this folder for a file, and crashes. Rename it.", name)


def broken_links(folder: SeenFolder) -> Iterator[Finding]:
    for run in folder.runs if folder.organisation else ():
        if not os.path.exists(run.source.path):
            yield _refusal("The package checker crashes on this link, which leads nowhere. Put the log here.", run.file)


def _files(files: Iterable[str]) -> str:
    return listed(sorted(files, key=natural_key), 4)


def _refusal(message: str, file: str | None = None, line: int | None = None) -> Finding:
    return Finding.of("package-refused", message, file, line)
