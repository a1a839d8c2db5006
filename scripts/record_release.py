"""Record a release's interface, and files that it writes, for tests/test_promises.py.

Run it with the release installed, from the root of its checkout: python scripts/record_release.py tests/releases/COMMIT
"""

import contextlib
import inspect
import json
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


def arguments(thing):
    """Each argument's name, whether it may be given by position, and its default. Hidden fields are not public."""
    if not (inspect.isfunction(thing) or hasattr(thing, "__dataclass_fields__")):
        return []
    hidden = {name for name, field in getattr(thing, "__dataclass_fields__", {}).items() if not field.repr}
    shown = (each for each in inspect.signature(thing).parameters.values() if each.name not in hidden)
    return [[each.name, each.kind is each.POSITIONAL_OR_KEYWORD, repr(each.default)] for each in shown]


def run(command):
    program, *words = shlex.split(command)
    outcome = (rcp_check if program == "rcp-check" else rcp_tool)(*words, "--format", "json")
    return [outcome.code, " ".join(sorted(key_paths(outcome.json)))]


def interface():
    programs = {"rcp-check": typer.main.get_command(check.app), **typer.main.get_command(tool.app).commands}
    names = {name: getattr(rcp_checker, name) for name in rcp_checker.__all__}
    names |= {f"compat.{name}": getattr(rcp_checker.compat, name) for name in rcp_checker.compat.__all__}
    return {
        "flags": {
            name: " ".join(flag for option in program.params for flag in option.opts if flag.startswith("--"))
            for name, program in programs.items()
        },
        "names": {name: arguments(thing) for name, thing in names.items()},
        "commands": {command: run(command) for command in COMMANDS},
        "codes": " ".join(sorted(codes())),
    }


def main(folder):
    folder.mkdir(parents=True)
    shutil.copy(ROOT / "rcps" / "benchmarks.toml", folder)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(lay_out_samples(Path(scratch))):
        rcp_checker.author("sample_logs/reference", ruleset="5.1", merge=True, output="rcps.json")
        rcp_checker.select("sample_logs/extra_runs", ruleset="5.1", copy_to="chosen")
        shutil.copy("rcps.json", folder)
        shutil.copy("chosen/.selection.json", folder / "selection.json")
        (folder / "report.json").write_text(rcp_check("Org", "--ruleset", "5.1", "--format", "json").out)
        parts = (
            f' "{part}": {{\n' + ",\n".join(f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in rows.items()) + "\n }"
            if isinstance(rows, dict)
            else f' "{part}": {json.dumps(rows)}'
            for part, rows in interface().items()
        )
        (folder / "interface.json").write_text("{\n" + ",\n".join(parts) + "\n}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
