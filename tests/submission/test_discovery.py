"""Finding results at any level of a tree, with their division, flags and ruleset."""

import json

import pytest

from rcp_checker import check
from rcp_checker.mllog import parallel
from tests.support import FAILING, check_one, codes, finding, snapshot, write_lines, write_result, write_submission

COSMOFLOW = {"benchmark": "cosmoflow", "position": "epoch_num", "step": 1, "qualities": (0.2, 0.1), "batch_size": 64}


@pytest.mark.parametrize("levels_up", range(5))
def test_package_files_are_found_from_any_level(tmp_path, levels_up, monkeypatch):
    folder = write_submission(tmp_path / "training_results_v5.1" / "Org [a b]", FAILING)
    (folder.parents[2] / "package_checker_params").write_text("rcp-bypass")
    level = [folder, *folder.parents][levels_up]
    monkeypatch.chdir(level)
    for path in (level, "."):
        result = check_one(path, ruleset=None)
        assert (result.ruleset, result.status, result.bypassed) == ("5.1.0", "fail", True)
        assert (result.organisation, result.system) == ("Org [a b]", "box")
        assert result.path.startswith(str(path))


@pytest.mark.parametrize("text", ["rcp-bypass", "--rcp_bypass\r\n", "\ufeff-rcp-bypass\n\n", "werror\rRCP_BYPASS\r"])
@pytest.mark.parametrize("level", ["", "results/box", "results/box/llama31_8b"])
def test_bypass_files(tmp_path, text, level):
    write_submission(tmp_path, FAILING)
    (params := tmp_path / level / "package_checker_params").write_bytes(text.encode())
    result = check_one(tmp_path)
    assert (result.bypassed, result.exit_code(), result.exit_code(strict=True)) == (True, 0, 1)
    assert finding(result, "bypass-needed").file == str(params)


def test_a_bypass_holds_for_its_system_alone(tmp_path):
    for system in ("a", "b"):
        write_submission(tmp_path, FAILING, system=system)
    write_lines(tmp_path / "results/a/package_checker_params", ["rcp-bypass"])
    assert [result.bypassed for result in check(tmp_path, ruleset="5.1")] == [True, False]


def test_a_mistyped_flag_is_named(tmp_path):
    write_submission(tmp_path, FAILING)
    write_lines(tmp_path / "package_checker_params", ["# rcp-bypass", "rcp-bypas"])
    result = check_one(tmp_path)
    assert (result.bypassed, finding(result, "unknown-flag").line) == (False, 2)


def test_a_bypass_does_not_excuse_an_invalid_result(tmp_path):
    result = check_one(write_result(tmp_path, [None] * 10), bypass=True)
    assert (result.status, result.bypassed, result.exit_code()) == ("invalid", False, 1)


@pytest.mark.parametrize(
    ("declared", "logged", "status", "findings"),
    [
        ("Closed", "closed", "fail", []),
        ("OPEN", "open", "skipped", []),
        ("open", "closed", "skipped", ["division-mismatch"]),
        ("closed", "open", "fail", ["division-mismatch"]),
        (7, "open", "skipped", ["bad-package-file"]),
    ],
)
def test_division(tmp_path, declared, logged, status, findings):
    result = check_one(write_submission(tmp_path, FAILING, declared=declared, division=logged))
    assert (result.status, codes(result)) == (status, findings)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_system_file_as_windows_saves_it(tmp_path, encoding):
    write_submission(tmp_path, FAILING, division="open")
    (tmp_path / "systems/box.json").write_text(json.dumps({"division": "closed"}), encoding=encoding)
    assert check_one(tmp_path).status == "fail"


def test_minigo_is_skipped(tmp_path):
    result = check_one(write_result(tmp_path, benchmark="minigo"), "2.0")
    assert (result.status, result.reason, result.exit_code()) == ("skipped", "minigo has no RCPs.", 0)


