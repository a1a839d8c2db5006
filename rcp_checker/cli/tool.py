"""`rcp-tool`. Each command imports what it needs when it runs, as scipy.stats alone takes a second."""

from rcp_checker.cli import author, compare, diff, lint, package, plan, runs, select, show
from rcp_checker.cli import options as shared

app = shared.new_app(no_args_is_help=True)


@app.callback()
def main(version: shared.Version = False) -> None:
    """Plan, select and compare MLPerf Training runs, check a package, and author RCPs.

    \b
    Example:
      rcp-tool show llama31_8b --ruleset 5.1 --batch-size 48
    """


for command in (show, plan, runs, select, compare, package, author, lint, diff):
    app.command(command.__name__.rpartition(".")[2])(command.main)
