"""What the package checker and the summarizer ask of a system description."""

from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import listed, quoted
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.submission.requirements import Requirements
from rcp_checker.submission.system import System

_TEXT_FIELDS = (
    *("submitter", "system_name", "host_processor_model_name", "host_processor_core_count"),
    *("accelerator_model_name", "accelerators_per_node", "framework"),
)
_COUNT_FIELDS = ("number_of_nodes", "host_processors_per_node", "accelerators_per_node")
_NOTES = ("hw_notes", "sw_notes")
_NO_TABLE = "The summarizer stops at anything else, and the organisation then gets no table."


def system_refusals(system: System | Finding, requirements: Requirements, has_results: bool) -> list[Finding]:
    """The summarizer reads a description only if `results` has a folder for its system."""
    if isinstance(system, Finding):
        return [Finding.of("bad-system", system.message, system.file, system.line)]
    problems = [*_for_the_checker(system, requirements), *(_for_the_summarizer(system) if has_results else ())]
    return [Finding.of("bad-system", problem, system.path).concerning(subject) for subject, problem in problems]


def _for_the_checker(system: System, requirements: Requirements) -> Iterator[tuple[str, str]]:
    fields = system.fields
    if not system.is_plain_utf8:
        yield "encoding", "The package checker cannot read a byte order mark, or UTF-16. Save the file as plain UTF-8."
    if missing := [name for name in requirements.system_fields if name not in fields]:
        yield (
            " ".join(missing),
            f"Required fields are missing: {listed(missing, 40)}. Add each, even if its text is empty.",
        )
    for name in _TEXT_FIELDS:
        if not isinstance(fields.get(name, ""), str):
            yield name, f'"{name}" is {quoted(fields[name])}, and the package checker needs text. Put it in quotes.'
    restricted = requirements.usage == "training" and facts_of(requirements.ruleset).restricts_status
    if restricted and "status" in fields and fields["status"] not in requirements.statuses:
        allowed = listed(f'"{status}"' for status in requirements.statuses)
        yield "status", f'"status" is {quoted(fields["status"])}, and must be one of {allowed}.'


def _for_the_summarizer(system: System) -> Iterator[tuple[str, str]]:
    fields = system.fields
    for name in _COUNT_FIELDS:
        if not _is_count(value := fields.get(name, 0)):
            yield name, f'"{name}" is {quoted(value)}, and must be a whole number alone, such as "8". {_NO_TABLE}'
    for name in _NOTES:
        if (value := fields.get(name)) and not isinstance(value, str):
            yield name, f'"{name}" is {quoted(value)}, and must be one text in quotes. {_NO_TABLE}'
    if isinstance(value := fields.get("division"), list | dict):
        yield "division", f'"division" is {quoted(value)}, and must be "closed" or "open". {_NO_TABLE}'


def _is_count(value: object) -> bool:
    try:
        return isinstance(value, int | float | str) and abs(int(value)) < 2**31
    except (ValueError, OverflowError):
        return False
