"""The program `rcp-tool`. It imports only the command that is run, as scipy.stats alone takes a second."""

import importlib
from collections.abc import Iterator, Mapping
from typing import Any

from typer.core import TyperGroup
from typer.main import get_command

from rcp_checker.cli import tool_commands
from rcp_checker.cli.signatures import Version, app_of, new_app

USERS = {
    "For submitters, in the order of their work": ("plan", "runs", "select", "assemble", "package"),
    "For submitters and reviewers": ("show", "compare"),
    "For reference owners": ("author", "lint", "diff"),
}
_NAMES = [name for names in USERS.values() for name in names]


class _Commands(Mapping[str, Any]):
    def __getitem__(self, name: str) -> Any:
        if name not in _NAMES:
            raise KeyError(name)
        library = getattr(importlib.import_module(f"rcp_checker.commands.{name}"), name)
        return get_command(app_of(library, getattr(tool_commands, name)))

    def __iter__(self) -> Iterator[str]:
        return iter(_NAMES)

    def __len__(self) -> int:
        return len(_NAMES)


class _ByUser(TyperGroup):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        self.commands = _Commands()  # type: ignore[assignment]  # No command is added later.

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, names in USERS.items():
            with formatter.section(title):
                formatter.write_dl([(name, getattr(tool_commands, name).__doc__.splitlines()[0]) for name in names])


app = new_app(no_args_is_help=True, cls=_ByUser)


@app.callback()
def main(version: Version = False) -> None:
    """Plan, follow and package MLPerf Training runs, and maintain RCP files.

    For the verdict on a finished result or a whole round, use rcp-check.

    \b
    Example:
      rcp-tool runs sample_logs/scratch --ruleset 5.1 --running
    """
