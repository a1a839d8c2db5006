"""scaling.json, the factor by which the official summarizer multiplies a result's time."""

import os
from typing import NamedTuple

from rcp_checker.base.files import is_plain_utf8, parse_json, read_small
from rcp_checker.base.findings import InputError
from rcp_checker.base.values import is_number

SCALING_NAME = "scaling.json"
FOUR_DIGITS = 5e-4


def scaling_path(folder: str) -> str:
    return os.path.join(folder, SCALING_NAME)


class Filed(NamedTuple):
    """What a scaling.json holds: a factor, or the reason why it has none."""

    factor: float | None
    problem: str = ""
    """Why the summarizer cannot read it."""

    def fits(self, factor: float | None) -> bool:
        return self.factor is not None and agrees(self.factor, factor or 1)


def read_scaling(folder: str) -> Filed | None:
    """Read a folder's scaling.json. This returns None if there is no such file."""
    path = scaling_path(folder)
    if not os.path.lexists(path):
        return None
    try:
        content = parse_json(data := read_small(path), path)
    except InputError as error:
        return Filed(None, error.finding.message)
    if not isinstance(content, dict) or not is_number(content.get("scaling_factor")):
        return Filed(None, 'The file must hold {"scaling_factor": NUMBER}.')
    problem = "" if is_plain_utf8(data) else "The file has a byte order mark, or is UTF-16. It must be plain UTF-8."
    return Filed(float(content["scaling_factor"]), problem)


def agrees(stored: float, computed: float) -> bool:
    """Whether one could be the other rounded to four digits, as in 1.074 for 1.07406."""
    return abs(stored - computed) <= FOUR_DIGITS * (1 + 1e-9)
