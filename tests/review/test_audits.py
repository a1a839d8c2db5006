"""Consecutive runs, and runs that are submitted again in a later round."""

import json

import pytest

from rcp_checker import check
from tests.support import PASSING, check_one, codes, event, finding, run_lines, write_lines, write_submission


def with_seeds(folder, seeds):
    for number, (value, seed) in enumerate(zip(PASSING, seeds, strict=True)):
        lines = run_lines(value, number)
        lines[5:6] = [event("seed", each) for each in (seed if isinstance(seed, tuple) else [seed])]
        write_lines(folder / f"result_{number}.txt", lines)
    return check_one(folder)


@pytest.mark.parametrize(
    ("seeds", "said"),
    [
        ([0, 1, 2, 3, 5, 6, 7, 8, 9, 11], "holds 10 of those 12 runs. No log has 4, 10."),
        ([500, 501, 502, 505, 507, 510, 512, 514, 519, 518], "from 500 to 519, and the result holds 10 of those 20"),
        ([10 * n for n in (1, 2, 3, 4, 5, 6, 7, 8, 9, 11)], "No log has 100."),
        ([(8 * n, 8 * n + 1) for n in (1, 2, 3, 4, 5, 6, 7, 8, 9, 11)], "No log has 80."),
    ],
)
def test_a_counter_with_holes_is_a_note(tmp_path, seeds, said):
    result = with_seeds(tmp_path, seeds)
    assert said in finding(result, "seed-gaps").message and result.exit_code(strict=True) == 0


@pytest.mark.parametrize(
    "seeds",
    [
        range(7, 17),
        range(0, 100, 10),
        [1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1030],
        [7, 3, 11, 1, 13, 5, 21, 2, 17, 9],
        [100, 2100, 101, 2101, 102, 2102, 103, 2103, 104, 2104],
        [*range(100, 118, 2), "abc"],
    ],
    ids=["whole", "a stride", "one far off", "chosen by hand", "two counters", "no number"],
)
def test_other_seeds_raise_nothing(tmp_path, seeds):
    assert "seed-gaps" not in codes(with_seeds(tmp_path, seeds))


def test_eight_published_results_have_holes(published_results):
    found = [each for each in published_results.values() if "seed-gaps" in codes(each) and each.ruleset == "5.1.0"]
    assert len(found) == 8 and sum("10 of those 20" in finding(each, "seed-gaps").message for each in found) == 1


def resubmitted(tmp_path, *descriptions):
    """The same runs in 5.0 under all but the last description, and in 5.1 under the last."""
    for index, description in enumerate(descriptions):
        root = tmp_path / f"training_results_v5.{int(index == len(descriptions) - 1)}" / "Org"
        write_submission(root, system=f"box{index}", benchmark="llama2_70b_lora", batch_size=8)
        write_lines(root / "systems" / f"box{index}.json", [json.dumps({"division": "closed"} | description)])
    return check(tmp_path)


def test_resubmitted_runs_on_a_system_that_changed(tmp_path):
    notes = "A long remark that both descriptions share for more than eighty characters, before its end, "
    old, new = resubmitted(tmp_path, {"cpu": "A", "notes": notes + "one"}, {"cpu": "B", "notes": notes + "two", "n": 1})
    warning = finding(new, "system-changed")
    assert (warning.severity, warning.file.endswith("box1.json"), "system-changed" in codes(old)) == (
        "warning",
        True,
        False,
    )
    assert all(
        part in warning.message for part in ("cpu was 'A' and is 'B'", "end, one'", "end, two'", "n was nothing")
    )


@pytest.mark.parametrize("earlier", [[{"a": 1, "b": 2}], [{"a": 5}, {"a": 1, "b": 2}]], ids=["one", "one of two"])
def test_resubmitted_runs_on_the_same_system(tmp_path, earlier):
    found = codes(resubmitted(tmp_path, *earlier, {"b": 2, "a": 1})[-1])
    assert "resubmitted" in found and "system-changed" not in found
