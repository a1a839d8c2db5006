"""Which system a set of runs belongs to: the one that the user names, one that is there, or a new one."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from rcp_checker.base.values import to_number
from rcp_checker.mllog.machine import (
    MODEL,
    NODES,
    PER_NODE,
    PLATFORM,
    PLATFORM_COUNT,
    PROCESSOR,
    Machine,
    Trait,
    identified,
    is_placeholder,
)
from rcp_checker.mllog.run import Run
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.system import Accelerator, System

NAME, _DIVISION = "system_name", "division"
_LONGEST_NAME = 80
T = TypeVar("T")


def safe_name(text: object) -> str:
    """A name for one folder. The repo checker refuses spaces and leading dots, and the summarizer trips on brackets."""
    return re.sub(r"[^A-Za-z0-9.+-]+", "_", str(text))[:_LONGEST_NAME].strip("._-+")


def logged_name(run: Run) -> str | None:
    """It tells two systems with the same hardware apart, but one system may also have been renamed."""
    name = run.machine.description.get(NAME)
    return name if isinstance(name, str) and not is_placeholder(name) else None


def _system_of(experiment: Experiment) -> Machine:
    """What all benchmarks of a system have in common. Only some put the count before the platform's name."""
    values = experiment.machine.hardware.values | {_DIVISION: experiment.division}
    if PLATFORM in values and PLATFORM_COUNT in values:
        values[PLATFORM] = re.sub(r"^[\d.]+[xX]", "", str(values[PLATFORM]))
    names = set(map(logged_name, experiment.runs))
    values[NAME] = names.pop() if len(names) == 1 else None
    return Machine({key: Trait(value, 0) for key, value in values.items() if value})


def _identified(machines: Sequence[Machine]) -> dict[Machine, Machine]:
    """That two benchmarks' logs do not contradict each other makes them no one system. They must share a name too."""
    known = identified(machines)

    def names(machine: Machine) -> set[str]:
        return machine.traits.keys() & {PLATFORM, MODEL}

    vouched = {whole for machine, whole in known.items() if names(machine) == names(whole)}
    return {
        machine: whole if whole in vouched and (names(machine) or not names(whole)) else machine
        for machine, whole in known.items()
    }


class Naming(NamedTuple):
    name: str
    candidates: tuple[str, ...] = ()
    """If the logs leave open whether it is one of these systems, the user must say."""


def system_names(
    sets: Sequence[Experiment],
    given: Mapping[int, str],
    filed: Sequence[Experiment],
    systems: Mapping[str, System | None],
) -> list[Naming]:
    """`given` has the names that are settled, by the place of their set. `filed` and `systems` are what is there.

    The logs of a system's results say best which machine it is, as people word a description in their own way.
    """
    own, theirs = list(map(_system_of, sets)), list(map(_system_of, filed))
    known = _identified([*own, *theirs])
    machines = [known[each] for each in own]
    found: dict[Machine, set[str]] = {}
    for place, name in given.items():
        found.setdefault(machines[place], set()).add(name)
    named = set(found)
    for machine, result in zip(map(known.__getitem__, theirs), filed, strict=True):
        if machine not in named and result.package.system:
            found.setdefault(machine, set()).add(result.package.system)
    taken = {*itertools.chain(*found.values()), *(each.package.system or "" for each in filed)}
    new = [machine for machine in dict.fromkeys(machines) if machine not in found]
    fitting = _fitting(new, {name: each for name, each in systems.items() if each and name not in taken})
    namings = {
        machine: Naming(min(names), tuple(sorted(names)) if len(names) > 1 else ()) for machine, names in found.items()
    }
    used = {name.lower() for name in (*taken, *systems)}
    for machine in new:
        namings[machine] = fitting.get(machine) or Naming(_unused(_readable_name(machine), used))
    return [Naming(given[place]) if place in given else namings[each] for place, each in enumerate(machines)]


def _fitting(machines: Sequence[Machine], systems: Mapping[str, System]) -> dict[Machine, Naming]:
    """A description goes to the machine that it fits best, if that has no other which fits as well."""
    fits = {(machine, name): _fit(machine, name, each) for machine in machines for name, each in systems.items()}
    best = {name: _best({machine: fits[machine, name] for machine in machines}) for name in systems}
    namings = {}
    for machine in machines:
        if names := _best({name: fits[machine, name] for name in systems if machine in best[name]}):
            is_clear = len(names) == len(best[names[0]]) == 1
            namings[machine] = Naming(names[0], () if is_clear else tuple(names))
    return namings


def _best(fits: Mapping[T, int]) -> list[T]:
    most = max(fits.values(), default=0)
    return [each for each, fit in fits.items() if fit == most > 0]


def _fit(machine: Machine, name: str, system: System) -> int:
    """It is 0 if the description contradicts the logs, and higher the more it has in common with them."""
    said = machine.values
    sizes = ((to_number(said.get(key)), to_number(system.fields.get(key))) for key in (NODES, PER_NODE))
    if any(None not in pair and pair[0] != pair[1] for pair in sizes):
        return 0
    if said.get(_DIVISION) and (system.text(_DIVISION) or said[_DIVISION]).lower() != said[_DIVISION]:
        return 0
    if _other_model(said.get(PROCESSOR), system.text(PROCESSOR)):
        return 0
    names = {safe_name(each).lower() for each in (name, system.text(NAME))}
    has_name = any(safe_name(each).lower() in names for each in (_readable_name(machine), said.get(PLATFORM) or "?"))
    logged, described = Accelerator.named(said.get(MODEL)), system.accelerator
    compared = bool(logged.chip) and not is_placeholder(system.accelerator_model)
    is_alike = logged.chip == described.chip and len({logged.gigabytes, described.gigabytes} - {None}) < 2
    has_model = compared and (is_alike or _words(said[MODEL]) <= _words(system.accelerator_model))
    same_count = to_number(said.get(PLATFORM_COUNT)) in (None, system.nodes, system.accelerators)
    if has_name:
        fits = not _other_model(said.get(MODEL), system.accelerator_model)
    elif compared:
        fits = has_model
    else:
        fits = same_count and not _other_model(said.get(PLATFORM), f"{names} {system.accelerator_model}")
    return fits * (1 + same_count + 2 * has_model + 4 * has_name)


def _other_model(logged: object, described: str | None) -> bool:
    """Whether both have a model's number, such as H200 or 9755, and no number is in both."""
    first, second = (set(re.findall(r"[a-z]?\d{3,}", str(each).lower())) for each in (logged, described))
    return bool(first and second) and first.isdisjoint(second)


def _words(text: object) -> set[str]:
    return set(re.findall(r"[^\W_]+", str(text).lower()))


def _readable_name(machine: Machine) -> str:
    said = machine.values
    count = said.get(NODES) or said.get(PLATFORM_COUNT)
    parts = (count, said[PLATFORM]) if PLATFORM in said else (count, said.get(PER_NODE), said.get(MODEL) or "system")
    name = safe_name(said.get(NAME, "")) or safe_name("x".join(str(each) for each in parts if each)) or "system"
    return f"{name}_open" if said.get(_DIVISION) == "open" else name


def _unused(name: str, used: set[str]) -> str:
    """Some file systems do not tell upper from lower case."""
    candidates: Iterable[str] = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
    name = next(each for each in candidates if each.lower() not in used)
    used.add(name.lower())
    return name
