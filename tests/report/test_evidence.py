"""The text of `--explain`."""

import pytest

from rcp_checker.report.document import Facts
from rcp_checker.report.views.evidence import explanation_blocks
from tests.support import FAILING, PASSING, STEP, check_one, rcp_check, write_result

NARROW_FAIL = [14 * STEP] * 9 + [15 * STEP]


def facts(folder, values, verbose=False):
    result = check_one(write_result(folder, values), explain=True)
    blocks = explanation_blocks(result, result.explanation, verbose)
    return {label: text for block in blocks if isinstance(block, Facts) for label, text in block.pairs}


def test_a_narrow_fail_shows_the_references_chance_and_says_whose_it_is(tmp_path):
    assert "the reference's chance of failing, and not this result's" in facts(tmp_path, NARROW_FAIL)["Bad luck"]


@pytest.mark.parametrize("values", [FAILING, PASSING], ids=["clear fail", "pass"])
def test_a_chance_that_explains_nothing_and_the_permutation_test_wait_for_verbose(tmp_path, values):
    more = facts(tmp_path, values, verbose=True).keys() - facts(tmp_path, values).keys()
    assert more == {"Bad luck", "Permutation test", "Fit"}
    (result,) = rcp_check(tmp_path, "--ruleset", "5.1", "--explain", "--format", "json").json["results"]
    assert 0 < result["explanation"]["permutation_p_value"] <= 1


def test_an_unfinished_result_shows_one_chance(tmp_path):
    shown = facts(tmp_path, PASSING[:6])
    assert "for this result" in shown["Chance of passing"] and not {"Bad luck", "Like the reference"} & shown.keys()


def test_logs_in_another_unit_get_no_interval(tmp_path):
    write_result(tmp_path, [1] * 10, step=0)
    words = rcp_check(tmp_path, "--ruleset", "5.1", "--explain", "--verbose").words
    assert "unit-mismatch" in words and "interval" not in words and "seem to count in another unit" in words
    assert check_one(tmp_path, explain=True).explanation.speedup_interval is None
