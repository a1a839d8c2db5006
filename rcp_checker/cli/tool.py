"""The program `rcp-tool`. Each command imports what it needs when it runs, as scipy.stats alone takes a second."""

from typing import Any

from typer.core import TyperGroup

from rcp_checker.cli import author, compare, diff, lint, package, plan, runs, select, show
from rcp_checker.cli import options as shared
from rcp_checker.cli.guard import GuardedCommand

USERS = {
    "For submitters, in the order of their work": (plan, runs, select, package),
    "For submitters and reviewers": (show, compare),
    "For reference owners": (author, lint, diff),
}


def _name(module: Any) -> str:
    return str(module.__name__.rpartition(".")[2])


class _ByUser(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, modules in USERS.items():
            with formatter.section(title):
                formatter.write_dl([(name, self.commands[name].get_short_help_str(70)) for name in map(_name, modules)])


app = shared.new_app(no_args_is_help=True, cls=_ByUser)


@app.callback()
def main(version: shared.Version = False) -> None:
    """Plan, follow and package MLPerf Training runs, and maintain RCP files.

    For the verdict on a finished result or a whole round, use rcp-check.

    \b
    Example:
      rcp-tool runs sample_logs/scratch --ruleset 5.1 --running
    """


for modules in USERS.values():
    for module in modules:
        app.command(_name(module), cls=GuardedCommand)(module.main)
