"""The runs of one result come from one system."""

import pytest

from tests.jobs import in_turn, write_jobs
from tests.support import check_one, codes, finding


def result_on(folder, *platforms, **keys):
    jobs = in_turn(*({"submission_platform": platform} for platform in platforms))
    return check_one(write_jobs(folder, *jobs, name="result_{}.txt", **keys))


@pytest.mark.parametrize("division", ["closed", "open"])
def test_the_odd_platform_is_named_with_its_line(tmp_path, division):
    result = result_on(tmp_path, *["box"] * 4, "other", *["box"] * 5, submission_division=division)
    found = finding(result, "mixed-platforms")
    assert (found.severity, found.file, result.exit_code()) == ("warning", "result_4.txt", 0)
    assert '"other"' in (tmp_path / found.file).read_text().splitlines()[found.line - 1]


def test_another_spelling_or_none_is_no_other_platform(tmp_path):
    assert "mixed-platforms" not in codes(result_on(tmp_path, "Big Box", "big_box", None))
