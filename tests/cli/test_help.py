"""`--help` shows each option once, under a heading that says what it is for."""

import re
import subprocess
import sys
from typing import Annotated

import pytest
import typer
from typer.main import get_command
from typer.testing import CliRunner

from rcp_checker.cli import check, tool
from rcp_checker.cli.guard import GuardedCommand
from rcp_checker.cli.signatures import app_of, new_app
from rcp_checker.commands.options import Option
from tests.support import ROOT, rcp_check, rcp_tool

TOOL_COMMANDS = get_command(tool.app).commands


def headings(text):
    """Each option that the help lists, with the heading above it."""
    sections = re.findall(r"^(\w.*):\n((?:  .*\n)+)", text, re.M)
    return [(flag, title) for title, rows in sections for flag in re.findall(r"^  (?:-h, )?(--[\w-]+)", rows, re.M)]


@pytest.mark.parametrize("name", [None, *TOOL_COMMANDS])
def test_every_option_is_listed_once(name):
    command = TOOL_COMMANDS[name] if name else get_command(check.app)
    text = (rcp_tool(name, "--help") if name else rcp_check("--help")).out
    declared = [each.opts[0] for each in command.params if each.param_type_name == "option" and not each.hidden]
    assert sorted(flag for flag, _ in headings(text)) == sorted([*declared, "--help"])
    assert dict(headings(text))["--ruleset"] == "Rules and reference data"
    assert dict(headings(text))["--output"] == "Output"


def test_a_commands_own_options_come_first():
    listed = headings(rcp_check("--help").out)
    assert listed[0][1] == dict(listed)["--explain"] == "Main options"
    assert dict(listed)["--org"] == "Filters"
    assert dict(headings(rcp_tool("author", "--help").out))["--creator"] == "What the new RCPs say of their origin"


def test_a_new_option_needs_no_entry():
    app = new_app()

    @app.command(cls=GuardedCommand)
    def main(colour: str = typer.Option("red")):
        pass

    assert dict(headings(CliRunner().invoke(app, ["--help"]).output))["--colour"] == "Main options"


def test_a_parameter_of_the_library_is_an_option_of_the_command():
    def paint(
        *walls: Annotated[str, Option("WALL", "What to paint.", repeats=True)],
        coats: Annotated[int, Option("--coats N", "How often.", "Thickness", int)] = 1,
        dry: Annotated[bool, Option("--no-dry", "Leave it wet.")] = True,
        brush: str = "only in the library",
    ):
        return walls, coats, dry

    outcomes = []
    app = app_of(paint, lambda call: outcomes.append(call()) or 3)
    assert CliRunner().invoke(app, ["a", "b", "--coats", "2", "--no-dry"]).exit_code == 3
    CliRunner().invoke(app, ["a"])
    assert outcomes == [((["a", "b"],), 2, False), ((["a"],), 1, True)]
    listed = dict(headings(CliRunner().invoke(app, ["--help"]).output))
    assert listed == {"--no-dry": "Main options", "--coats": "Thickness", "--help": "About the program"}


@pytest.mark.parametrize(("words", "expected"), [(["--help"], []), (["select", "--help"], ["select"])])
def test_only_the_command_that_is_run_is_imported(words, expected):
    code = f"import sys; from rcp_checker.cli.tool import app; app({words}, standalone_mode=False); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True).stdout.split()
    assert "rcp_checker.cli.tool" in modules
    assert [name for name in TOOL_COMMANDS if f"rcp_checker.commands.{name}" in modules] == expected


def test_no_commands_help_waits_for_scipys_statistics():
    code = (
        "import sys; from typer.main import get_command; from rcp_checker.cli.tool import app; "
        "dict(get_command(app).commands); sys.exit('scipy.stats' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_help_does_not_import_rich():
    code = (
        "import sys; from rcp_checker.cli.check import app; "
        "app(['--help'], standalone_mode=False); sys.exit('rich' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0 and "Main options:" in done.stdout