def test_weak_scaling(tmp_path):
    folder = write_result(tmp_path / "hpc_results_v3.0/Org/results/box/weak/cosmoflow", [30] * 12, **COSMOFLOW)
    write_result(folder / "pruned_results", [1] * 3, **COSMOFLOW)
    (folder / "result_1.txt").write_text((folder / "result_0.txt").read_text().replace('"value": 100', '"value": 1'))
    result = check_one(tmp_path, ruleset=None)
    assert (result.usage, result.ruleset, result.status, result.findings) == ("hpc", "3.0.0", "pass", ())
    assert (result.minutes, result.score_minutes) == (None, None)


@pytest.mark.parametrize("typed", ["6.0", "v6.0", "6.0.0"])
def test_a_typed_ruleset_wins_over_the_path(tmp_path, typed):
    assert check_one(write_result(tmp_path / "training_results_v5.1"), typed).ruleset == "6.0.0"


def test_the_newest_ruleset_with_all_benchmarks_is_assumed(tmp_path):
    assert check_one(write_result(tmp_path / "a"), None).ruleset == "6.1.0"
    write_result(tmp_path / "b", [4] * 5, benchmark="retinanet", position="epoch_num", step=1, qualities=(0.3, 0.4))
    assert [(result.ruleset, "assumed-ruleset" in codes(result)) for result in check(tmp_path)] == [("5.1.0", True)] * 2


def test_one_bad_folder_hides_no_other(tmp_path):
    write_lines(tmp_path / "a/result_0.txt", ["nothing"])
    write_result(tmp_path / "b", FAILING)
    write_result(tmp_path / "c")
    results = check([tmp_path, tmp_path / "c", tmp_path / "absent"], ruleset="5.1")
    assert [result.status for result in results] == ["error", "fail", "pass", "error"]
    assert results.exit_code() == 2


def test_no_result(tmp_path):
    assert codes(check_one(tmp_path)) == ["no-result"]


def test_symlinks(tmp_path):
    folder = write_result(tmp_path / "tree/real")
    (folder / "loop").symlink_to(tmp_path)
    (folder / "self").symlink_to(folder / "self")
    (tmp_path / "tree/alias").symlink_to(folder)
    (tmp_path / "tree/outside").symlink_to(write_result(tmp_path / "elsewhere"))
    assert [result.path for result in check(tmp_path / "tree")] == [str(folder), str(tmp_path / "tree/outside")]


def test_a_check_writes_nothing(tmp_path, monkeypatch):
    write_submission(tmp_path)
    monkeypatch.chdir(tmp_path)
    before = snapshot(tmp_path)
    assert check_one(".").scaling_factor > 1
    assert snapshot(tmp_path) == before


def test_workers_give_the_same_results(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "BYTES_PER_WORKER", 1)
    for name in "abc":
        write_result(tmp_path / name)
    steps = []
    assert check(tmp_path, jobs=2, progress=lambda *step: steps.append(step)) == check(tmp_path)
    assert steps == [(done, 30) for done in range(1, 31)]


@pytest.mark.parametrize("system", ["ND96_ubuntu-hpc-22.04", "nemo_pretraining_v6.0", "training_6.0"])
def test_a_systems_name_is_no_ruleset(tmp_path, system):
    write_submission(tmp_path / "training_results_v5.1" / "Org", system=system)
    assert check_one(tmp_path, ruleset=None).ruleset == "5.1.0"


def test_a_benchmark_without_rcps_does_not_spoil_the_assumed_ruleset(tmp_path):
    for name in ("minigo", "maskrcnn", "unet3d"):
        write_result(tmp_path / name, benchmark=name, position="epoch_num")
    assert {result.ruleset for result in check(tmp_path)} == {"3.1.0"}


def test_a_folder_that_two_systems_share_is_a_result_of_each(tmp_path):
    folder = write_submission(tmp_path, FAILING, system="a", declared="open")
    (tmp_path / "results/b").mkdir()
    (tmp_path / "results/b/llama31_8b").symlink_to(folder)
    assert [result.status for result in check(tmp_path)] == ["skipped", "fail"]
