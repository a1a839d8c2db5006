"""A submission that is still packed is not passed over in silence, whatever lies beside its archive."""

import pytest

import rcp_checker
from tests.judging.verify.packages import write_package, write_runs
from tests.support import write_lines

CODE = "benchmarks/llama31_8b/README.md"


@pytest.mark.parametrize(
    ("files", "is_lost"),
    [
        (["results.tar.gz"], True),
        (["results/box.tar.gz"], True),
        ([CODE, "results.tar.gz"], True),
        ([CODE, "results/box.zip"], True),
        (["README.md", ".gitignore", "all.tgz", "all.tgz.sha256"], True),
        (["run.sh", "tool.tar.gz"], False),
        (["run.sh", "results/old.zip"], False),
        (["benchmarks/llama31_8b/library.tar.gz"], False),
        ([CODE, "benchmarks.tar.gz"], False),
    ],
)
def test_package_accepts_no_folder_with_a_packed_submission(tmp_path, files, is_lost):
    write_package(tmp_path / "Good")
    for name in files:
        write_lines(tmp_path / "Other" / name, ["Generated."])
    outcome = rcp_checker.package(tmp_path, ruleset="5.1")
    assert [each.exit_code() > 0 for each in outcome.submissions] == [False] + [True] * is_lost
    assert (outcome.exit_code(), sum("archive" in each.message for each in outcome.findings)) == (is_lost, is_lost)


@pytest.mark.parametrize("folder", ["Results", "Org/results", "second"])
def test_logs_beside_an_organisations_results_are_named(tmp_path, folder):
    write_package(tmp_path / "Org")
    write_runs(tmp_path / "Org" / folder / "other" / "llama31_8b", minutes=[20])
    write_runs(tmp_path / "Org" / "benchmarks" / "llama31_8b" / "examples", minutes=[30])
    outcome = rcp_checker.package(tmp_path, ruleset="5.1")
    assert [(each.code, each.subject) for each in outcome.findings] == [("passed-over", folder.partition("/")[0])]
    assert outcome.accepted and not rcp_checker.package(tmp_path, ruleset="5.1", strict=True).accepted
