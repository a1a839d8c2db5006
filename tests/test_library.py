import dataclasses
import math

import pytest

import rcp_checker
from rcp_checker import UsageError, check, compat
from tests.support import FAILING, PASSING, check_one, write_result


def test_the_public_names():
    assert sorted(rcp_checker.__all__) == ["Finding", "Result", "Results", "Run", "UsageError", "__version__", "check"]
    assert compat.__all__ == ["check_directory", "get_submission_epochs"]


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
