"""`compat` judges by the installed RCPs, and its class `RCP_Checker` answers as the official one does."""

import shutil

import pytest
from mlperf_logging.rcp_checker import rcp_checker as official

from rcp_checker import compat
from tests.judging.verify.packages import copy_of_mlperf_logging, slow_down_rcps
from tests.support import write_result

FIGURES = ("BS", "RCP Mean", "RCP Stdev", "Max Speedup", "Min Epochs")
LOOKUPS = ("_find_rcp", "_find_top_min_rcp", "_find_bottom_max_rcp")


@pytest.fixture
def installed(tmp_path, monkeypatch):
    folder = copy_of_mlperf_logging(tmp_path / "site")
    monkeypatch.syspath_prepend(folder.parent)
    return folder


def passes(folder, ruleset):
    return compat.check_directory(folder, "training", ruleset, False, False, rcp_pass="pruned_rcps")[0]


def test_a_newer_installed_rcp_fails_the_result(installed, tmp_path):
    slow_down_rcps(installed)
    assert not passes(write_result(tmp_path / "result"), "5.1.0")


def test_a_ruleset_that_only_the_installed_package_knows(installed, tmp_path):
    shutil.copytree(installed / "rcp_checker" / "training_5.1.0", installed / "rcp_checker" / "training_9.0.0")
    assert passes(write_result(tmp_path / "result"), "9.0.0")


def figures(record):
    return record and [record[name] for name in FIGURES]


def close_to(record):
    """The official limit is found by bisection."""
    return record and pytest.approx(figures(record), rel=1e-3)


@pytest.mark.parametrize("benchmark", ["llama31_8b", "retinanet", "llama31_405b"])
@pytest.mark.parametrize("rcp_pass", ["pruned_rcps", "full_rcps"])
def test_the_class_finds_and_interpolates_the_official_records(benchmark, rcp_pass):
    ours, theirs = (module.RCP_Checker("training", "5.1.0", benchmark, False) for module in (compat, official))
    sizes = sorted(record["BS"] for record in theirs._get_rcp_data(rcp_pass).values())
    assert [record["BS"] for record in ours._get_rcp_data(rcp_pass).values()] == sizes
    assert figures(ours._find_min_rcp(rcp_pass)) == close_to(theirs._find_min_rcp(rcp_pass))
    for size in (1, *sizes, sizes[0] + 1, sizes[-1] + 1):
        for name in LOOKUPS:
            assert figures(getattr(ours, name)(size, rcp_pass)) == close_to(getattr(theirs, name)(size, rcp_pass))
    (name, record), (their_name, their_record) = (
        each._create_interp_rcp(sizes[0] + 1, *(each._find_rcp(size, rcp_pass) for size in sizes[:2]))
        for each in (ours, theirs)
    )
    assert (name, figures(record)) == (their_name, close_to(their_record))


@pytest.mark.parametrize("share", [0.5, 0.99, 1.1])
def test_the_class_judges_runs_as_the_official_one(tmp_path, share):
    answers = []
    for module in (compat, official):
        checker, folder = module.RCP_Checker("training", "5.1.0", "llama31_8b", False), tmp_path / module.__name__
        folder.mkdir()
        record = checker._find_min_rcp("pruned_rcps")
        passed, factor = checker._eval_submission_record(record, [share * record["RCP Mean"]] * 10, str(folder))
        answers.append((passed, round(factor, 9), (folder / "scaling.json").exists()))
    assert answers[0] == answers[1]
