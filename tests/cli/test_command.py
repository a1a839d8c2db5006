"""`rcp-check` as a person and a script meet it."""

import json
import os
import pty
import re
import subprocess
import sys

import pytest

from rcp_checker import __version__
from tests.support import (
    FAILING,
    PASSING,
    SAMPLES,
    STEP,
    rcp_check,
    rcp_tool,
    record,
    snapshot,
    write_lines,
    write_rcps,
    write_result,
)

COMMAND = [sys.executable, "-m", "rcp_checker"]
TOOLS = ("show", "plan", "runs", "select", "compare", "package", "author", "lint", "diff")


@pytest.fixture
def tree(tmp_path):
    write_result(tmp_path / "a_fails", FAILING, minutes=9)
    write_result(tmp_path / "b_passes")
    write_result(
        tmp_path / "c_other",
        [3072] * 10,
        benchmark="llama2_70b_lora",
        batch_size=8,
        step=384,
        qualities=(1, 0.9),
        minutes=11,
    )
    return tmp_path


def test_a_pass_gives_its_reasons(tmp_path):
    outcome = rcp_check(write_result(tmp_path), "--ruleset", "5.1")
    assert (outcome.code, outcome.err, outcome.out.count("trimmed")) == (0, "", 2)
    for part in ("178,176 samples", "173,650", "+2.6%", "+0.37 evals", "RCP at 32", "1.00383", "mlperf-logging 4.1.68"):
        assert part in outcome.words


def test_a_failure_says_what_to_do(tmp_path):
    outcome = rcp_check(write_result(tmp_path, FAILING), "--ruleset", "5.1")
    assert outcome.code == 1
    for part in ("Expected 178,859", "Got 159,744", "Difference 19,114", "Tolerance 5,208", "Next:"):
        assert part in outcome.words


def test_a_tree_begins_with_totals_and_what_needs_attention(tree):
    attention, rows = rcp_check(tree, "--ruleset", "5.1").out.split("Results in")
    assert "b_passes" in rows and "a_fails" in attention and "b_passes" not in attention
    assert attention.startswith("3 results: 2 pass, 1 fail")


@pytest.mark.parametrize(
    ("values", "flags", "code"),
    [
        (PASSING, [], 0),
        (FAILING, [], 1),
        (FAILING, ["--bypass"], 0),
        (FAILING, ["--bypass", "--strict"], 1),
        (PASSING[:7], [], 1),
        (PASSING[:7], ["--bypass"], 1),
        ([None, None, *PASSING[2:]], ["--bypass"], 1),
        (PASSING + PASSING[:1], [], 0),
        (PASSING + PASSING[:1], ["--strict"], 1),
        ([], [], 2),
    ],
)
def test_exit_codes(tmp_path, values, flags, code):
    assert rcp_check(write_result(tmp_path, values), *flags).code == code


def test_one_bad_folder_hides_no_other(tree):
    write_lines(tree / "0_broken" / "result_0.txt", ["no events"])
    outcome = rcp_check(tree, "--format", "json")
    assert outcome.code == 2
    assert [each["status"] for each in outcome.json["results"]] == ["error", "fail", "pass", "pass"]


@pytest.mark.parametrize(
    ("flags", "hint"),
    [
        (["--ruleset", "9.9"], "6.1.0"),
        (["--method", "rule"], "rules"),
        (["--format", "jsn"], "json"),
        (["--benchmark", "lama31_8b"], "llama31_8b"),
        (["--benchmark", "bert"], "No result of bert"),
        (["--force"], "--write-scaling"),
        (["--ruleset", "5.1", "--rcp_version", "6.0.0"], "Give one"),
        (["--plot", "curve.pdf"], ".svg"),
        (["--output", "absent/report.txt"], "folder that exists"),
        (["--rcps", "absent.json"], "absent.json"),
        (["--eval-interval", "nan"], "eval interval"),
    ],
)
def test_wrong_usage(tree, flags, hint):
    outcome = rcp_check(tree, *flags)
    assert (outcome.code, outcome.out) == (2, "")
    assert hint in outcome.words


def test_filters(tree):
    by_benchmark = rcp_check(tree, "--benchmark", "llama2_70b_lora", "--format", "json")
    assert (by_benchmark.code, len(by_benchmark.json["results"])) == (0, 1)
    by_status = rcp_check(tree, "--status", "pass", "--format", "json")
    assert (by_status.code, len(by_status.json["results"])) == (1, 2)


