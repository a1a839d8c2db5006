"""A system description: the file systems/NAME.json of a submission."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from rcp_checker.base.files import is_plain_utf8, parse_json, read_small
from rcp_checker.base.findings import InputError
from rcp_checker.base.values import to_number

_MEMORY = re.compile(r"\b(\d+) ?gb?\b")
_NO_MODEL = re.compile(
    r"sxm\d?|\b(nvidia|amd|intel|habana|google|graphcore|r|tm|tesla|instinct|ampere|hopper|blackwell( ultra)?"
    r"|[hd]gx|grace|superchip"
    r"|tensor core|graphics device|gpu|ai|accelerator|hbm\d?e?|oam|nvl\d+|ac|dlc|\d+ ?w|n ?a|none)\b"
)
"""Makers, product lines, the kind of memory, the cooling and the power limit, which only some submitters name."""


class Accelerator(NamedTuple):
    """A model of accelerator, however its name is spelled."""

    chip: str
    """With its form, unless that is the usual SXM. It is empty if the name tells none."""
    gigabytes: str | None

    @classmethod
    def named(cls, model: object) -> "Accelerator":
        name = re.sub(r"[\W_]+", " ", str(model or "").casefold())
        memory = _MEMORY.search(name)
        return cls(_NO_MODEL.sub("", _MEMORY.sub(" ", name)).replace(" ", ""), memory[1] if memory else None)


class System(NamedTuple):
    """The fields as the submitter wrote them. Any of them may be missing, or of any type."""

    path: str
    fields: Mapping[str, object]
    is_plain_utf8: bool = True

    def text(self, key: str) -> str | None:
        value = self.fields.get(key)
        return None if value is None else str(value).strip() or None

    @property
    def nodes(self) -> int | None:
        return self._total()

    @property
    def accelerators(self) -> int | None:
        return self._total("accelerators_per_node")

    @property
    def accelerator_model(self) -> str | None:
        return self.text("accelerator_model_name")

    @property
    def accelerator(self) -> Accelerator:
        return Accelerator.named(self.accelerator_model)

    @property
    def processors(self) -> int | None:
        return self._total("host_processors_per_node")

    def _total(self, per_node: str | None = None) -> int | None:
        nodes = to_number(self.fields.get("number_of_nodes"))
        each = to_number(self.fields.get(per_node)) if per_node else 1
        return None if nodes is None or each is None or nodes * each < 0 else int(nodes * each)


def read_system(path: str) -> System:
    """Read a system description. This raises InputError unless the file holds a JSON object."""
    data = read_small(path)
    fields = parse_json(data, path)
    if not isinstance(fields, dict):
        raise InputError("wrong-type", 'The file must hold a JSON object, such as {"division": "closed"}.', path)
    return System(path, fields, is_plain_utf8(data))


def differing_fields(first: Mapping[str, object], second: Mapping[str, object]) -> list[str]:
    """The fields that do not match exactly, including those that only one of the descriptions has."""
    return [key for key in {**first, **second} if key not in first or key not in second or first[key] != second[key]]
