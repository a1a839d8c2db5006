"""The published results, against what the official compliance checker, seed checker and summarizer say of them."""

import collections
import csv
import os
import shutil
import tarfile

import pytest

from rcp_checker import check
from rcp_checker.base.findings import codes
from tests.conftest import PUBLISHED

POWER_LOGS = PUBLISHED.parent / "power_logs.tar.xz"


@pytest.fixture(scope="module")
def results(published, tmp_path_factory):
    """The power logs are unpacked over a copy, which is made of links to save time and space."""
    if not (POWER_LOGS.exists() and (PUBLISHED / "official.csv").exists()):
        pytest.skip("official.csv is absent from the folder RCP_PUBLISHED, or power_logs.tar.xz from beside it")
    copy = shutil.copytree(published, tmp_path_factory.mktemp("powered") / "rounds", copy_function=os.link)
    with tarfile.open(POWER_LOGS) as tar:
        tar.extractall(copy, filter="data")
    yield {os.path.relpath(result.path, copy): result for result in check(copy, comply=True, jobs=2)}
    shutil.rmtree(copy)


def official_values(row):
    """An empty cell is not compared, except that it means no refused log, and no score outside weak scaling."""
    values = {"not_compliant": tuple(row["not_compliant"].split())}
    if row["seeds_accepted"]:
        values["seeds_accepted"] = row["seeds_accepted"] == "true"
    if "/weak/" not in row["path"]:
        values["official_score_minutes"] = None
    figures = (key for key in ("official_score_minutes", "energy_joules") if row[key])
    return values | {key: pytest.approx(float(row[key]), rel=1e-9) for key in figures}


def test_every_official_answer(results):
    with (PUBLISHED / "official.csv").open(newline="") as stream:
        rows = {row["path"]: official_values(row) for row in csv.DictReader(stream)}
    assert len(rows) == 459
    assert {path: {key: getattr(results[path], key) for key in values} for path, values in rows.items()} == rows


def test_where_the_summarizer_crashes_on_power_logs_the_cause_is_named(results):
    crashing = [each for each in results.values() if each.experiment.package.power and each.energy_joules is None]
    assert len(crashing) == 7
    for result in crashing:
        assert result.official_score_minutes
        assert any("the measurement has no length" in finding.message for finding in result.findings)


def test_what_the_written_rules_find(results):
    found = collections.defaultdict(dict)
    for path, result in results.items():
        for finding in (each for each in result.findings if codes()[each.code].group == "written"):
            found[finding.severity, finding.code][path] = finding
    blank = found.pop(("note", "system-placeholder"))
    assert (len(blank), len(set(blank.values()))) == (423, 238)
    power, v5 = "training_results_v4.0/smc-ac-power/results/", "training_results_v5.1/"
    assert {key: set(paths) for key, paths in found.items()} == {
        ("warning", "system-size"): {
            "hpc_results_v1.0/NCSA/results/halv100_n16_pt1.7.1/strong/oc20",
            v5 + "HPE/results/HPE-Cray-XD670-H200-SXM5-141GB_n8_25.09/llama31_8b",
        },
        ("note", "power-rule"): {
            power + "1xSMC-H100-SXM-80GB/resnet",
            power + "1xSMC-H100-SXM-80GB/ssd",
            power + "8xSMC-H100-SXM-80GB/llama2_70b_lora",
        },
        ("note", "written-rule"): {
            v5 + "NVIDIA/results/hsg_ngpu2560_ngc25.09_nemo/llama31_405b",
            *(f"{v5}University-of-Florida/results/hpg.dgxb200x8.n{nodes}/llama31_405b" for nodes in (32, 56)),
        },
    }