def test_the_official_command_line(tmp_path):
    folder = write_result(tmp_path / "result", FAILING)
    custom = write_rcps(tmp_path / "custom.json", record(32, [12 * STEP, 13 * STEP] * 10))
    official = ["--rcp_usage", "training", "--rcp_version", "5.1.0", "--rcp_pass", "full_rcps", "--verbose"]
    assert rcp_check(folder, *official).code == 1
    log = tmp_path / "rcp.log"
    outcome = rcp_check(folder, *official, "--custom_rcps", custom, "--bert_train_samples", "--log_output", log)
    assert (outcome.code, log.read_text()) == (0, outcome.out)
    assert "custom.json" in outcome.out
    assert rcp_check(folder, *official, "--format", "json").json["results"][0]["pruned"] is False
    assert rcp_check(folder, "--rcp_usage", "hpc").code == 2


def test_a_check_writes_nothing(tree, monkeypatch):
    monkeypatch.chdir(tree)
    before = snapshot(tree)
    assert rcp_check(".", "--explain").code == 1
    assert snapshot(tree) == before


def test_output_is_never_a_log(tmp_path):
    before = snapshot(write_result(tmp_path))
    assert rcp_check(tmp_path, "--output", tmp_path / "result_0.txt").code == 2
    assert snapshot(tmp_path) == before


def test_write_scaling(tree):
    assert rcp_check(tree, "--write-scaling").code == 1
    written = {path.parent.name: json.loads(path.read_text()) for path in tree.glob("*/scaling.json")}
    assert sorted(written) == ["b_passes", "c_other"]
    assert written["b_passes"] == {"scaling_factor": pytest.approx(178_858.6667 / 178_176)}


@pytest.mark.parametrize(("values", "forced"), [(PASSING, 1.0038314), ([16 * STEP] * 10, None)])
@pytest.mark.parametrize("stored", ['{"scaling_factor": 1.2}', "not JSON"])
def test_a_committees_scaling_file_needs_force(tmp_path, values, forced, stored):
    path = write_result(tmp_path, values) / "scaling.json"
    path.write_text(stored)
    assert "--force" in rcp_check(tmp_path, "--write-scaling").out
    assert path.read_text() == stored
    rcp_check(tmp_path, "--write-scaling", "--force")
    assert (json.loads(path.read_text())["scaling_factor"] if path.exists() else None) == pytest.approx(forced)


@pytest.mark.parametrize("flags", [[], ["--explain"]])
def test_text_fits_80_columns(flags, monkeypatch):
    monkeypatch.chdir(SAMPLES.parent)
    assert max(map(len, rcp_check("sample_logs", *flags).out.splitlines())) <= 80


def on_a_terminal(arguments, **variables):
    ours, theirs = pty.openpty()
    environment = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"TERM": "xterm"} | variables
    with subprocess.Popen([*COMMAND, *arguments], stdout=theirs, stderr=theirs, env=environment):
        os.close(theirs)
        shown = b""
        with open(ours, "rb", buffering=0) as stream:
            try:
                while chunk := stream.read(65536):
                    shown += chunk
            except OSError:  # Linux ends a closed terminal with an error.
                pass
    return shown.decode()


def test_colour_is_for_terminals_only():
    folder = SAMPLES / "too_fast"
    coloured, plain = on_a_terminal([folder]), on_a_terminal([folder], NO_COLOR="1")
    assert "\x1b[" in coloured and "\x1b" not in plain
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == plain


def test_progress_is_for_terminals_only(tmp_path):
    for number in range(11):
        write_result(tmp_path / str(number))
    assert "Reading logs" in on_a_terminal([tmp_path])
    assert subprocess.run([*COMMAND, tmp_path], capture_output=True, check=True).stderr == b""


def test_a_plain_check_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], SAMPLES / "llama31_8b"]
    imported = set(re.findall(r"\| +([\w.]+)$", subprocess.run(command, capture_output=True, text=True).stderr, re.M))
    assert "typer" in imported
    assert not imported & {"scipy", "pandas", "matplotlib", "jinja2", "mlperf_logging"}


def test_version():
    assert __version__ in rcp_check("--version").out
    assert rcp_tool("--version").out == rcp_check("--version").out


def test_every_help_has_an_example():
    assert re.search(r"Examples?:\s+rcp-check ", rcp_check("--help").out)
    assert re.search(r"Examples?:\s+rcp-tool ", rcp_tool("--help").out)
    for name in TOOLS:
        assert re.search(rf"Examples?:\s+rcp-tool {name} ", rcp_tool(name, "--help").out)


def test_no_factor_is_written_before_runs_are_selected(tmp_path):
    assert "rcp-tool select` first" in rcp_check(write_result(tmp_path, PASSING * 2), "--write-scaling").words
    assert not (tmp_path / "scaling.json").exists()


def test_a_filter_that_leaves_nothing_to_plot_is_no_failure(tmp_path):
    outcome = rcp_check(write_result(tmp_path), "--status", "fail", "--plot", tmp_path / "plot.png")
    assert outcome.code == 0 and "not written" in outcome.err
