"""What the verify script refuses in an organisation's folder, apart from what the logs of each result hold."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from rcp_checker.base.files import is_plain_utf8, parse_json, read_small
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.words import listed, nearest_names, quoted
from rcp_checker.judging.verify.repo import repo_refusals
from rcp_checker.judging.verify.systems import system_refusals
from rcp_checker.judging.written.code import SubmittedCode
from rcp_checker.judging.written.system import placeholders
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.submission.discovery import BENCHMARKS, RESULTS, SCALINGS, SYSTEMS
from rcp_checker.submission.lost import Lost, logs_outside_results
from rcp_checker.submission.organisation import Organisation, ResultFolder, read_organisation
from rcp_checker.submission.params import PARAMS_NAME, read_params
from rcp_checker.submission.requirements import Requirements
from rcp_checker.submission.system import System

ID_NAME = "privateid.json"
_BRACKETS, _BRACES = r"\[.+\]", r"\{.*\}"


class Refusal(NamedTuple):
    step: str
    """The path of what is being checked: the organisation, its `systems`, or a result's folder."""
    finding: Finding
    system: str | None = None
    """The one system whose results it stands against. With None it stands against all."""


class OrganisationCheck(NamedTuple):
    organisation: Organisation
    refusals: tuple[Refusal, ...]
    remarks: Mapping[tuple[str, str], Sequence[Finding]] = {}
    """For a system and a benchmark with logs, what the script lets pass in the files around them."""
    code: SubmittedCode | None = None

    def against(self, system: str | None) -> list[Finding]:
        return [each.finding for each in self.refusals if each.system in (None, system)]


def check_organisation(path: str, requirements: Requirements, is_whole: bool) -> OrganisationCheck:
    """A folder that is not known to be a whole submission may be a copy of the logs alone, which need hold no code."""
    organisation = read_organisation(path, requirements.usage)
    general = [*_params(path, of_organisation=True), *repo_refusals(path)]
    refusals = [
        *_of_systems(organisation, requirements),
        *(Refusal(place.path, each) for place in organisation.places for each in _of_place(place, requirements)),
        *(Refusal(path, each) for each in general if facts_of(requirements.ruleset).full_verify_script),
        *(Refusal(path, each) for each in _pattern(path, f"{_BRACKETS}|{_BRACES}")),
    ]
    needs_code = is_whole or os.path.isdir(os.path.join(path, BENCHMARKS))
    code = SubmittedCode(path, requirements.run_counts) if needs_code else None
    return OrganisationCheck(organisation, tuple(refusals), _remarks(organisation, requirements, code), code)


def _remarks(
    organisation: Organisation, requirements: Requirements, code: SubmittedCode | None
) -> dict[tuple[str, str], list[Finding]]:
    places = [place for place in organisation.places if place.has_logs and place.name in requirements.run_counts]
    of_code = {name: code.finding(name) for name in {place.name for place in places}} if code else {}
    of_systems = {
        name: list(placeholders(each)) for name, each in organisation.systems.items() if isinstance(each, System)
    }
    of_all = list(logs_outside_results(organisation.path))
    return {
        (each.system, each.name): [*filter(None, [of_code.get(each.name)]), *of_systems.get(each.system, ()), *of_all]
        for each in places
    }


def refuse_lost(lost: Lost) -> OrganisationCheck:
    return OrganisationCheck(Organisation(lost.path, {}, [], []), (Refusal(lost.path, lost.finding),))


def _of_systems(organisation: Organisation, requirements: Requirements) -> Iterator[Refusal]:
    step = os.path.join(organisation.path, SYSTEMS)
    in_use = {place.system for place in organisation.places}
    scored = {place.system for place in organisation.places if place.has_logs}
    for name in dict.fromkeys([*organisation.systems, *organisation.system_folders]):
        folder, system = os.path.join(organisation.path, RESULTS, name), organisation.systems.get(name)
        findings = [*_params(folder), *(_pattern(folder, _BRACKETS) if name in in_use else ())]
        if system is not None:
            findings += [*system_refusals(system, requirements, os.path.isdir(folder)), *_private_id(folder)]
        elif name in in_use:
            message = f"The file is missing, and the folders in results/{name} need it. Add it, or rename the folder."
            findings.append(Finding.of("bad-system", message, organisation.system_path(name)))
        yield from (Refusal(step, each, name if name in scored else None) for each in findings)


def _of_place(place: ResultFolder, requirements: Requirements) -> Iterator[Finding]:
    """The rest of what is wrong with a folder that holds logs is a part of its own result."""
    if place.scaling not in (None, *SCALINGS):
        message = f'An HPC result must lie in a folder named "strong" or "weak", and this one lies in {place.scaling}.'
        yield Finding.of("package-refused", message, place.path)
    elif (required := requirements.run_counts.get(place.name)) is None:
        yield Finding.of("unknown-folder", _unknown_folder(place.name, requirements.run_counts), place.path)
    elif not place.has_logs:
        message = f"The folder holds no result_*.txt files, and needs {required}. Add them, or remove the folder."
        yield Finding.of("package-refused", message, place.path)
    else:
        yield from _params(place.path)


def _unknown_folder(name: str, benchmarks: Collection[str]) -> str:
    return (
        f"The summarizer stops at the folder {quoted(name)}, and the organisation then gets no table. Move it out of "
        f"{RESULTS}, or name it after its benchmark.{nearest_names(name.lower(), benchmarks, most=1)} "
        f"The benchmarks are {listed(sorted(benchmarks), 40)}."
    )


def _pattern(folder: str, special: str) -> Iterator[Finding]:
    if found := re.search(special, os.path.basename(os.path.abspath(folder))):
        message = f"The official tools take the {found[0]} in this name for a pattern, and find no logs. Rename it."
        yield Finding.of("package-refused", message, folder)


def _params(folder: str, of_organisation: bool = False) -> Iterator[Finding]:
    path = os.path.join(folder, PARAMS_NAME)
    if (os.path.isfile if of_organisation else os.path.exists)(path):
        yield from filter(None, [read_params(path, of_organisation).crash])


def _private_id(folder: str) -> Iterator[Finding]:
    if not os.path.exists(path := os.path.join(folder, ID_NAME)):
        return
    try:
        if isinstance(parse_json(data := read_small(path), path), dict) and is_plain_utf8(data):
            return
        cause = 'It must be plain UTF-8, and hold {"private_id": "TEXT"}.'
    except InputError as error:
        cause = error.finding.message
    message = f"The summarizer stops at this file, and the organisation then gets no table. {cause} Mend or remove it."
    yield Finding.of("package-refused", message, path)
