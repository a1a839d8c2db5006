"""No organisation of a round goes missing, and no stray log stops its check."""

import os
import shutil

import pytest

from rcp_checker import check, package
from tests.judging.verify.packages import write_package
from tests.support import rcp_tool, run_lines, write_lines


@pytest.fixture
def checkout(tmp_path):
    write_package(tmp_path / "round" / "Org")
    write_package(tmp_path / "round" / "Zed", minutes=range(20, 30))
    return tmp_path / "round"


def move(folder, *names, to):
    (folder / to).mkdir(parents=True)
    for name in names:
        (folder / name).rename(folder / to / name)


def pack(folder, into):
    shutil.make_archive(into, "gztar", folder, "results")
    for name in ("results", "systems", "benchmarks"):
        shutil.rmtree(folder / name)


WITH_LOGS = {
    "capital": lambda zed: (zed / "results").rename(zed / "Results"),
    "singular": lambda zed: (zed / "results").rename(zed / "result"),
    "too deep": lambda zed: move(zed, "results", "systems", to="Zed"),
    "no results level": lambda zed: ((zed / "results" / "box").rename(zed / "box"), (zed / "results").rmdir()),
    "no systems": lambda zed: shutil.rmtree(zed / "systems"),
}
OTHERS = {
    "no results": lambda zed: shutil.rmtree(zed / "results"),
    "far too deep": lambda zed: move(zed, "results", "systems", to="upload/v2/Zed"),
    "archive inside": lambda zed: pack(zed, zed / "upload"),
    "archive": lambda zed: (pack(zed, zed), zed.rmdir()),
    "broken link": lambda zed: (shutil.rmtree(zed), zed.symlink_to("nowhere")),
}


def answers(checkout, **options):
    return {os.path.basename(each.path)[:3]: each.exit_code() for each in package(checkout, **options).submissions}


@pytest.mark.parametrize("mistake", WITH_LOGS | OTHERS)
def test_an_organisation_that_would_be_left_out(checkout, mistake):
    (WITH_LOGS | OTHERS)[mistake](checkout / "Zed")
    assert answers(checkout, ruleset="5.1") == {"Org": 0, "Zed": 1}
    outcome = rcp_tool("package", checkout, "--ruleset", "5.1")
    assert outcome.code == 1 and "as they stand: Zed" in outcome.words


@pytest.mark.parametrize("mistake", WITH_LOGS)
def test_a_check_with_comply_agrees(checkout, mistake):
    WITH_LOGS[mistake](checkout / "Zed")
    results = check(checkout, ruleset="5.1", comply=True, since=shutil.copytree(checkout, checkout.parent / "old"))
    assert ([each.exit_code() for each in results], results.changes) == ([0, 1], ())


def test_what_plainly_holds_no_submission_stays_silent(checkout):
    for name in (".git/results/result_0.txt", "docs/systems/a.md", "scripts/results/table.csv", "README.md", "Org.zip"):
        write_lines(checkout / name, ["text"])
    assert answers(checkout, ruleset="5.1") == {"Org": 0, "Zed": 0}


def test_a_submission_that_was_unpacked_into_the_round_hides_no_other(checkout):
    for name in ("results", "systems"):
        (checkout / "Zed" / name).rename(checkout / name)
    assert len(package(checkout, ruleset="5.1").results) == len(check(checkout, ruleset="5.1")) == 2


@pytest.mark.parametrize("name", ["deepcam", "resnet", "gpt_oss_20b"])
def test_a_stray_log_stands_only_against_its_organisation(checkout, name):
    write_lines(checkout / "Zed/results/box/old/result_0.txt", run_lines(24_576, 77, benchmark=name))
    assert answers(checkout, ruleset="5.1") == {"Org": 0, "Zed": 1}
    for results in (package(checkout, ruleset="5.1").results, check(checkout, ruleset="5.1")):
        (stray,) = (found for each in results for found in each.findings if found.code == "not-in-ruleset")
        assert stray.file == "result_0.txt" and "--ruleset" not in stray.message


@pytest.mark.parametrize("name", ["deepcam", "bert", "rgat"])
def test_a_stray_log_has_no_say_in_an_assumed_ruleset(checkout, name):
    before = package(checkout)
    write_lines(checkout / "Zed/results/box/old/result_0.txt", run_lines(24_576, 77, benchmark=name))
    after = package(checkout)
    assert (after.usage, after.ruleset, after.results[0]) == (before.usage, before.ruleset, before.results[0])
    assert check(checkout)[0].ruleset == before.ruleset
