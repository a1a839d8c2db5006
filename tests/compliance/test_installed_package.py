"""The installed mlperf-logging may be older or newer than the RCPs that we ship, and reports say which was used."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest

from rcp_checker.compliance.location import package_folder
from rcp_checker.reference.catalog import shipped_name
from rcp_checker.reference.installed import version_of
from tests.compliance.logs import compliant_lines
from tests.support import ROOT, SAMPLES

SHIPPED_VERSION = shipped_name().split()[-1]
NEW_TABLE = """[benchmarks.newcomer]
runs = 10
position = "samples_count"
unit = "samples"
targets = [{ name = "loss", at_most = 3.3 }]
"""


class Site:
    """A copy of the installed package under another version, and a way to run commands with it."""

    def __init__(self, root, version):
        self.root, self.package = root, root / "site packages" / "mlperf_logging"
        shutil.copytree(package_folder(), self.package, ignore=shutil.ignore_patterns("__pycache__"))
        (self.package.parent / f"mlperf_logging-{version}.dist-info").mkdir()

    def add_round(self):
        """7.0.0 is like 5.1.0, and has a twin of llama31_8b."""
        old, new = (self.package / "rcp_checker" / f"training_{each}" for each in ("5.1.0", "7.0.0"))
        shutil.copytree(old, new)
        (new / "rcps_newcomer.json").write_text(renamed((new / "rcps_llama31_8b.json").read_text()))
        return self

    def run(self, *arguments, command="rcp_check"):
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, self.package.parent)))}
        code = f"from rcp_checker.cli.main import {command}; {command}()"
        line = [sys.executable, "-c", code, *map(str, arguments)]
        done = subprocess.run(line, env=environment | {"COLUMNS": "2000"}, capture_output=True, text=True)
        return done.returncode, " ".join((done.stdout + done.stderr).split())


def renamed(text):
    return text.replace("llama31_8b", "newcomer")


def advised(text):
    return shlex.split(re.search(r"`(--ruleset .*?)`", text)[1])


def write(folder, benchmark="llama31_8b", count=10):
    folder.mkdir(parents=True)
    for number in range(count):
        lines = compliant_lines(benchmark, number=number, evals=15 + number % 3)
        (folder / f"result_{number}.txt").write_text("\n".join(lines) + "\n")
    return folder


def submitted(organisation):
    (organisation / "systems").mkdir(parents=True)
    return write(organisation / "results" / "box" / "llama31_8b")


def test_we_require_the_release_whose_rcps_we_ship():
    required = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [each.partition(",")[0] for each in required if "mlperf" in each] == [f"mlperf-logging>={SHIPPED_VERSION}"]


@pytest.mark.parametrize(
    ("records", "version"),
    [
        (["4.1.70.dist-info"], "4.1.70"),
        (["4.2.0rc1-py3.11.egg-info"], "4.2.0rc1"),
        (["4.1.59.dist-info", "4.1.70.dist-info"], None),
        ([], None),
    ],
)
def test_the_version_is_the_one_recorded_beside_the_package(tmp_path, records, version):
    for each in records:
        (tmp_path / f"mlperf_logging-{each}").mkdir()
    assert version_of(str(tmp_path / "mlperf_logging")) == version


@pytest.mark.parametrize("version", ["4.1.9", "4.1.0rc3"])
def test_the_rules_of_an_older_release_are_not_applied(tmp_path, version):
    site, result = Site(tmp_path, version), write(tmp_path / "result")
    code, text = site.run(result, "--ruleset", "5.1", "--comply")
    assert code == 2 and version in text and f"pip install 'mlperf-logging>={SHIPPED_VERSION}'" in text
    assert site.run(result, "--ruleset", "5.1")[0] == 0
    assert site.run(result, "--ruleset", "5.1", "--rules", package_folder())[0] == 0


def test_reports_name_the_release_that_was_used(tmp_path):
    site = Site(tmp_path, "4.99.1")
    result = submitted(tmp_path / "Org")
    _, text = site.run(result, "--ruleset", "5.1", "--comply")
    assert re.search(r"RCP data:? mlperf-logging 4\.99\.1, .* Rules:? mlperf-logging 4\.99\.1", text)
    assert "4.99.1" not in site.run(result, "--ruleset", "5.1")[1]
    for form in ("text", "json"):
        _, text = site.run("package", tmp_path / "Org", "--ruleset", "5.1", "--format", form, command="rcp_tool")
        assert "mlperf-logging 4.99.1, training_5.1.0" in text and SHIPPED_VERSION not in text


def test_reports_name_a_checkout_by_its_path(tmp_path):
    checkout = shutil.copytree(package_folder(), tmp_path / "logging" / "mlperf_logging")
    submitted(tmp_path / "Org")
    arguments = ("package", tmp_path / "Org", "--ruleset", "5.1", "--rules", checkout.parent)
    _, text = Site(tmp_path, SHIPPED_VERSION).run(*arguments, command="rcp_tool")
    assert text.count(str(checkout)) == 2 and SHIPPED_VERSION not in text


def test_the_advice_on_a_newer_round_works(tmp_path):
    site, named = Site(tmp_path, "4.99.1").add_round(), tmp_path / "training_results_v7.0"
    shutil.copytree(SAMPLES / "llama31_8b", named)
    sample = SAMPLES / "llama31_8b"
    for path, options, expected in ((sample, ["--ruleset", "7.0"], 2), (named, [], 2), (sample, [], 0)):
        code, text = site.run(path, *options)
        assert code == expected
        code, text = site.run(path, *advised(text), "--format", "json")
        (result,) = json.loads(text)["results"]
        assert (code, result["ruleset"], result["status"]) == (0, "7.0.0", "pass")
    assert "--rcps" not in site.run(sample, "--ruleset", "8.0")[1]


def test_the_advice_on_a_benchmark_of_a_newer_round_works(tmp_path):
    site, result = Site(tmp_path, "4.99.1").add_round(), write(tmp_path / "result")
    for log in result.iterdir():
        log.write_text(renamed(log.read_text()))
    code, text = site.run(result)
    assert code == 2 and "--benchmarks table.toml" in text and "[benchmarks.newcomer]" in text
    (tmp_path / "table.toml").write_text(NEW_TABLE)
    code, text = site.run(result, *advised(text), "--benchmarks", tmp_path / "table.toml", "--format", "json")
    assert (code, json.loads(text)["results"][0]["status"]) == (0, "pass")


def test_an_unknown_construct_stops_only_the_results_that_need_it(tmp_path):
    site, organisation = Site(tmp_path, SHIPPED_VERSION), tmp_path / "Org"
    sound = submitted(organisation)
    stopped = write(sound.parent / "llama31_405b", "llama31_405b", 3)
    with open(site.package / "compliance_checker" / "training_5.1.0" / "closed_llama31_405b.yaml", "a") as file:
        file.write("\n- MIDDLE: {}\n")
    for command, first in (("rcp_check", "--comply"), ("rcp_tool", "package")):
        _, text = site.run(first, organisation, "--ruleset", "5.1", "--format", "json", command=command)
        results = {each["path"]: each for each in json.loads(text)["results"]}
        assert [results[str(each)]["status"] for each in (sound, stopped)] == ["pass", "error"]
        assert "unusable-rules" in [each["code"] for each in results[str(stopped)]["findings"]]
    assert site.run(stopped, "--ruleset", "5.1", "--comply")[0] == 2
    code, text = site.run("runs", stopped, "--ruleset", "5.1", "--no-running", "--gate", command="rcp_tool")
    assert code in (1, 2) and "MIDDLE" in text
