"""`lint --since`, the files that must name a benchmark, and the manual's workflow for mlcommons/logging."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from rcp_checker import UsageError, lint
from rcp_checker.compliance.location import package_folder
from tests.judging.verify.packages import copy_of_mlperf_logging, write_runs
from tests.support import ROOT, rcp_tool, write_lines

RUNS, ROUND = "Epochs to converge", "training_6.1.0"
LLAMA, NEW = (f"mlperf_logging/rcp_checker/{ROUND}/rcps_{name}.json" for name in ("llama31_8b", "my_llm"))
CONFIG = "result_summarizer/config.yaml"
RULES = [f"compliance_checker/{ROUND}/{a}_{b}.yaml" for a in ("closed", "open") for b in ("my_llm", "common")]
SEVEN = [*RULES, "benchmark_meta.py", "rcp_checker/rcp_checker.py", CONFIG]
TABLE = ["format_version = 3", "[benchmarks.my_llm]", "runs = 10", 'position = "samples_count"', 'unit = "samples"']
TABLE += ['targets = [{ name = "loss", at_most = 3.3 }]']


def change(path, how):
    """It also moves every line of the file."""
    points = json.loads(path.read_text())
    how(points, *points.values())
    path.write_text("\n" + json.dumps(points, indent=1))


def slip(point, run=0):
    point[RUNS][run] *= 100


@pytest.fixture
def old(tmp_path):
    """A checkout that has an outlier already."""
    root = copy_of_mlperf_logging(tmp_path / "old")
    write_lines(root / CONFIG, ["columns:", "  training:", '    "6.1.0":', "      llama31_8b: [a, b]"])
    change(root.parent / LLAMA, lambda _, first, *others: slip(first))
    return root.parent


@pytest.fixture
def new(old):
    return shutil.copytree(old, old.with_name("new"))


def add_benchmark(checkout):
    (checkout / NEW).write_text((Path(package_folder()).parent / LLAMA).read_text().replace("llama31_8b", "my_llm"))
    return write_lines(checkout / ".github" / "rcp-benchmarks.toml", TABLE)


def register(checkout, files):
    """Wherever a file names llama31_8b, it then names my_llm too."""
    for path in (checkout / "mlperf_logging" / file for file in files):
        text = path.with_name(path.name.replace("my_llm", "llama31_8b")).read_text()
        text = re.sub(r"""(['"])llama31_8b\1(: \d+)?,""", r"\g<0> 'my_llm'\2,", text)
        path.write_text(text + "      my_llm: [a, b]\n" * (path.name == "config.yaml"))


def errors(outcome):
    return [each.code for each in outcome.findings if each.severity == "error"]


def files_of(outcome, code="not-registered"):
    return {each.file.partition("mlperf_logging/")[2] for each in outcome.findings if each.code == code}


def test_the_installed_package_brings_nothing_against_itself():
    outcome = rcp_tool("lint", package_folder(), "--since", package_folder(), "--strict", "--format", "json")
    assert (outcome.code, outcome.json["findings"], outcome.json["since"]) == (0, [], package_folder())


@pytest.mark.parametrize(("ours", "theirs"), [("", ""), (LLAMA, LLAMA), (LLAMA, ""), ("", LLAMA)])
def test_only_a_new_fault_counts(old, new, ours, theirs):
    change(new / LLAMA, lambda points, first, *others: first.update(Creator="Someone else"))
    assert "outlier" in errors(lint(new / LLAMA)) and lint(new / ours, since=old / theirs).findings == ()
    change(new / LLAMA, lambda points, first, second, *others: slip(second))
    outcome = lint(new / ours, since=old / theirs)
    assert (errors(outcome), outcome.exit_code()) == (["outlier"], 1)


def test_a_second_fault_in_a_faulty_point_is_new(old, new):
    change(new / LLAMA, lambda points, first, *others: slip(first, 1))
    assert errors(lint(new, since=old)) == ["outlier"]


def test_an_earlier_file_may_have_any_name(old, new, tmp_path):
    change(new / LLAMA, lambda *_: None)
    outcome = lint(new, since=shutil.copy(old / LLAMA, tmp_path / "before.json"))
    assert (outcome.files, outcome.findings) == ((str(new / LLAMA),), ())


def test_invalid_json_is_matched_without_its_line(tmp_path):
    before, after = write_lines(tmp_path / "a.json", ["{,"]), write_lines(tmp_path / "b.json", ["", "", "{,"])
    assert (errors(lint(after)), errors(lint(after, since=before))) == (["invalid-json"], [])


def test_an_earlier_side_that_is_absent_is_refused(new):
    with pytest.raises(UsageError, match="--since"):
        lint(new, since=new / "absent")


def test_a_new_benchmark_is_missing_from_seven_files(old, new):
    table = add_benchmark(new)
    assert files_of(lint(new, since=old)) == files_of(lint(new, since=old, benchmarks=table)) == set(SEVEN)
    for done, file in enumerate(SEVEN, 1):
        register(new, [file])
        outcome = lint(new, since=old, benchmarks=table)
        assert (files_of(outcome), outcome.exit_code()) == (set(SEVEN[done:]), int(done < 7))


@pytest.mark.parametrize(
    ("file", "text", "place"),
    [
        ("benchmark_meta.py", "'dlrmv4': 10,", "_ALL_RESULT_FILE_COUNTS"),
        ("benchmark_meta.py", "'dlrmv4'\n", "_ALL_ALLOWED_BENCHMARKS"),
        ("rcp_checker/rcp_checker.py", "'dlrmv4': 10,", "submission_runs"),
        ("rcp_checker/rcp_checker.py", ', "dlrmv4"', "read_submission_file"),
    ],
)
def test_each_place_counts_and_no_code_runs(old, new, file, text, place):
    path, mark = new / "mlperf_logging" / file, new / "ran"
    path.write_text(path.read_text().replace(text, "") + f"\nopen({str(mark)!r}, 'w')  # 'dlrmv4'\n")
    (found,) = lint(new, since=old).findings
    assert (found.code, place in found.message, mark.exists()) == ("not-registered", True, False)


def test_a_file_that_is_absent_or_broken_is_named(old, new):
    (new / "mlperf_logging" / CONFIG).unlink()
    write_lines(new / "mlperf_logging" / "benchmark_meta.py", ["def ("])
    empty, broken = (f"compliance_checker/{ROUND}/{division}_llama31_8b.yaml" for division in ("closed", "open"))
    write_lines(new / "mlperf_logging" / empty, [])
    write_lines(new / "mlperf_logging" / broken, ["- KEY: {"])
    assert files_of(lint(new, since=old)) == {CONFIG, "benchmark_meta.py", empty, broken}
    assert files_of(lint(new), "registration-not-checked") == {CONFIG}


def shell(script, folder, **variables):
    """As GitHub runs a step. The programs are those of the source that is being tested."""
    python = f'python() {{ "{sys.executable}" "$@"; }}\n'
    tool = "rcp-tool() { python -c 'from rcp_checker.cli.main import rcp_tool; rcp_tool()' \"$@\"; }\n"
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | variables
    command = ["bash", "-eo", "pipefail", "-c", python + tool + script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def commit(checkout):
    script = "git init -q; git add -A; git -c user.name=Test -c user.email=test@example.com commit -qm Generated"
    assert shell(script, checkout).returncode == 0


def block(page, language, word):
    found = re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / "docs" / "guides" / page).read_text(), re.M | re.S)
    return next(each for each in found if word in each)


@pytest.mark.parametrize("sound", [True, False])
def test_the_workflow(old, tmp_path, sound):
    checkout, summary = shutil.copytree(old, tmp_path / "job" / "new"), tmp_path / "summary.md"
    commit(checkout)
    if sound:
        add_benchmark(checkout)
        register(checkout, SEVEN)
        (checkout / LLAMA.replace("llama31_8b", "flux1")).unlink()
    change(
        checkout / LLAMA, lambda points, first, second, *others: second.update(When="Now") if sound else slip(second)
    )
    commit(checkout)
    steps = yaml.safe_load(block("pull-requests.md", "yaml", "jobs"))["jobs"]["rcps"]["steps"]
    scripts = [step["run"] for step in steps if "run" in step and step["name"] != "Install"]
    codes = [shell(script, checkout.parent, GITHUB_STEP_SUMMARY=str(summary)).returncode for script in scripts]
    text = summary.read_text().replace("\\", "")
    assert (codes, "outlier" in text.partition("\n## `")[0]) == ([0, int(not sound), 0], not sound)
    assert "For llama31_8b, the new file changes 1 point" in text
    assert ("For my_llm, the new file adds" in text, "This file is deleted" in text) == (sound, sound)


def test_the_manuals_step_to_confirm_a_new_benchmark(old, tmp_path):
    checkout = old.rename(tmp_path / "logging")
    commit(checkout)
    table, result = add_benchmark(checkout), write_runs(tmp_path / "result", ruleset="6.1.0")
    register(checkout, SEVEN)
    for log in result.iterdir():
        log.write_text(log.read_text().replace("llama31_8b", "my_llm"))
    script = block("authoring.md", "sh", "--since").replace("RESULT", str(result))
    done = shell(script.replace("--since", f"--benchmarks {table} --since"), tmp_path)
    assert done.returncode == 0 and "RCP test PASSED" in done.stdout + done.stderr, done.stderr
