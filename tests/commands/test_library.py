import dataclasses
import logging
import math
import os
import pickle
import subprocess
import sys

import pytest

import rcp_checker
from rcp_checker import UsageError, check, compat
from rcp_checker.reference.rulesets import SHIPPED
from tests.judging.verify.packages import write_package
from tests.support import (
    FAILING,
    PASSING,
    SAMPLES,
    check_one,
    rcp_check,
    rcp_tool,
    snapshot,
    write_result,
    write_submission,
)


def test_the_public_names_work_after_a_plain_import():
    names = "import rcp_checker as r; print(*(getattr(r, n).__name__ for n in [*r.__all__, 'compat'] if n[0] != '_'))"
    got = subprocess.check_output([sys.executable, "-c", names], text=True).replace("RunRecord", "Run").split()
    assert got == [name for name in rcp_checker.__all__ if name[0] != "_"] + ["rcp_checker.compat"]
    assert compat.__all__ == ["RCP_Checker", "check_directory", "get_submission_epochs"]


def test_a_plain_check_imports_no_slow_library():
    script = f"import sys, rcp_checker; rcp_checker.check({str(SAMPLES / 'llama31_8b')!r}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "msgspec" in loaded and not {"numpy", "scipy", "pandas", "matplotlib"} & set(loaded)


CALLS = [
    ("show", [], {}),
    ("show", ["llama31_8b"], {"batch_size": 48, "ruleset": "5.1"}),
    ("select", [SAMPLES / "extra_runs"], {"ruleset": "5.1"}),
    ("compare", [SAMPLES / "llama31_8b", SAMPLES / "too_fast"], {"tolerance": 1}),
    ("lint", [SHIPPED / "training_4.1.0" / "rcps_gpt3.json"], {}),
    ("diff", [SHIPPED / "training_5.1.0" / "rcps_llama31_405b.json"], {"ruleset": "5.0"}),
]


@pytest.mark.parametrize(("name", "arguments", "options"), CALLS)
def test_a_function_equals_its_command(tmp_path, monkeypatch, capfd, name, arguments, options):
    monkeypatch.chdir(tmp_path)
    outcome = getattr(rcp_checker, name)(*arguments, **options)
    assert (tuple(capfd.readouterr()), list(tmp_path.iterdir())) == (("", ""), [])
    flags = [part for key, value in options.items() for part in (f"--{key.replace('_', '-')}", value)]
    assert outcome.to_dict() == rcp_tool(name, *arguments, *flags, "--format", "json").json
    table = outcome.to_dataframe()
    assert len(table) and set(table.columns[table.isna().all()]) <= {"system"}


def test_check_and_author_equal_their_commands():
    assert check(SAMPLES, status="fail").to_dict() == rcp_check(SAMPLES, "--status", "fail", "--format", "json").json
    assert rcp_checker.author(SAMPLES / "reference").to_dict() == rcp_tool("author", SAMPLES / "reference").json


def test_package_leaves_the_callers_process_alone(tmp_path, capfd):
    write_submission(tmp_path)
    before = (os.getcwd(), list(logging.root.handlers), snapshot(tmp_path))
    outcome = rcp_checker.package(tmp_path, ruleset="5.1")
    assert (os.getcwd(), logging.root.handlers, snapshot(tmp_path)) == before
    assert tuple(capfd.readouterr()) == ("", "")
    assert (outcome.exit_code(), outcome.to_dataframe()["passed"].tolist()) == (1, [False, False])
    assert outcome.to_dict() == rcp_tool("package", tmp_path, "--ruleset", "5.1", "--format", "json").json


def test_every_eval_and_metric_has_a_row():
    evals = check(SAMPLES / "stable_diffusion", ruleset="4.0").evals_dataframe()
    assert list(evals) == ["path", "file", "position", "metric", "quality", "minutes"]
    first = evals[(evals.file == "result_0.txt") & (evals.metric == "FID")]
    assert first.position.tolist() == [512_000 * number for number in range(1, 7)]
    assert first.quality.is_monotonic_decreasing and first.quality.iloc[-1] <= 90 < first.quality.iloc[-2]
    assert first.minutes.tolist() == pytest.approx([512_000 * number / 6900 / 60 for number in range(1, 7)], rel=0.02)
    assert len(evals) == 2 * 55


def test_results_are_frozen(tmp_path):
    result = check_one(write_result(tmp_path), ruleset=None)
    for part, field in ((result, "status"), (result.runs[0], "value"), (result.findings[0], "code")):
        with pytest.raises(dataclasses.FrozenInstanceError):
            setattr(part, field, None)


def test_dataframes(tmp_path):
    write_result(tmp_path / "a", FAILING)
    write_result(tmp_path / "b", [None, *PASSING[1:]])
    results = check(tmp_path, ruleset="5.1")
    table, runs = results.to_dataframe(), results.runs_dataframe()
    assert table[["status", "mean", "runs"]].values.tolist() == [["fail", 159_744, 10], ["pass", 178_176, 10]]
    assert (len(runs), runs["converged"].sum(), runs["value"].max()) == (20, 19, math.inf)
    assert results.exit_code() == 1


def test_it_never_prints_or_exits(tmp_path, capfd):
    assert check_one(tmp_path / "absent").status == "error"
    for wrong in ({"ruleset": "0.1"}, {"method": "other"}, {"rcps": tmp_path / "absent.json"}):
        with pytest.raises(UsageError):
            check(write_result(tmp_path), **wrong)
    assert tuple(capfd.readouterr()) == ("", "")


def test_progress_is_a_callback(tmp_path):
    calls = []
    check(write_result(tmp_path), progress=lambda *counts: calls.append(counts))
    assert calls[-1] == (10, 10)


def test_outcomes_can_be_compared_hashed_and_pickled(tmp_path):
    write_package(tmp_path / "Org")
    for call in (lambda: rcp_checker.package(tmp_path / "Org", ruleset="5.1"), lambda: check(tmp_path / "absent")):
        assert pickle.loads(pickle.dumps(call())) == call() and hash(call()) == hash(call())
