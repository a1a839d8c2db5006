"""`no-code`."""

import lzma
import re
import shutil

import pytest

from rcp_checker import check, package
from rcp_checker.judging.written.code import SubmittedCode
from rcp_checker.submission.requirements import read_requirements
from tests.conftest import PUBLISHED
from tests.judging.verify.packages import write_code, write_package
from tests.support import rcp_check, rcp_tool, write_lines

BENCHMARKS = read_requirements("training", "5.1.0").run_counts


def found_for(org, *files):
    for file in files:
        write_lines(org / file, [])
    return SubmittedCode(str(org), BENCHMARKS).finding("llama31_8b")


@pytest.mark.parametrize("file", ["README.md", "nemo/readme.txt", "implementations/B200/pytorch/README_8b.md"])
def test_an_unusual_layout_is_no_finding(tmp_path, file):
    assert found_for(tmp_path, f"benchmarks/llama31_8b/{file}") is None


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ([], "Put both in"),
        (["README.md", "benchmarks/llama31_8b/run.sub"], "holds no README"),
        (["benchmarks/llama3_8b/README.md"], "a folder benchmarks/llama3_8b."),
        (["benchmark/llama31_8b/README.md"], "a folder benchmark/llama31_8b."),
        (["benchmarks/llama31_405b/README.md", "results/llama31_8b/README.md"], "Put both in"),
    ],
)
def test_what_is_lacking_is_named(tmp_path, files, words):
    assert words in found_for(tmp_path, *files).message


def test_a_link_counts_only_within_the_submission(tmp_path):
    folder = tmp_path / "Org" / "benchmarks" / "llama31_8b"
    write_lines(tmp_path / "elsewhere" / "README.md", [])
    folder.mkdir(parents=True)
    (folder / "outside").symlink_to(tmp_path / "elsewhere")
    (folder / "circle").symlink_to(folder)
    assert found_for(tmp_path / "Org").code == "no-code"
    (folder / "shared").symlink_to("../llama31_405b")
    assert found_for(tmp_path / "Org", "benchmarks/llama31_405b/README.md") is None


def test_it_is_said_once_for_a_benchmark_and_only_with_comply(tmp_path):
    org = tmp_path / "Org"
    write_package(org)
    write_package(org, "crate", minutes=range(20, 30))
    assert package(org, ruleset="5.1", strict=True).exit_code() == 0
    shutil.rmtree(org / "benchmarks")
    assert [each.code for each in package(org, ruleset="5.1").findings] == ["no-code"]
    assert [package(org, ruleset="5.1", strict=each).exit_code() for each in (False, True)] == [0, 1]
    assert rcp_check(org, "--ruleset", "5.1", "--comply", "--strict").code == 0, "it may be a copy of the logs"
    (org / "benchmarks").mkdir()
    for outcome in rcp_tool("package", org, "--ruleset", "5.1"), rcp_check(org, "--ruleset", "5.1", "--comply"):
        assert outcome.words.count("There is no code") == 1
    assert not any(each.code == "no-code" for result in check(org, ruleset="5.1") for each in result.findings)


@pytest.mark.parametrize(
    ("logged", "known"),
    [("/workspace/config_a.sh", True), ("config_a", True), ("/private/config_b.sh", False), ("UNKNOWN", False)],
)
def test_config_filename_names_a_submitted_file(tmp_path, logged, known):
    write_package(tmp_path / "Org", ruleset="6.1.0", config_filename=logged)
    write_code(tmp_path / "Org", files=["config_a.sh"])
    found = [each for each in package(tmp_path / "Org", ruleset="6.1").results[0].findings if each.code == "no-code"]
    assert [(each.subject, len(each.logs)) for each in found] == ([] if known else [("config_filename", 10)])
    assert "private" not in str(found)


def test_the_layouts_of_a_published_round(tmp_path):
    if not (listing := PUBLISHED / "v5.1_paths.txt.xz").exists():
        pytest.skip("v5.1_paths.txt.xz is absent from the folder RCP_PUBLISHED")
    paths = lzma.decompress(listing.read_bytes()).decode().splitlines()
    for path in (tmp_path / each for each in paths if "/results/" not in each):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    pairs = {found.groups() for each in paths if (found := re.match(r"([^/]+)/results/[^/]+/([^/]+)/result_", each))}
    findings = {(org, name): SubmittedCode(str(tmp_path / org), BENCHMARKS).finding(name) for org, name in pairs}
    messages = {pair: each.message for pair, each in findings.items() if each}
    assert (len(pairs), len(messages)) == (62, 8)
    assert {org for (org, _), text in messages.items() if "rename" in text} == {"HPE", "Quanta_Cloud_Technology"}
    assert sorted(org for (org, _), text in messages.items() if "no README" in text) == ["Lambda", "Oracle", "Oracle"]
