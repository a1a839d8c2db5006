"""`rcp-tool package` and `compat`, with the real package checker and summarizer, on copies of published submissions."""

import json
import shutil
import subprocess
import sys

import pytest
from mlperf_logging.result_summarizer import result_summarizer

from rcp_checker import compat
from tests.support import FAILING, rcp_tool, record, snapshot, write_rcps, write_submission


@pytest.fixture
def copy_of(published, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, to="ours": shutil.copytree(published / "training_results_v5.1" / name, tmp_path / to / name)


def test_a_sound_package_passes_and_is_left_as_it_was(copy_of, tmp_path):
    organisation = copy_of("Wiwynn")
    before = snapshot(tmp_path)
    outcome = rcp_tool("package", organisation, "--ruleset", "5.1", "--format", "json")
    assert outcome.code == 0
    assert {result["status"] for result in outcome.json["results"]} == {"pass"}
    assert snapshot(tmp_path) == before


def test_a_failing_rcp_step_exits_with_1(copy_of, tmp_path):
    organisation = copy_of("Wiwynn")
    slow = write_rcps(tmp_path / "slow.json", record(4096, [90_000, 90_384] * 10, "llama2_70b_lora"))
    outcome = rcp_tool("package", organisation, "--ruleset", "5.1", "--rcps", slow, "--format", "json")
    assert outcome.code == 1
    assert not all(step["passed"] for step in outcome.json["steps"])
    assert rcp_tool("package", organisation, "--ruleset", "5.1", "--rcps", slow, "--bypass").code == 0


def test_another_failing_check_exits_with_1(copy_of):
    organisation = copy_of("Wiwynn")
    path = next(organisation.glob("systems/*.json"))
    path.write_text(json.dumps({"division": "closed"}))
    outcome = rcp_tool("package", organisation, "--ruleset", "5.1")
    assert outcome.code == 1
    assert "submitter" in outcome.words


def test_scaling_is_written_when_asked(copy_of):
    organisation = copy_of("Wiwynn")
    for path in organisation.rglob("scaling.json"):
        path.unlink()
    results = rcp_tool("package", organisation, "--ruleset", "5.1", "--write-scaling", "--format", "json").json[
        "results"
    ]
    written = {str(path.parent): json.loads(path.read_text()) for path in organisation.rglob("scaling.json")}
    assert written == {r["path"]: {"scaling_factor": r["scaling_factor"]} for r in results if r["scaling_factor"] > 1}
    assert written


def test_no_package_exits_with_2(tmp_path):
    outcome = rcp_tool("package", tmp_path, "--ruleset", "5.1")
    assert outcome.code == 2
    assert "results" in outcome.err


def test_the_missing_rule_files_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr("rcp_checker.reference.installed.PACKAGE", "not_installed")
    write_submission(tmp_path)
    outcome = rcp_tool("package", tmp_path, "--ruleset", "5.1")
    assert outcome.code == 2
    assert "pip install 'mlperf-logging>=" in outcome.err


@pytest.mark.parametrize("name", ["Wiwynn", "MiTAC"])
def test_the_summarizer_gives_the_same_scores_on_either_engine(copy_of, monkeypatch, name):
    def summary(folder):
        for path in folder.rglob("scaling.json"):
            path.unlink()
        strong, *_ = result_summarizer.summarize_results(str(folder), "training", "5.1.0")
        return strong.select_dtypes("float").dropna(axis=1, how="all")

    theirs = summary(copy_of(name, "theirs"))
    monkeypatch.setattr(result_summarizer, "rcp_checker", compat)
    ours = summary(copy_of(name))
    assert theirs.size
    assert ours.to_numpy() == pytest.approx(theirs.to_numpy(), rel=1e-12, nan_ok=True)


def official_passes(organisation, tmp_path):
    """The official package checker rewrites scaling.json, so it gets a copy."""
    copy = shutil.copytree(organisation, tmp_path / "official" / "Org")
    command = [sys.executable, "-m", "mlperf_logging.package_checker", copy, "training", "5.1.0"]
    return "FOUND NO ERRORS" in subprocess.run(command, cwd=copy.parent, capture_output=True, text=True).stderr


def in_logs(old, new, count):
    def change(folder):
        for path in sorted(folder.glob("result_*.txt"))[:count]:
            path.write_bytes(path.read_bytes().replace(old, new))

    return change


def bypassed(text, levels_up=0):
    def change(folder):
        in_logs(b'"key": "global_batch_size", "value": ', b'"key": "global_batch_size", "value": 9', 10)(folder)
        ([folder, *folder.parents][levels_up] / "package_checker_params").write_text(text)

    return change


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        (bypassed("rcp-bypass", 1), True),
        (bypassed("rcp-bypass\n"), False),
        (bypassed("rcp-bypass", 3), False),
        (in_logs(b'"success"', b'"SUCCESS"', 2), False),
        (in_logs(b'"key": "seed"', b'"key": "a_seed"', 1), False),
    ],
)
def test_side_by_side_with_the_official_package_checker(copy_of, tmp_path, change, passes):
    organisation = copy_of("MiTAC")
    kept, *others = sorted(organisation.glob("results/*/*"), key=lambda folder: folder.name != "llama31_8b")
    for folder in others:
        shutil.rmtree(folder)
    change(kept)
    ours = rcp_tool("package", organisation, "--ruleset", "5.1")
    assert (official_passes(organisation, tmp_path), ours.code == 0) == (passes, passes)


def test_a_bypass_that_the_official_checker_does_not_take_fails_the_rcp_step(tmp_path):
    params = write_submission(tmp_path, FAILING) / "package_checker_params"
    for text, refused in (("rcp-bypass\n", True), ("rcp-bypass", False)):
        params.write_text(text)
        errors = rcp_tool("package", tmp_path, "--ruleset", "5.1", "--format", "json").json["steps"][1]["errors"]
        assert any("official RCP step refuses" in error for error in errors) == refused
