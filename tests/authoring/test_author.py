"""`rcp-tool author` and `rcp-tool diff`."""

import hashlib
import json
import shutil

import pytest
from mlperf_logging.rcp_checker import rcp_checker as official

from rcp_checker.reference.rulesets import SHIPPED
from tests.support import (
    FAILING,
    PASSING,
    STEP,
    check_one,
    edit,
    event,
    rcp_tool,
    record,
    run_lines,
    snapshot,
    write_lines,
    write_rcps,
    write_result,
)

RATE = [event("opt_base_learning_rate", 0.001)]
SHIPPED_LLAMA = SHIPPED / "training_5.1.0" / "rcps_llama31_8b.json"


def write_reference(folder, values=PASSING * 2, first=0, **settings):
    for number, value in enumerate(values, first):
        write_lines(
            folder / f"{number:02}.log", run_lines(value, number, **{"batch_size": 48, "extra": RATE} | settings)
        )
    return folder


def author(*arguments):
    return rcp_tool("author", *arguments, "--ruleset", "5.1")


def test_a_record_with_its_provenance(tmp_path):
    credits = ["--creator", "C", "--platform", "P", "--precision", "BF16", "--commit", "abc123"]
    (point,) = author(write_reference(tmp_path), *credits).json.values()
    provenance = point.pop("Provenance")
    wanted = record(48, PASSING * 2, Creator="C", Platform="P", Hyperparams={"opt_base_learning_rate": 0.001})
    assert point == wanted["llama31_8b_ref_48"]
    assert provenance["commit"] == "abc123"
    assert provenance["runs"][0]["sha256"] == hashlib.sha256((tmp_path / "00.log").read_bytes()).hexdigest()
    assert "100" in str(provenance["runs"][0]["seeds"])
    assert len(list(tmp_path.iterdir())) == 20


def test_logs_are_grouped_by_batch_size(tmp_path):
    write_reference(write_reference(tmp_path), first=20, batch_size=24)
    assert [point["BS"] for point in author(tmp_path).json.values()] == [24, 48]


def test_merging_keeps_existing_records_and_their_order(tmp_path):
    merged, shipped = author(write_reference(tmp_path), "--merge").json, json.loads(SHIPPED_LLAMA.read_bytes())
    del merged["llama31_8b_ref_48"]
    assert json.dumps(merged) == json.dumps(shipped)


@pytest.mark.parametrize(
    ("benchmark", "qualities"), [("llama31_8b", (4, 3)), ("llama2_70b_lora", (1, 0.9)), ("flux1", (1, 0.5))]
)
def test_the_official_tool_loads_the_file(tmp_path, benchmark, qualities):
    logs, output = write_reference(tmp_path / "logs", benchmark=benchmark, qualities=qualities), tmp_path / "new.json"
    assert author(logs, "--merge", "--output", output).code == 0
    with output.open() as stream:
        theirs = official.RCP_Checker("training", "5.1.0", benchmark, False, stream)
    assert theirs.rcp_data[f"{benchmark.replace('flux1', 'flux')}_ref_48"]["RCP Mean"] == 178_176


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda log: edit(log, lambda lines: lines[:-2]), "not-converged"),
        (lambda log: edit(log, lambda lines: [line.replace(": 3.2,", ": 3.4,") for line in lines]), "target-not-met"),
        (lambda log: edit(log, lambda lines: [line.replace("0.001", "0.002") for line in lines]), "mixed-hyper"),
        (lambda log: shutil.copy(log.with_name("00.log"), log), "duplicate-run"),
        (lambda log: log.with_name("00.log").unlink(), "too-few-runs"),
    ],
)
def test_refusals_name_the_files(tmp_path, spoil, code):
    spoil(write_reference(tmp_path / "logs") / "01.log")
    outcome = author(tmp_path / "logs", "--output", tmp_path / "new.json")
    assert outcome.code == 2 and code in outcome.err and "01.log" in outcome.err
    assert not (tmp_path / "new.json").exists()


def test_nothing_is_replaced_unasked(tmp_path):
    logs = write_reference(tmp_path / "logs", batch_size=32)
    assert "--replace" in author(logs, "--merge").err
    assert author(logs, "--merge", "--replace").json["llama31_8b_ref_32"]["Epochs to converge"] == PASSING * 2
    output = write_rcps(tmp_path / "mine.json", record(16, PASSING * 2))
    before = output.read_bytes()
    assert author(logs, "--output", output).code == 2
    assert output.read_bytes() == before
    assert author(logs, "--merge", "--rcps", output, "--output", output).code == 0
    assert len(json.loads(output.read_bytes())) == 2


def test_steps_to_samples_gives_the_figures_of_the_next_round():
    def runs(points):
        return {point["BS"]: point["Epochs to converge"] for point in points.values()}

    in_steps, in_samples = (SHIPPED / f"training_{v}" / "rcps_stable_diffusion.json" for v in ("3.1.0", "4.0.0"))
    ours, theirs = (
        runs(rcp_tool("author", "--steps-to-samples", in_steps).json),
        runs(json.loads(in_samples.read_bytes())),
    )
    assert len(ours) >= 3
    for size, values in ours.items():
        assert values[: len(theirs[size])] == theirs[size][: len(values)]
    for other in (in_samples, SHIPPED / "training_4.0.0" / "rcps_resnet.json"):
        for flags in ([], ["--ruleset", "3.1"]):
            assert rcp_tool("author", "--steps-to-samples", other, *flags).code == 2


