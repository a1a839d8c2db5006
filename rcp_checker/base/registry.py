"""Every finding code, with its severity, meaning and advice. codes/ holds them, a file for each group."""

import functools
import tomllib
from pathlib import Path
from typing import Literal, NamedTuple, get_args

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)
"""The gravest first."""


class Code(NamedTuple):
    group: str
    severity: Severity
    """The usual one. The meaning says where it differs."""
    meaning: str
    advice: str = ""


@functools.cache
def codes() -> dict[str, Code]:
    return {
        name: Code(file.stem, **keys)
        for file in sorted(Path(__file__).with_name("codes").glob("*.toml"))
        for name, keys in tomllib.loads(file.read_text(encoding="utf-8")).items()
    }
