"""Reference logs that call their benchmark by another name, and logs that are passed over."""

import json

import pytest

import rcp_checker
from rcp_checker import UsageError
from tests.authoring.test_author import write_reference
from tests.support import (
    PASSING,
    check_one,
    codes,
    edit,
    finding,
    rcp_tool,
    record,
    write_lines,
    write_rcps,
    write_result,
)

HSTU = {"benchmark": "hstu", "qualities": (0.7, 0.76)}
ALL_LOGS = [f"{number:02}.log" for number in range(20)]


@pytest.fixture
def rcps(tmp_path):
    return write_rcps(tmp_path / "new.json", record(48, PASSING * 2))


def runs_by_benchmark(draft):
    return {point["Benchmark"]: point["Epochs to converge"] for point in json.loads(draft.text).values()}


def test_a_working_name_of_the_shipped_table_serves_author_and_lint(tmp_path):
    logs = write_reference(tmp_path / "logs", **HSTU)
    draft = rcp_checker.author(logs, output=tmp_path / "new.json")
    assert runs_by_benchmark(draft) == {"dlrmv4": PASSING * 2}
    assert {"working-name", "logs-agree"} <= set(codes(rcp_checker.lint(tmp_path / "new.json", logs=logs)))
    assert 'a submission must log "dlrmv4"' in finding(draft, "working-name").message


def test_a_submission_may_not_use_the_working_name_and_is_told_the_real_one(tmp_path):
    result = check_one(write_result(tmp_path, **HSTU), "6.1")
    assert result.status == "error" and "working name for dlrmv4" in result.reason


def test_a_table_of_ones_own_can_hold_a_working_name(tmp_path):
    keys = ["runs = 10", 'position = "samples_count"', 'unit = "samples"', 'working_names = ["draft-llm"]']
    table = write_lines(tmp_path / "t.toml", ["[benchmarks.mine]", *keys, 'targets = [{name = "loss", at_most = 3.3}]'])
    draft = rcp_checker.author(write_reference(tmp_path / "logs", benchmark="Draft_LLM"), benchmarks=table)
    assert runs_by_benchmark(draft) == {"mine": PASSING * 2} and "rules-not-checked" in codes(draft)


@pytest.mark.parametrize("logged", ["tiny_llama", None])
def test_the_option_names_the_benchmark_of_logs_that_the_table_does_not_know(tmp_path, rcps, logged):
    logs = write_reference(tmp_path / "logs", benchmark=logged)
    for log in () if logged else logs.iterdir():
        edit(log, lambda lines: [line for line in lines if "submission_benchmark" not in line])
    refused = rcp_tool("author", logs)
    assert refused.code == 2 and "--benchmark" in refused.err
    assert runs_by_benchmark(rcp_checker.author(logs, benchmark="llama31_8b")) == {"llama31_8b": PASSING * 2}
    assert "logs-agree" in rcp_tool("lint", rcps, "--logs", logs, "--benchmark", "llama31_8b").out


def test_lint_names_every_log_of_an_unknown_benchmark_in_a_warning(tmp_path, rcps):
    linted = rcp_checker.lint(rcps, logs=write_reference(tmp_path / "logs", benchmark="tiny_llama"))
    unused = finding(linted, "unused-logs")
    assert unused.severity == "warning" and all(word in unused.message for word in ("tiny_llama", *ALL_LOGS))
    assert "logs-agree" not in codes(linted)


def test_the_option_never_overrules_a_benchmark_that_the_logs_name(tmp_path):
    write_reference(tmp_path / "flux", benchmark="flux1")
    with pytest.raises(UsageError, match="None of these logs is of llama31_8b"):
        rcp_checker.author(tmp_path, benchmark="llama31_8b")
    write_reference(tmp_path / "llama", first=20)
    draft = rcp_checker.author(tmp_path, benchmark="llama31_8b")
    assert runs_by_benchmark(draft) == {"llama31_8b": PASSING * 2}
    assert all(name in finding(draft, "unused-logs").message for name in ALL_LOGS)


def test_lint_names_each_file_that_holds_no_run(tmp_path, rcps):
    logs = write_reference(tmp_path / "logs")
    write_lines(logs / "crash.log", (logs / "00.log").read_text().splitlines()[:4])
    write_lines(logs / "notes.md", ["Twenty runs."])
    (logs / "01.log.gz").write_bytes(b"")
    linted = rcp_checker.lint(rcps, logs=logs)
    assert all(name in finding(linted, "not-a-log").message for name in ("crash.log", "notes.md", "01.log.gz"))
    assert "logs-agree" in codes(linted)


@pytest.mark.parametrize("name", [None, "llama31_8b"])
def test_a_log_that_cannot_be_read_is_named(tmp_path, rcps, name):
    logs = write_reference(tmp_path / "logs")
    (logs / "20.log.gz").write_bytes(b"\x1f\x8b cut short")
    for arguments in (("lint", rcps, "--logs", logs), ("author", logs)):
        assert "20.log.gz" in rcp_tool(*arguments, *(("--benchmark", name) if name else ())).words


def test_the_option_needs_logs_and_a_known_name(tmp_path, rcps):
    assert "goes with --logs" in rcp_tool("lint", rcps, "--benchmark", "llama31_8b").words
    assert "Did you mean llama31_8b" in rcp_tool("author", write_reference(tmp_path), "--benchmark", "llama3_8b").words
