"""Whether a system description is filled in, and describes the machine that the logs show."""

import os
from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import to_number
from rcp_checker.base.words import figure, listed, quoted
from rcp_checker.mllog.machine import MODEL, NODES, PER_NODE, is_placeholder
from rcp_checker.submission.discovery import SYSTEMS
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.system import System

IN_TABLE = (
    *("submitter", "division", "status", "system_name", NODES, "host_processors_per_node"),
    *("host_processor_model_name", PER_NODE, MODEL, "framework"),
)
_CORES, _VCPUS = "host_processor_core_count", "host_processor_vcpu_count"
_OTHERS = (
    *(_CORES, "host_memory_capacity", "host_memory_configuration", "host_storage_type", "host_storage_capacity"),
    *("host_networking", "host_networking_topology", "accelerator_host_interconnect"),
    *("accelerator_memory_configuration", "accelerator_memory_capacity", "accelerator_interconnect"),
    *("cooling", "other_software_stack", "operating_system"),
)
_SIZE = {NODES: ("node", "nodes"), PER_NODE: ("accelerator in a node", "accelerators in a node")}


def unfilled_fields(system: System) -> list[str]:
    """The fields that need a meaningful value and have none. One that is absent is the package checker's to refuse."""
    fields = system.fields
    names = [name for name in (*IN_TABLE, *_OTHERS) if name in fields and is_placeholder(fields[name])]
    if to_number(fields.get(PER_NODE)) == 0:
        names = [name for name in names if not name.startswith("accelerator_")]
    return [name for name in names if name != _CORES or is_placeholder(fields.get(_VCPUS))]


def placeholders(system: System) -> Iterator[Finding]:
    names, rule = unfilled_fields(system), "Submission rule 5.7 asks for a meaningful value"
    if shown := [name for name in names if name in IN_TABLE]:
        values = listed(f"{name} as {quoted(system.fields[name])}" for name in shown)
        message = f"The results table would show {values}. {rule}, so fill in what the system has."
        yield Finding.of("system-placeholder", message, system.path).concerning(" ".join(shown))
    if others := [name for name in names if name not in IN_TABLE]:
        message = f"These fields are blank or hold a placeholder: {listed(others, 40)}. {rule}, so fill them in."
        yield Finding.of("system-placeholder", message, system.path, severity="note").concerning("other fields")


def other_size(experiment: Experiment, system: System) -> Iterator[Finding]:
    """Logs that differ among themselves are the matter of `mixed-platforms`."""
    traits = experiment.machine.traits
    sizes = ((key, to_number(traits[key].value), to_number(system.fields.get(key))) for key in _SIZE if key in traits)
    differing = {key: (own, filed) for key, own, filed in sizes if own and filed not in (None, own)}
    if experiment.weak_scaling:  # A log then gives the size of one model, of which the system trains many at once.
        differing = {key: pair for key, pair in differing.items() if pair[0] > pair[1]}
    if not (differing and experiment.runs):
        return
    logged, described = (
        " and ".join(f"{figure(pair[side])} {_SIZE[key][pair[side] != 1]}" for key, pair in differing.items())
        for side in (0, 1)
    )
    message = (
        f"The logs say {logged}, and the system description says {described}. Which is right? Submission rule 5.7 "
        f"asks for the system that ran, and the results table shows its size. Correct {SYSTEMS}/"
        f"{os.path.basename(system.path)}, or tell the reviewers if it is the launcher that counts wrongly."
    )
    key = next(iter(differing))
    run = next(run for run in experiment.runs if key in run.machine.traits)
    finding = Finding.of("system-size", message, run.file, run.machine.traits[key].line)
    subject = " ".join(f"{key}={filed:g}" for key, (_, filed) in differing.items())
    yield finding.concerning(subject, (run.file for run in experiment.runs))
