"""A system description: the file systems/NAME.json of a submission."""

from collections.abc import Mapping
from typing import NamedTuple

from rcp_checker.base.files import is_plain_utf8, parse_json, read_small
from rcp_checker.base.findings import InputError
from rcp_checker.base.values import to_number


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
