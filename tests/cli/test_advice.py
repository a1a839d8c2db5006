"""Every option that a message advises exists: on the command that printed it, or on the one that the message names."""

import ast
import re

import pytest
from typer.main import get_command

from rcp_checker.cli import check, tool
from tests.support import (
    FAILING,
    PASSING,
    ROOT,
    STEP,
    edit,
    rcp_check,
    rcp_tool,
    record,
    write_jobs,
    write_lines,
    write_rcps,
    write_submission,
)

COMMANDS = {"rcp-check": get_command(check.app)} | {
    f"rcp-tool {name}": command for name, command in get_command(tool.app).commands.items()
}
OPTIONS = {
    name: {"--help", *(option for each in command.params for option in (*each.opts, *each.secondary_opts))}
    for name, command in COMMANDS.items()
}
OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")
NAMED = re.compile(r"`(rcp-check|rcp-tool \w+)([^`]*)`")


def wrongly_advised(text, own_options):
    named = {
        option for name, words in NAMED.findall(text) for option in OPTION.findall(words) if option not in OPTIONS[name]
    }
    return named | set(OPTION.findall(NAMED.sub("", text))) - own_options


def test_the_check_itself_finds_a_wrong_option():
    text = "Give --force or --strict, or run `rcp-check --force` or `rcp-tool runs --explain`."
    assert wrongly_advised(text, OPTIONS["rcp-tool select"]) == {"--force", "--explain"}


def stale(root):
    write_lines(write_submission(root) / "scaling.json", ['{"scaling_factor": 1.2}'])


def cut_short(root):
    edit(write_submission(root) / "result_0.txt", lambda lines: lines[:-2])


def live(root):
    write_jobs(write_submission(root, []), *[{}] * 9, {"seen": 7}, name="result_{}.txt")


SITUATIONS = {
    "no scaling.json": write_submission,
    "stale scaling.json": stale,
    "fails": lambda root: write_submission(root, FAILING),
    "the methods differ": lambda root: write_submission(root, [14 * STEP] * 8 + [15 * STEP] * 2, batch_size=36),
    "too few runs": lambda root: write_submission(root, PASSING[:7]),
    "no RCP": lambda root: write_submission(root, batch_size=4096),
    "unknown benchmark": lambda root: write_submission(root, benchmark="mine"),
    "another ruleset": lambda root: write_submission(root, benchmark="bert"),
    "cut short": cut_short,
    "live": live,
}
CALLS = [
    "rcp-check Org",
    "rcp-check Org --write-scaling",
    "rcp-tool select Org --copy-to filed --write-scaling",
    "rcp-tool runs Org",
    "rcp-tool compare Org Org",
    "rcp-tool plan llama31_8b --from Org",
    "rcp-tool author Org",
    "rcp-tool lint new.json --logs Org",
    "rcp-tool diff new.json --results Org",
    "rcp-tool package Org --write-scaling",
    "rcp-tool package Org",
]


@pytest.mark.parametrize("situation", SITUATIONS)
@pytest.mark.parametrize("call", CALLS)
def test_what_a_command_advises_exists(tmp_path, monkeypatch, call, situation):
    monkeypatch.chdir(tmp_path)
    SITUATIONS[situation](tmp_path / "Org")
    write_lines(tmp_path / "filed/scaling.json", ['{"scaling_factor": 1.2}'])
    write_rcps(tmp_path / "new.json", record(32, [12 * STEP, 13 * STEP] * 10))
    program, *words = call.split()
    outcome = {"rcp-check": rcp_check, "rcp-tool": rcp_tool}[program](*words, "--ruleset", "5.1")
    assert outcome.words and "Usage:" not in outcome.words
    assert wrongly_advised(outcome.words, OPTIONS.get(program) or OPTIONS[f"{program} {words[0]}"]) == set()


@pytest.mark.parametrize("layer", ["judging", "mllog"])
def test_the_messages_of_a_verdict_suit_every_command_that_shows_one(layer):
    """This reads the source, so it also covers the messages that no situation above brings about."""
    shared = set.intersection(*(OPTIONS[name] for name in ("rcp-check", "rcp-tool select", "rcp-tool runs")))
    shared &= OPTIONS["rcp-tool package"]
    shared |= {"--bypass", "--rcp_usage"}  # These two are named only after the user has given them.
    for path in (ROOT / "rcp_checker" / layer).rglob("*.py"):
        assert {option for text in messages(path) for option in wrongly_advised(text, shared)} == set(), path


def messages(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    parts = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    texts = (node for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr))
    return [ast.unparse(node) for node in texts if node not in docstrings | parts]
