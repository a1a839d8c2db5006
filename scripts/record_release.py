"""Record the interface that a release's manual shows, and files that it writes.

tests/test_promises.py holds later releases to both.
Run it with the release installed, from the root of its checkout: python scripts/record_release.py tests/releases/COMMIT
"""

import contextlib
import inspect
import json
import re
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

import typer.main

import rcp_checker
from rcp_checker.base.findings import codes
from rcp_checker.cli import check, tool
from tests.support import ROOT, key_paths, lay_out_samples, rcp_check, rcp_tool

COMMANDS = (
    "rcp-check sample_logs --ruleset 5.1 --benchmark llama31_8b --explain",
    "rcp-check sample_logs/llama31_8b --ruleset 5.1",
    "rcp-check no/such/folder",
    "rcp-tool plan llama31_8b --ruleset 5.1 --throughput 32=46 --throughput 64=88 --accelerators 8",
    "rcp-tool runs sample_logs/scratch --ruleset 5.1 --running",
    "rcp-tool runs sample_logs/too_fast --ruleset 5.1",
    "rcp-tool select sample_logs/extra_runs --ruleset 5.1",
    "rcp-tool package Org --ruleset 5.1",
    "rcp-tool show",
    "rcp-tool show llama31_8b --ruleset 5.1 --batch-size 32",
    "rcp-tool compare sample_logs/llama31_8b sample_logs/too_fast --tolerance 1",
    "rcp-tool author sample_logs/reference --ruleset 5.1 --pilot",
    "rcp-tool author sample_logs/reference --target 3.3 --target 3.25",
    "rcp-tool lint rcps.json --ruleset 5.1",
    "rcp-tool diff rcps.json --ruleset 5.1 --results sample_logs",
)
MANUAL = "\n".join(page.read_text() for page in (ROOT / "README.md", *(ROOT / "docs").rglob("*.md")))
WORDS = set(re.findall(r"--[\w-]+|\w+", MANUAL))


def arguments(function):
    """The arguments that go by position, and the keywords that the manual shows. It shows no constructor."""
    parameters = inspect.signature(function).parameters.values() if inspect.isfunction(function) else ()
    positions = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    keywords = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY and is_keyword(each.name)]
    return [" ".join(positions), " ".join(keywords)]


def is_keyword(name):
    return "--" + name.replace("_", "-") in WORDS or f"`{name}`" in MANUAL or f" {name}=" in MANUAL


def run(command):
    program, *words = shlex.split(command)
    outcome = (rcp_check if program == "rcp-check" else rcp_tool)(*words, "--format", "json")
    shown = (path for path in key_paths(outcome.json) if set(path.split(".")) <= WORDS)
    return [outcome.code, " ".join(sorted(shown))]


def interface():
    programs = {"rcp-check": typer.main.get_command(check.app), **typer.main.get_command(tool.app).commands}
    names = {name: getattr(rcp_checker, name) for name in rcp_checker.__all__}
    names |= {f"compat.{name}": getattr(rcp_checker.compat, name) for name in rcp_checker.compat.__all__}
    return {
        "flags": {
            name: " ".join(flag for option in program.params for flag in option.opts if is_flag(flag))
            for name, program in programs.items()
        },
        "names": {name: arguments(thing) for name, thing in names.items()},
        "commands": {command: run(command) for command in COMMANDS},
        "codes": " ".join(sorted(codes())),
    }


def is_flag(word):
    return word.startswith("--") and word in WORDS


def write_interface(path, parts):
    """A line for each row, so that two releases are easy to compare."""
    texts = (
        f' "{part}": {{\n' + ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in rows.items()) + "\n }"
        if isinstance(rows, dict)
        else f' "{part}": {json.dumps(rows)}'
        for part, rows in parts.items()
    )
    path.write_text("{\n" + ",\n".join(texts) + "\n}\n")


def main(folder):
    folder.mkdir(parents=True)
    shutil.copy(ROOT / "rcps" / "benchmarks.toml", folder)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(lay_out_samples(Path(scratch))):
        rcp_checker.author("sample_logs/reference", ruleset="5.1", merge=True, output="rcps.json")
        shutil.copy("rcps.json", folder)
        (folder / "report.json").write_text(rcp_check("Org", "--ruleset", "5.1", "--format", "json").out)
        write_interface(folder / "interface.json", interface())


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