def test_a_benchmark_of_ones_own(tmp_path):
    table = tmp_path / "mine.toml"
    table.write_text(
        'format_version = 1\n[benchmarks.toy]\nruns = 5\nposition = "tokens"\nunit = "tokens"\n'
        'targets = [{ name = "score", at_least = 0.9 }]\n'
    )
    toy, rcps = {"benchmark": "toy", "position": "tokens", "qualities": (0.5, 0.95)}, tmp_path / "toy.json"
    logs = write_reference(tmp_path / "logs", PASSING, **toy)
    assert rcp_tool("author", logs, "--benchmarks", table, "--output", rcps).code == 0
    shown = rcp_tool("show", "toy", "--benchmarks", table, "--rcps", rcps, "--format", "json").json
    assert [(point["batch_size"], point["mean"]) for point in shown["points"]] == [(48, 178_176)]
    for values, status in ((PASSING[:5], "pass"), (FAILING[:5], "fail")):
        folder = write_result(tmp_path / status, values, batch_size=48, **toy)
        assert check_one(folder, None, benchmarks=table, rcps=rcps).status == status


def test_diff(tmp_path):
    points = {size: record(size, [value, value + STEP] * 10) for size, value in {16: 12 * STEP, 32: 14 * STEP}.items()}
    old = write_rcps(
        tmp_path / "old.json", *points.values(), record(64, [20 * STEP] * 20), record(96, [30 * STEP] * 20)
    )
    new = write_rcps(
        tmp_path / "new.json", *points.values(), record(48, [13 * STEP] * 20), record(96, [31 * STEP] * 20)
    )
    write_result(tmp_path / "results" / "moves", FAILING)
    write_result(tmp_path / "results" / "stays", batch_size=16)
    report = rcp_tool("diff", new, old, "--results", tmp_path / "results", "--format", "json").json
    sizes = [[each["batch_size"] for each in report[key]] for key in ("added", "removed", "changed", "newly_pruned")]
    assert sizes == [[48], [64], [96], [32]]
    assert [(each["old_status"], each["new_status"]) for each in report["affected"]] == [("fail", "pass")]
    assert "| 32 |" in rcp_tool("diff", new, old, "--format", "markdown").out


def test_a_point_from_published_logs_and_its_impact(published, tmp_path):
    round_, new = published / "training_results_v5.1", tmp_path / "new.json"
    logs = [round_ / "NVIDIA/results" / f"{name}_ngpu72_ngc25.09_nemo/llama31_8b" for name in ("theia", "tyche")]
    assert author(*logs, "--merge", "--output", new).code == 0
    points = rcp_tool("show", "llama31_8b", "--ruleset", "5.1", "--rcps", new, "--format", "json").json["points"]
    (point,) = (point for point in points if point["batch_size"] == 36)
    assert (point["mean"], point["min_mean"]) == pytest.approx((181_260, 177_158.3), abs=0.05)
    report = rcp_tool("diff", new, "--ruleset", "5.1", "--results", round_, "--format", "json").json
    assert [point["batch_size"] for point in report["newly_pruned"]] == [32]
    assert (len(report["affected"]), report["results_checked"]) == (6, 39)


def test_every_run_in_a_folder_counts_whatever_its_name(tmp_path):
    write_result(tmp_path, PASSING * 2)
    shutil.copy(tmp_path / "result_3.txt", tmp_path / "raw_output.log")
    outcome = author(tmp_path)
    assert outcome.code == 0 and "raw_output.log" in outcome.err
    write_lines(tmp_path / "rerun.log", run_lines(STEP, 20, status="aborted", qualities=(4, 3.5)))
    outcome = author(tmp_path)
    assert outcome.code == 2 and "rerun.log" in outcome.err


def test_logs_of_two_benchmarks(tmp_path):
    write_reference(write_reference(tmp_path), first=20, benchmark="flux1")
    outcome = author(tmp_path)
    assert outcome.code == 2 and "one benchmark" in outcome.err


def test_a_round_that_is_not_shipped(tmp_path):
    new = tmp_path / "new.json"
    assert rcp_tool("author", write_reference(tmp_path / "logs"), "--ruleset", "7.0", "--output", new).code == 0
    assert rcp_tool("lint", new, "--ruleset", "7.0").code == 0
    assert rcp_tool("show", "llama31_8b", "--rcps", new, "--ruleset", "51").code == 2


def test_a_report_never_replaces_an_rcp_file_or_a_log(tmp_path):
    new = write_rcps(write_reference(tmp_path) / "new.json", record(16, PASSING * 2))
    before = snapshot(tmp_path)
    assert [rcp_tool("lint", new, "--output", name).code for name in (new, tmp_path / "00.log")] == [2, 2]
    assert snapshot(tmp_path) == before
    assert [rcp_tool("lint", new, "--output", tmp_path / name).code for name in ("a.json", "a.json", "a.csv")] == [
        0,
        0,
        2,
    ]
