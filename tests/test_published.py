"""The published results, against their known answers."""

import collections
import csv

import pytest

from rcp_checker import check
from tests.conftest import PUBLISHED

FIGURES = ("batch_size", "mean", "rcp_mean", "rcp_stdev", "min_mean", "scaling_factor", "minutes")
AUDITS = ("eval-schedule", "mixed-settings", "shared-runs")
V4, V5 = "training_results_v4.0/", "training_results_v5.1/"


def test_every_result_is_found(published_results, expected):
    assert len(expected) == 480
    assert published_results.keys() == expected.keys()


def test_every_column(published_results, expected):
    wrong = []
    for path, row in expected.items():
        result = published_results[path]
        got = {name: getattr(result, name) for name in (*FIGURES, "benchmark", "status", "match")}
        got |= {"runs": str(len(result.runs)), "bypassed": str(result.bypassed).lower()}
        wanted = {name: pytest.approx(float(row[name]), rel=1e-9) for name in FIGURES if row[name]}
        wanted = {name: row[name] for name in got if row[name]} | wanted
        wrong += [(path, name, got[name], value) for name, value in wanted.items() if got[name] != value]
    assert wrong == []


def test_status_under_the_written_rules(published, expected):
    got = {result.path: result.status for result in check(published, method="rules", jobs=2)}
    wanted = {str(published / path): row["rules_status"] for path, row in expected.items() if row["rules_status"]}
    assert len(wanted) > 400
    assert {path: got[path] for path in wanted} == wanted


def test_one_stable_diffusion_result(published_results):
    result = published_results[V4 + "NVIDIA/results/eos_n8_ngc24.04_nemo/stable_diffusion"]
    assert (result.status, result.mean, round(result.min_mean)) == ("pass", 2_752_000, 2_632_954)
    assert round(result.scaling_factor, 5) == 1.03171


def test_findings_of_two_accepted_rounds(published_results):
    found = collections.defaultdict(set)
    for path, result in published_results.items():
        for finding in result.findings if path.startswith((V4, V5)) else ():
            found[finding.severity, finding.code].add(path)
    nebius = {f"{V5}Nebius/results/nebius_h200_n{nodes}/llama31_405b" for nodes in (64, 128)}
    assert {key: paths for key, paths in found.items() if key[0] != "note" and key[1] not in AUDITS} == {
        ("error", "duplicate-run"): {
            f"{V4}smc-{kind}-power/results/1xSMC-H100-SXM-80GB/dlrm_dcnv2" for kind in ("ac", "dc")
        },
        ("warning", "scaling-mismatch"): {
            V4 + "Google/results/cloud-tpu-v5p-3072-maxtext/gpt3",
            V5 + "Supermicro/results/AS-4126GS-NBR-LCC/llama31_8b",
        },
        ("warning", "mixed-platforms"): {
            V4 + "JuniperNetworks/results/h100_n4_ngc24.1_pytorch_deepspeed/llama2_70b_lora"
        },
        ("warning", "allowance-used"): nebius,
    }


def test_the_audits_find_what_they_must_and_nothing_else(published_results):
    with (PUBLISHED / "audit.csv").open(newline="") as stream:
        listed = {(row["path"], row["code"]): row["expected"] for row in csv.DictReader(stream)}
    found = {
        (path, finding.code, finding.severity)
        for path, result in published_results.items()
        for finding in result.findings
        if path.startswith((V4, V5)) and finding.code in AUDITS
    }
    assert found == {(*key, "note" if kind == "note" else "warning") for key, kind in listed.items()}
