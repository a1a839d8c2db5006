"""Which folders are searched for results, which files make a whole result, and what its place in a package says."""

import json

import pytest

from rcp_checker.base.structs import replace
from rcp_checker.mllog.source import LogSource
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.copying import files_of, planned_copies
from rcp_checker.submission.discovery import find_results, loose_files, result_in, result_names
from rcp_checker.submission.loading import RESULTS_OR_JOBS, Loader
from rcp_checker.submission.organisation import find_organisations, read_organisation
from rcp_checker.submission.package_files import read_package
from rcp_checker.submission.params import BYPASS
from rcp_checker.submission.scaling import agrees
from rcp_checker.submission.system import System
from rcp_checker.submission.writer import lay_out
from tests.mllog.logs import run_of
from tests.support import STEP, run_lines, write_lines


def touch(root, *names):
    return [str(write_lines(root / name, ["{}"])) for name in names]


@pytest.mark.parametrize(
    ("folders", "found"),
    [
        (["results", "systems", "code"], ["results"]),
        (["results", "code"], ["code", "results"]),
        (["systems", "code"], ["code", "systems"]),
        (["a", "pruned_results", ".hidden"], ["a"]),
        (["a", "a/power", "a/again"], ["a", "a/again"]),
        (["power"], ["power"]),
    ],
)
def test_source_code_pruned_runs_and_power_logs_are_not_searched(tmp_path, folders, found):
    touch(tmp_path, *(f"{folder}/result_0.txt" for folder in folders))
    assert [each.path for each in find_results([f"{tmp_path}/"])] == [str(tmp_path / name) for name in found]


def test_a_link_to_a_folder_above_brings_in_no_other_result(tmp_path):
    touch(tmp_path, "a/result_0.txt", "b/result_0.txt")
    (tmp_path / "a" / "up").symlink_to(tmp_path)
    assert [each.path for each in find_results([str(tmp_path / "a")])] == [str(tmp_path / "a")]


def test_a_folder_that_cannot_be_opened_differs_from_one_without_results(tmp_path):
    empty, absent = find_results([str(tmp_path), str(tmp_path / "absent")])
    assert (empty.unreadable, absent.unreadable) == (False, True)
    assert [result_in(each.path).fault.code for each in (empty, absent)] == ["no-result", "unreadable"]


def test_a_log_is_preferred_to_its_compressed_copy():
    assert result_names(["result_0.txt.gz", "result_0.txt", "result_1.txt.gz"]) == ("result_0.txt", "result_1.txt.gz")


def test_named_files_are_a_whole_result_only_if_they_are_all_of_their_folders(tmp_path):
    files = touch(tmp_path, "a/result_0.txt", "a/result_1.txt", "b/result_0.txt")
    found = [loose_files(each) for each in (files[:2], files[:1], files[1:])]
    expected = [(tmp_path / "a", True), (tmp_path / "a", False), (tmp_path, False)]
    assert [(each.path, each.whole) for each in found] == [(str(path), whole) for path, whole in expected]


def test_hidden_files_are_no_part_of_a_submission(tmp_path):
    touch(tmp_path, "Org/systems/box.json", "Org/systems/._box.json", "Org/systems/README.md", ".old/results/x")
    touch(tmp_path, "Org/results/box/weak/oc20/result_0.txt")
    (path,) = find_organisations(str(tmp_path))
    hpc, training = (read_organisation(path, usage) for usage in ("hpc", "training"))
    assert list(hpc.systems) == ["box"]
    assert [place[1:4] for place in hpc.places + training.places] == [("box", "weak", "oc20"), ("box", None, "weak")]


@pytest.mark.parametrize(
    ("folder", "system", "weak"),
    [("box/oc20", "box", False), ("box/weak/oc20", "box", True), ("box/a/b/oc20", "box", False)],
)
def test_the_system_is_found_up_to_three_folders_above_a_result(tmp_path, folder, system, weak):
    fields = {"division": "closed", "number_of_nodes": 2, "accelerators_per_node": 8}
    write_lines(tmp_path / "systems" / "box.json", [json.dumps(fields)])
    package = read_package(str(tmp_path / "results" / folder))
    assert (package.system, package.weak_scaling, package.described.accelerators) == (system, weak, 16)
    assert read_package(str(tmp_path / "results/box/a/b/c/oc20")).system is None


@pytest.mark.parametrize("folder", ["box/oc20", "box/strong/oc20"])
def test_a_systems_flags_apply_outside_a_submission_too(tmp_path, folder):
    write_lines(tmp_path / "box" / "package_checker_params", [BYPASS])
    assert BYPASS in read_package(str(tmp_path / folder)).flags


def test_a_link_from_outside_leads_to_the_package_of_its_target(tmp_path):
    touch(tmp_path, "Org/results/box/bert/result_0.txt")
    (tmp_path / "link").symlink_to(tmp_path / "Org/results/box/bert")
    assert read_package(str(tmp_path / "link")).organisation == "Org"


@pytest.mark.parametrize(("each", "total"), [("8", 16), (0, 0), (-1, None), ("N/A", None)])
def test_a_systems_totals(each, total):
    system = System("box.json", {"number_of_nodes": "2", "accelerators_per_node": each})
    assert (system.nodes, system.accelerators) == (2, total)


@pytest.mark.parametrize(("filed", "expected"), [(1.074, True), (1.075, True), (1.0739, False), (1.0751, False)])
def test_a_filed_factor_may_be_rounded_to_four_digits(filed, expected):
    assert agrees(filed, 1.0745) == expected


@pytest.mark.parametrize(("file", "name"), [("result_7.txt", "result_7.txt"), ("job.out", "result_0.txt")])
def test_a_copy_is_named_as_a_result_and_has_the_power_logs_subfolders(tmp_path, file, name):
    touch(tmp_path, f"job/{file}", "job/power/raw/node_0.txt")
    copies = planned_copies([replace(run_of(name=file), source=LogSource.of(str(tmp_path / "job" / file)))], [file])
    lay_out(str(tmp_path / "copy"), files_of(copies.values()))
    assert (tmp_path / "copy" / name).read_text() == "{}\n"
    assert (tmp_path / "copy" / "power" / name.removesuffix(".txt") / "raw" / "node_0.txt").exists()


@pytest.mark.parametrize("name", ["result_0.txt", "job.out"])
def test_two_folders_with_one_run_each_are_joined_as_jobs(tmp_path, name):
    for number in range(2):
        write_lines(tmp_path / str(number) / name, run_lines(2 * STEP, number))
    (jobs,) = Loader(Catalog()).load([str(tmp_path)], RESULTS_OR_JOBS)
    assert (len(jobs.runs), jobs.in_scratch, jobs.whole) == (2, True, False)
