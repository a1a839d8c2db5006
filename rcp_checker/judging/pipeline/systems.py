"""The package checker's test of a system description."""

from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import listed, quoted
from rcp_checker.judging.pipeline.steps import Refusal
from rcp_checker.submission.requirements import Requirements
from rcp_checker.submission.system import System

_TEXT_FIELDS = (
    *("submitter", "system_name", "host_processor_model_name", "host_processor_core_count"),
    *("accelerator_model_name", "accelerators_per_node", "framework"),
)
"""The official checker joins these into a line of text, and crashes on any other type."""
_COUNT_FIELDS = ("number_of_nodes", "host_processors_per_node", "accelerators_per_node")
"""The summarizer multiplies these, and crashes unless each is an integer."""


def system_refusals(system: System, requirements: Requirements, restricts_status: bool) -> Iterator[Refusal]:
    def refusal(message: str, unfinished: bool = False) -> Refusal:
        return Refusal(Finding.of("bad-system", message, system.path), unfinished)

    fields = system.fields
    if system.has_byte_order_mark:
        message = "The official checker cannot read a file that begins with a byte order mark. Save it as plain UTF-8."
        yield refusal(message, unfinished=True)
    if missing := [name for name in requirements.system_fields if name not in fields]:
        yield refusal(f"Required fields are missing: {listed(missing, 40)}. Add each, even if its text is empty.")
    for name in _TEXT_FIELDS:
        if not isinstance(fields.get(name, ""), str):
            message = f'"{name}" is {quoted(fields[name])}, and the official checker needs text. Put it in quotes.'
            yield refusal(message, unfinished=True)
    if restricts_status and "status" in fields and fields["status"] not in requirements.statuses:
        allowed = listed(f'"{status}"' for status in requirements.statuses)
        yield refusal(f'"status" is {quoted(fields["status"])}, and must be one of {allowed}.')


def system_warnings(system: System) -> Iterator[Finding]:
    """What the package checker lets through, and the summarizer cannot put in its table."""
    for name in _COUNT_FIELDS:
        if name in system.fields and not _is_count(value := system.fields[name]):
            message = f'"{name}" is {quoted(value)}, and the summarizer needs a whole number. Give the count alone.'
            yield Finding.of("bad-system", message, system.path, severity="warning")


def _is_count(value: object) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and value.strip().isdecimal())
