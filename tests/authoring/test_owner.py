"""A reference owner's whole path, as docs/guides/authoring.md gives it, on real logs and on generated ones."""

import json
import subprocess
import sys

import pytest

import rcp_checker
from rcp_checker.base.words import natural_key
from rcp_checker.reference.rulesets import SHIPPED
from tests.authoring.test_merging import OFFICIAL, lost_lines
from tests.support import SAMPLES, STEP, codes, finding, rcp_tool, write_result


def officially_passes(result, rcps):
    command = [sys.executable, "-m", "mlperf_logging.rcp_checker", result, "--rcp_version", "6.1.0"]
    done = subprocess.run([*command, "--custom_rcps", rcps], cwd=result.parent, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done.returncode == 0


def from_pilot_to_pull_request(logs, benchmark, size, tmp_path):
    """Returns the new point's mean, and the diff."""
    new, ruleset = tmp_path / "new.json", ("--ruleset", "6.1")
    first = sorted(map(str, logs.iterdir()), key=natural_key)[:5]
    pilot = rcp_tool("author", *first, *ruleset, "--pilot", "--format", "json")
    merging = ("--merge", "--replace", "--rcps", OFFICIAL, "--when", "Today", "--output", new)
    written = rcp_tool("author", logs, *ruleset, *merging)
    linted = rcp_tool("lint", new, *ruleset, "--logs", logs)
    changes = rcp_tool("diff", new, *ruleset, "--format", "json")
    assert [each.code for each in (pilot, written, linted, changes)] == [0] * 4
    assert f"20 of 20 runs at batch size {size} went past the target" in written.words and "logs-agree" in linted.out

    shown = rcp_checker.show(benchmark, ruleset="6.1", rcps=new, batch_size=size)
    (point,), (projected,) = (each for each in shown.points if each.batch_size == size), pilot.json["points"]
    assert projected["min_mean_interval"][0] < point.min_mean < projected["min_mean_interval"][1]
    assert (projected["pruned_probability"] > 0.5) == point.pruned

    lowest = int(shown.at[0].first_passing_eval)
    for value, passes in ((lowest, True), (lowest - STEP, False)):
        result = write_result(tmp_path / str(value), [value] * 10, benchmark=benchmark, batch_size=size)
        assert officially_passes(result, new) == passes
    old = (OFFICIAL / "training_6.1.0" / f"rcps_{benchmark}.json").read_text()
    assert [line for line in lost_lines(old, new.read_text()) if "When" not in line] == []
    return point.mean, changes.json


def test_with_generated_logs(tmp_path):
    mean, changes = from_pilot_to_pull_request(SAMPLES / "reference", "llama31_8b", 48, tmp_path)
    assert (round(mean), [each["batch_size"] for each in changes["added"]]) == (181_589, [48])


def test_the_generated_logs_have_the_owners_habits():
    texts = [log.read_text() for log in (SAMPLES / "reference").iterdir()]
    for word in ("time_ms", "run_stop"):
        assert {word in text for text in texts} == {True, False}
    assert not any("llama31_8b" in text for text in texts)
    assert finding(rcp_checker.author(SAMPLES / "reference"), "counted-without-stop").message.startswith("5 of 20")


def test_with_real_logs(reference_logs, tmp_path):
    mean, changes = from_pilot_to_pull_request(reference_logs / "gpt_oss_20b" / "32", "gpt_oss_20b", 32, tmp_path)
    (point,) = changes["changed"]
    assert (mean, point["fields"], changes["limits"]) == (pytest.approx(234_837, abs=1), ["When", "Provenance"], [])


def test_each_real_folder_gives_exactly_the_shipped_runs(reference_logs):
    folders = sorted(reference_logs.glob("*/*"))
    assert len(folders) >= 6 and reference_logs / "dlrmv4" / "16384" in folders
    for folder in folders:
        shipped = json.loads((SHIPPED / "training_6.1.0" / f"rcps_{folder.parent.name}.json").read_bytes())
        outcome = rcp_tool("author", folder, "--ruleset", "6.1")
        ((name, point),) = outcome.json.items()
        assert (outcome.code, point["Epochs to converge"]) == (0, shipped[name]["Epochs to converge"])
    linted = rcp_checker.lint(logs=reference_logs, ruleset="6.1")
    assert (linted.exit_code(), codes(linted).count("logs-agree")) == (0, len(folders))
