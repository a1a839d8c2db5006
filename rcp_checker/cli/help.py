"""The layout of `--help`, which sorts every command's options under the same headings.

Typer's own option panels would import rich, which takes about as long as a small check.
"""

from typing import Any

from typer.core import TyperCommand

from rcp_checker.commands.options import ACCEPTANCE, DATA, OUTPUT, READING, Option

ARGUMENTS = "Arguments"
MAIN = Option("").group
ABOUT = "About the program"
_LAST = (DATA, READING, ACCEPTANCE, OUTPUT, ABOUT)
"""A command's own headings come before these."""


class GroupedHelpCommand(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        rows: dict[str, list[tuple[str, str]]] = {ARGUMENTS: [], MAIN: []}
        for parameter in self.get_params(ctx):
            if row := parameter.get_help_record(ctx):
                rows.setdefault(_heading(parameter), []).append(row)
        for heading in filter(rows.get, [*(each for each in rows if each not in _LAST), *_LAST]):
            with formatter.section(heading):
                formatter.write_dl(rows[heading])


def _heading(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return ARGUMENTS
    return ABOUT if "--help" in parameter.opts else parameter.rich_help_panel or MAIN
