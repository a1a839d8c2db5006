"""A first system description, of what the logs say. A field that they leave open stays blank."""

from collections.abc import Iterable, Mapping, Sequence

from rcp_checker.mllog.events import PROGRESS_KEYS
from rcp_checker.mllog.machine import PLATFORM, Machine, is_placeholder
from rcp_checker.mllog.scanner import read_events
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.requirements import Requirements

_STATUSES = {"onprem": "Available on-premise", "cloud": "Available cloud"}
"""The events and the descriptions spell these differently."""


def drafted_description(sets: Sequence[Experiment], requirements: Requirements, name: str = "") -> dict[str, str]:
    """All required fields, as text. `name` is the one that the user gave to the system."""
    runs = [run for each in sets for run in each.runs]
    machine = Machine.merged(run.machine for run in runs)
    logged = {event.key: event.value for event in read_events(runs[0].source, PROGRESS_KEYS)}
    status = _text(logged.get("submission_status"))
    events = {"submitter": logged.get("submission_org"), "status": _STATUSES.get(status, status)}
    events |= {"system_name": machine.values.get(PLATFORM), **machine.values}
    sources = ({"division": sets[0].division, "system_name": name}, machine.description, events)
    fields = {key: _first(each.get(key) for each in sources) for key in requirements.system_fields}
    statuses = (each for each in (machine.description.get("status"), events["status"]) if each in requirements.statuses)
    return fields | {"status": _first(statuses)}


def _first(values: Iterable[object]) -> str:
    return next(filter(None, map(_text, values)), "")


def _text(value: object) -> str:
    """The verify script needs text, and launchers also write numbers and tables of versions."""
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {text}" for key, each in value.items() if (text := _text(each)))
    if isinstance(value, list):
        return ", ".join(filter(None, map(_text, value)))
    if is_placeholder(value):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
