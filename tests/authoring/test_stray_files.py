"""Owners' folders as they are, and files that must not be lost."""

import json
import shutil
import tarfile

import pytest

import rcp_checker
from tests.support import ROOT, SAMPLES, rcp_tool, write_lines


@pytest.fixture
def logs(tmp_path):
    return shutil.copytree(SAMPLES / "reference", tmp_path / "logs")


def bundle(logs):
    with tarfile.open(logs / "all.tar.gz", "w:gz") as tar:
        tar.add(logs / "run_00.log", "run_00.log")


STRAYS = {
    "dead launch": lambda logs: write_lines(logs / "crash.log", (logs / "run_00.log").read_text().splitlines()[:4]),
    "raw output": lambda logs: [shutil.copy(log, log.with_suffix(".out")) for log in list(logs.iterdir())],
    "link": lambda logs: (logs / "latest.log").symlink_to("run_03.log"),
    "bundle": bundle,
}


@pytest.mark.parametrize("stray", STRAYS)
def test_a_stray_file_is_named_and_changes_nothing(logs, stray):
    clean = rcp_checker.author(logs)
    STRAYS[stray](logs)
    draft = rcp_checker.author(logs)
    assert draft.text == clean.text and "not-a-log" in [finding.code for finding in draft.findings]


def test_logs_in_folders_of_their_own_keep_their_names_apart(logs):
    for log in list(logs.iterdir()):
        (logs / log.stem).mkdir()
        log.rename(logs / log.stem / "train.log")
    (point,) = json.loads(rcp_checker.author(logs).text).values()
    assert [run["log"] for run in point["Provenance"]["runs"]][:2] == ["run_00/train.log", "run_01/train.log"]


@pytest.mark.parametrize("merging", [True, False])
def test_another_benchmarks_file_is_never_replaced(logs, tmp_path, merging):
    source = ROOT / "rcps" / "training_5.1.0" / "rcps_flux1.json"
    file = shutil.copy(source, tmp_path / "flux.json")
    outcome = rcp_tool("author", logs, "--replace", "--output", file, *["--merge", "--rcps", file] * merging)
    assert outcome.code == 2 and "llama31_8b" in outcome.err and file.read_bytes() == source.read_bytes()


def test_a_pilot_for_another_target_does_not_promise_that_checks_use_it(logs):
    outcome = rcp_tool("author", *sorted(logs.iterdir())[:5], "--pilot", "--target", "3.25")
    assert "need this target too" in outcome.words
