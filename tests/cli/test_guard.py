"""No report or plot takes the place of a file that the same call reads or writes."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from rcp_checker.cli import signatures
from rcp_checker.mllog import parallel
from rcp_checker.reference.rulesets import SHIPPED
from tests.support import (
    SAMPLES,
    STEP,
    rcp_check,
    rcp_tool,
    record,
    snapshot,
    write_jobs,
    write_lines,
    write_rcps,
    write_submission,
)

RESULT = "Org/results/box/llama31_8b"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = write_submission(tmp_path / "Org")
    write_lines(result / "package_checker_params", ["quiet"])
    write_lines(tmp_path / "Org/systems/unused.json", ["{}"])
    write_lines(write_submission(tmp_path / "Filed") / "scaling.json", ['{"scaling_factor": 1.2}'])
    rcps = write_rcps(tmp_path / "sound.json", record(32, [12 * STEP, 13 * STEP] * 10)).read_text()
    (tmp_path / "wide.json").write_text(rcps, encoding="utf-16")
    write_lines(tmp_path / "own/rcps_llama31_8b.json", [rcps.replace('":', '" :')])
    for table in ("b.toml", "own/benchmarks.toml"):
        shutil.copy(SHIPPED / "benchmarks.toml", table)
    scratch = write_jobs(tmp_path / "scratch", {}, {}, {})
    (scratch / "wide.txt").write_text((scratch / "job-0.out").read_text(), encoding="utf-16")
    write_lines(scratch / "queued.out", ["Waiting for nodes."])
    os.symlink(tmp_path / "b.toml", "soft")
    os.link("b.toml", "hard")
    os.symlink("own/benchmarks.toml", "own-table")  # The ending .toml would be refused by itself.
    os.symlink("p.svg", "dangling")
    os.mkdir("D")
    write_lines(tmp_path / "kept.txt", ["?"]).chmod(0o444)


def run(line):
    program, *words = line.replace("REFERENCE", str(SAMPLES / "reference")).split()
    return {"check": rcp_check, "tool": rcp_tool}[program](*words, "--ruleset", "5.1")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tool lint wide.json --output wide.json", "reads"),
        ("tool lint own --output own/rcps_llama31_8b.json", "reads"),
        ("tool lint sound.json --logs scratch --output scratch/wide.txt", "reads"),
        ("tool diff sound.json wide.json --output wide.json", "reads"),
        *((f"tool plan llama31_8b --benchmarks b.toml --output {n}", "reads") for n in ("D/../b.toml", "soft", "hard")),
        ("tool show --rcps own --output own-table", "reads"),
        ("tool runs scratch --output scratch/wide.txt", "reads"),
        ("tool runs scratch --watch --output scratch/queued.out", "reads"),
        ("tool author REFERENCE --benchmarks b.toml --replace --output soft", "reads"),
        ("tool package Org --output Org/systems/unused.json", "reads"),
        ("check Org --write-scaling --output Org/systems/box.json", "reads"),
        (f"check Org --log_output {RESULT}/package_checker_params", "reads"),
        ("check Filed --output Filed/results/box/llama31_8b/scaling.json", "reads"),
        ("check Org --write-scaling --peers scratch --output scratch/wide.txt", "reads"),
        (f"check Filed Org --write-scaling --force --output {RESULT}/scaling.json", "writes"),
        ("tool select Org --copy-to D --output D/result_0.txt", "writes"),
        ("tool select Org --copy-to new/deep --output new", "writes"),
        ("check Org --output p.svg --plot ./p.svg", "same file"),
        ("check Org --output dangling --plot p.svg", "same file"),
        ("check Org --output a.txt --log_output a.txt", "same file"),
        ("check Org --output kept.txt", "read-only"),
        ("tool show --output scratch/job-0.out", "a log or an RCP file"),
        ("tool show --output sound.json", "a log or an RCP file"),
    ],
)
def test_a_refusal_comes_before_anything_is_written(tmp_path, line, cause):
    before, outcome = snapshot(tmp_path), run(line)
    assert (outcome.code, outcome.out, snapshot(tmp_path)) == (2, "", before)
    assert re.search(f"is refused: .*{cause}", outcome.err)


def test_the_shipped_data_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("rcp_checker.submission.writer._OWN_FOLDERS", [tmp_path / "own"])
    assert "part of rcp-check" in run("tool show --output own/benchmarks.toml").err


def test_logs_that_workers_read_are_kept(monkeypatch):
    monkeypatch.setattr(signatures, "JOBS", 2)
    monkeypatch.setattr(parallel, "BYTES_PER_WORKER", 1)
    write_lines(log := Path(RESULT, "result_3.txt"), ["The job died."])
    os.symlink(log, "report.txt")
    assert "this command reads" in run("check Org --output report.txt").err
    assert log.read_text() == "The job died.\n"


@pytest.mark.parametrize("name", ["now.html", "now.json", "now.md", "now.txt"])
def test_a_report_in_a_scratch_folder_is_replaced(tmp_path, name):
    for flags in ("", "", "--watch"):
        assert run(f"tool runs scratch --output scratch/{name} {flags}").code == 0
    assert "job-2.out" in (tmp_path / "scratch" / name).read_text()


def test_reports_plots_and_devices_are_written_over(tmp_path):
    write_lines(tmp_path / "llama31_8b", ["An earlier report."])
    assert run("tool show llama31_8b --output llama31_8b").code == 0
    assert run("check Org --output /dev/null --log_output /dev/null").code == 0
    assert "earlier" not in (tmp_path / "llama31_8b").read_text()


def test_author_updates_its_own_input_unless_that_is_read_only(tmp_path):
    path = write_rcps(tmp_path / "mine.json", record(4096, [12 * STEP, 13 * STEP] * 10))
    path.chmod(0o444)
    line = "tool author REFERENCE --merge --rcps mine.json --output mine.json"
    assert "read-only" in run(line).err and len(json.loads(path.read_text())) == 1
    path.chmod(0o644)
    assert run(line).code == 0 and len(json.loads(path.read_text())) == 2


@pytest.mark.parametrize("values", [[14 * STEP, 15 * STEP] * 5, [16 * STEP] * 10])
def test_a_read_only_scaling_file_is_neither_changed_nor_removed(tmp_path, values):
    path = write_lines(write_submission(tmp_path / "Locked", values) / "scaling.json", ['{"scaling_factor": 1.2}'])
    path.chmod(0o444)
    assert "read-only" in run("check Locked --write-scaling --force").words and "1.2" in path.read_text()
