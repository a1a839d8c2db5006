"""The note on a result that is far faster than those of like systems."""

import pytest

from rcp_checker import check
from rcp_checker.analysis.ranking import Contender, like_systems
from rcp_checker.submission.system import System
from tests.judging.verify.packages import write_runs, write_system
from tests.support import rcp_check


def submit(root, name, minutes, system="box", evals=16, logged=None, **fields):
    write_system(root / name, system, **fields)
    folder = root / name / "results" / system / "llama31_8b"
    write_runs(folder, [minutes] * 10, evals=evals, **(logged or {}))


def notes(root, **options):
    results = check(root, ruleset="5.1", **options)
    return {each.organisation: f.message for each in results for f in each.findings if f.code == "like-systems"}


@pytest.fixture
def two(tmp_path):
    submit(tmp_path, "A", 20, evals=20)
    submit(tmp_path, "B", 20, evals=20)
    return tmp_path


@pytest.mark.parametrize(
    ("minutes", "evals", "words"),
    [
        (15, 20, ["25.0% under", "through throughput", "makes 0.0 points", "throughput 25.0"]),
        (15, 16, ["25.0% under", "through convergence", "makes 20.0 points", "throughput 5.0"]),
    ],
)
def test_the_gap_is_split(two, minutes, evals, words):
    submit(two, "C", minutes, evals=evals)
    found = notes(two)
    assert list(found) == ["C"] and all(each in found["C"] for each in words)
    assert notes(two, org="C") == found


def test_what_differs_is_named_and_asked_about(two):
    submit(two, "C", 15, evals=20, framework="newer", logged={"batch_size": 64})
    outcome = rcp_check(
        two, "--ruleset", "5.1", "--org", "C", "--format", "markdown", "--strict", "--finding", "like-systems"
    )
    assert all(each in outcome.out for each in ("so much faster", "batch size is 64", "framework is 'newer'"))


@pytest.mark.parametrize(
    ("name", "minutes", "fields"),
    [
        ("C", 18.1, {}),
        ("C", 15, {"number_of_nodes": "4"}),
        ("C", 15, {"accelerator_model_name": "other"}),
        ("C", 15, {"evals": 10}),
        ("A", 15, {"system": "second"}),
        ("A_power", 15, {}),
    ],
    ids=["near", "other-count", "other-model", "fails", "one-other", "power-of-one"],
)
def test_no_note(two, name, minutes, fields):
    submit(two, name, minutes, **fields)
    assert notes(two) == {}


def test_the_spellings_of_accelerators():
    models = [
        ["NVIDIA H100-SXM5-80GB", "NVIDIA H100-SXM-80GB", "NVIDIA H100 80GB HBM3", "H100 SXM"],
        ["NVIDIA H100-PCIe-80GB", "NVIDIA H100 80 GB PCIE"],
        ["NVIDIA H100 NVL"],
        ["NVIDIA A100-SXM4-80GB (400W)", "NVIDIA A100-SXM-80GB"],
        ["NVIDIA A100-SXM4-40GB"],
        ["NVIDIA A100"],
        ["NVIDIA Blackwell GPU (B200-SXM-180GB)", "NVIDIA B200-SXM-180GB", "B200"],
        ["NVIDIA Blackwell GPU (GB200)", "NVIDIA GB200 NVL72"],
        ["NVIDIA Blackwell Ultra GPU (GB300)"],
        ["AMD Instinct MI325X 256GB HBM3E", "AMD Instinct MI325X 256GB HBM3E DLC", "AMD Instinct MI325X"],
        ["AMD Instinct MI350X"],
        ["AMD Instinct MI355X"],
        ["Habana Gaudi2", "Intel Gaudi2", "Intel(R) Gaudi(R) 2 AI Accelerator"],
        ["Habana Gaudi"],
        ["TPU-v5p", "Google TPU v5p"],
        ["TPU-v4"],
    ]
    size = {"number_of_nodes": 1, "accelerators_per_node": 8}
    entries = [
        Contender(name, "bert", "closed", System("", {**size, "accelerator_model_name": name}), 1)
        for names in [*models, ["N/A", "NVIDIA GPU"]]
        for name in names
    ]
    assert sorted([each.path for each in group] for group in like_systems(entries)) == sorted(models)
