"""What each release's manual showed still holds. tests/releases/COMMIT has that interface, and files that it wrote."""

import inspect
import json
import shlex
import shutil

import pytest
import typer.main

import rcp_checker
from rcp_checker.base.findings import codes
from rcp_checker.cli import check, tool
from tests.support import PASSING, ROOT, key_paths, lay_out_samples, rcp_check, rcp_tool, write_result

RELEASES = sorted((ROOT / "tests" / "releases").iterdir())
CORRECTED = {"rcp-tool package Org --ruleset 5.1": 1}
"""Org has no system description. The verify script stops at that, so the answer is known."""
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def promised(release, part):
    return json.loads((release / "interface.json").read_text())[part]


def test_flags(release):
    commands = {"rcp-check": typer.main.get_command(check.app), **typer.main.get_command(tool.app).commands}
    for name, flags in promised(release, "flags").items():
        assert set(flags.split()) <= {flag for option in commands[name].params for flag in option.opts}


def test_public_names_and_their_arguments(release):
    for name, (positions, keywords) in promised(release, "names").items():
        module, _, attribute = name.rpartition(".")
        module = getattr(rcp_checker, module) if module else rcp_checker
        assert attribute in module.__all__
        if positions or keywords:
            signature = inspect.signature(getattr(module, attribute))
            signature.bind_partial(*positions.split(), **dict.fromkeys(keywords.split()))
            if module is rcp_checker.compat:  # These stand in for functions that are called either way.
                assert list(signature.parameters)[: len(positions.split())] == positions.split()


def test_exit_codes_and_json_keys(release, tmp_path, monkeypatch):
    shutil.copytree(release, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(lay_out_samples(tmp_path))
    for command, (code, keys) in promised(release, "commands").items():
        program, *arguments = shlex.split(command)
        outcome = (rcp_check if program == "rcp-check" else rcp_tool)(*arguments, "--format", "json")
        assert (command, outcome.code, set(keys.split()) - key_paths(outcome.json)) == (
            command,
            CORRECTED.get(command, code),
            set(),
        )


def test_finding_codes(release):
    assert set(promised(release, "codes").split()) <= set(codes())


def test_stored_files_open_whole(release, tmp_path):
    stored = json.loads((release / "rcps.json").read_text())
    files = {"rcps": release / "rcps.json", "benchmarks": release / "benchmarks.toml", "ruleset": "5.1"}
    shown = rcp_checker.show("llama31_8b", **files)
    assert {point.name: list(point.runs) for point in shown.points} == {
        name: keys["Epochs to converge"] for name, keys in stored.items()
    }
    assert (shown.required_runs, shown.target) == (10, "log perplexity at most 3.3")
    merged = rcp_checker.author(write_result(tmp_path, PASSING * 2, batch_size=24), merge=True, **files).to_dict()
    assert {name: merged[name] for name in stored} == stored


def test_its_report_and_decisions_still_hold_for_the_same_runs(release, tmp_path):
    """Today's samples log more settings than those that the releases before `--decisions` were given."""
    decisions = next(release.glob("decisions.toml"), None)
    package = lay_out_samples(tmp_path) / "Org"
    results = rcp_checker.check(package, ruleset="5.1", since=release / "report.json", decisions=decisions)
    assert [each for each in results.changes if decisions or each.kind != "settings"] == []
    assert [each.state for each in results.decisions] == ["applied"] * bool(decisions)
