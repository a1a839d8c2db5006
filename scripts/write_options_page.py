"""Rewrite docs/reference/options.md from the two programs, whose options are the signatures of their commands.

Usage: python scripts/write_options_page.py
"""

import inspect
import re
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from typer.main import get_command

from rcp_checker.cli import check, tool

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "options.md"
INTRODUCTION = """# Options

`scripts/write_options_page.py` generates this page from the commands' signatures. Each command's `--help` adds
examples, and [Commands](commands.md) describes what they do. Both programs also take `--version`.
"""


class Row(NamedTuple):
    name: str
    typed: str
    help: str


def commands() -> dict[str, Any]:
    tools: Any = get_command(tool.app)
    return {"rcp-check": get_command(check.app)} | {f"rcp-tool {name}": each for name, each in tools.commands.items()}


def page() -> str:
    """An option that several commands describe in the same words is listed once."""
    rows = {name: _rows(command) for name, command in commands().items()}
    counts = Counter(row for each in rows.values() for row in each if row.name.startswith("--"))
    commonest = {row.name: row for row, count in reversed(counts.most_common()) if count > 1}
    shared = [row for row in counts if commonest.get(row.name) == row]
    sections = [_section(name, command, rows[name], shared) for name, command in commands().items()]
    return "\n".join([INTRODUCTION, *sections, f"## Shared options\n\n{_table(shared)}"])


def _section(name: str, command: Any, rows: list[Row], shared: list[Row]) -> str:
    summary = " ".join(inspect.cleandoc(command.help).split("\n\n")[0].split())
    own = [row for row in rows if row not in shared]
    others = ", ".join(f"`{row.name}`" for row in rows if row in shared)
    return f"## {name}\n\n{summary}\n\n{_table(own)}\nIt [shares](#shared-options) {others}.\n"


def _rows(command: Any) -> list[Row]:
    return [_row(each) for each in command.params if not each.hidden and "--version" not in each.opts]


def _row(parameter: Any) -> Row:
    if parameter.param_type_name == "argument":
        return Row(parameter.metavar, f"`{parameter.metavar}{'...' * (parameter.nargs < 0)}`", parameter.help)
    typed = ", ".join(f"`{flag} {parameter.metavar}`" if parameter.metavar else f"`{flag}`" for flag in parameter.opts)
    typed += "".join(f", `{flag}`" for flag in parameter.secondary_opts)
    default = f"{parameter.default:g}" if isinstance(parameter.default, float) else parameter.default
    return Row(parameter.opts[0], typed, parameter.help + (f" The default is {default}." if default else ""))


def _table(rows: list[Row]) -> str:
    lines = [f"| {row.typed} | {_cell(row.help)} |\n" for row in rows]
    return f"| Name | Meaning |\n|---|---|\n{''.join(lines)}"


def _cell(text: str) -> str:
    return re.sub(r"--[a-z][a-z_-]*", r"`\g<0>`", text).replace("|", r"\|")


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
