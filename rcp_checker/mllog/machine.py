"""The machine that a run was made on, by all that its log says. What a log leaves open has no say."""

import functools
import os
import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from rcp_checker.base.values import canonical, normalised
from rcp_checker.base.words import listed

if TYPE_CHECKING:
    from rcp_checker.mllog.log import Log

PLATFORM, CONFIG_FILE = "submission_platform", "config_filename"
NODES, PER_NODE, MODEL = "number_of_nodes", "accelerators_per_node", "accelerator_model_name"
PROCESSOR = "host_processor_model_name"
PLATFORM_COUNT = "the count in submission_platform"
"""The usual launchers put the number of nodes before the name, even before a placeholder: `8xNAME`."""
HARDWARE = (PLATFORM, PLATFORM_COUNT, NODES, PER_NODE, MODEL, PROCESSOR)
"""These keys are the same for all benchmarks of a system. The others tell how one benchmark is spread over it."""
PARALLELISM = tuple(f"{kind}_parallelism" for kind in ("tensor", "pipeline", "context", "expert"))

_COUNT = re.compile(r"(\d{1,9})(?:\.0)?x", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"placeholder|^(?:\d+x)?(?:unknown|your[ _-]|<.*>$|\$|(?:tbd|todo|fixme|change.?me|fill.?in|to be filled)(?![a-z])"
    r"|(?:n/?a|none|null|xxx+|reference.implementation|\W*)$)",
    re.IGNORECASE,
)


def is_placeholder(value: object) -> bool:
    """Whether a value of a system description is blank, or is what a launcher writes where nobody has set one."""
    return value is None or (isinstance(value, str) and _is_placeholder_text(value))


@functools.lru_cache(maxsize=256)
def _is_placeholder_text(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text.strip()))


def _is_known(value: object) -> bool:
    """Reports show these values, and a list or an object may hold anything."""
    return isinstance(value, str | int | float) and not is_placeholder(value)


class Trait(NamedTuple):
    value: Any
    line: int


@dataclass(frozen=True)
class Machine:
    """Two are equal if they state the same values, however those are spelled."""

    traits: Mapping[str, Trait] = field(default_factory=dict, compare=False)
    """What tells it from other machines. No placeholder is among them."""
    description: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """All fields of the `:::SYSJSON` line as they were logged, with the placeholders. No report may show them."""
    stated: frozenset[tuple[str, Hashable]] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "stated", frozenset((key, canonical(value)) for key, value in self.values.items()))

    @classmethod
    def of(cls, log: "Log") -> "Machine":
        said = {key: Trait(log.text(key), log.declared[key].line) for key in (PLATFORM, CONFIG_FILE) if log.text(key)}
        if PLATFORM in said and (count := _COUNT.match(said[PLATFORM].value)):
            said[PLATFORM_COUNT] = Trait(int(count[1]), said[PLATFORM].line)
        if CONFIG_FILE in said:  # Each job may have its own copy of the code.
            said[CONFIG_FILE] = Trait(os.path.basename(said[CONFIG_FILE].value), said[CONFIG_FILE].line)
        for key in (NODES, PER_NODE, *PARALLELISM):
            if key in log.attempt.settings:
                said[key] = Trait(log.attempt.settings[key], log.attempt.setting_lines[key])
        described = log.description
        for key in (NODES, PER_NODE, MODEL, PROCESSOR):
            if described and _is_known(described.value.get(key)):
                said[key] = Trait(normalised(described.value[key]), described.line)
        traits = {key: trait for key, trait in said.items() if _is_known(trait.value)}
        return cls(traits, described.value if described else {})

    @classmethod
    def merged(cls, machines: Iterable["Machine"]) -> "Machine":
        """All that any of them says. For each key, the first that knows it decides."""
        traits, description = dict[str, Trait](), dict[str, Any]()
        for machine in machines:
            traits |= {key: trait for key, trait in machine.traits.items() if key not in traits}
            description |= {key: v for key, v in machine.description.items() if is_placeholder(description.get(key))}
        return cls(traits, description)

    @property
    def values(self) -> dict[str, Any]:
        return {key: trait.value for key, trait in self.traits.items()}

    @property
    def hardware(self) -> "Machine":
        return Machine({key: trait for key, trait in self.traits.items() if key in HARDWARE}, self.description)

    @property
    def hardware_is_known(self) -> bool:
        return self.traits.keys() >= {NODES, PER_NODE, MODEL}

    def may_be(self, other: "Machine") -> bool:
        """Whether they agree in all that both state."""
        return len(self.stated & other.stated) == len(self.traits.keys() & other.traits.keys())


def differing_keys(machines: Collection[Machine]) -> list[str]:
    """The keys for which the machines state several values."""
    keys = [key for key, _ in frozenset().union(*(machine.stated for machine in machines))]
    differing = {key for key in set(keys) if keys.count(key) > 1}
    return sorted(differing - {PLATFORM_COUNT} if PLATFORM in differing else differing)


def distinctions(machines: Sequence[Machine]) -> list[str]:
    """For each machine, the words that tell it from the others. They are empty where all may be the same."""
    keys = differing_keys(machines)
    return [listed((f"{key} {machine.values.get(key, 'not logged')}" for key in keys), 4) for machine in machines]


def identified(machines: Iterable[Machine]) -> dict[Machine, Machine]:
    """Map what each log says to all that the logs of its machine say.

    A log that may be of several machines is given to none of them, since that would be a guess.
    """
    kinds = list(dict.fromkeys(machines))
    fits = {kind: [other for other in kinds if kind.may_be(other)] for kind in kinds}
    clear = {kind for kind in kinds if not differing_keys(fits[kind])}
    return {
        kind: Machine.merged(each for each in fits[kind] if each in clear) if kind in clear else kind for kind in kinds
    }
