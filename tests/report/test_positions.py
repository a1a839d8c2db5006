"""A position that a log does not give is said to be missing, and is not drawn."""

import pytest

from rcp_checker.judging.positions import without_positions, without_values
from rcp_checker.report.plot.figures import review_figure
from tests.support import START_MS, check_one, event, write_lines, write_result


def write_bert(folder, division="closed"):
    """Each eval has epoch_num 1, and the first run has only one."""
    for number in range(10):
        start = START_MS + number * 3_600_000
        keys = {"submission_benchmark": "bert", "submission_division": division, "global_batch_size": 448}
        qualities = [0.69, 0.70, 0.71, 0.721] if number else [0.721]
        lines = [
            *(event(key, value, start - 1) for key, value in (keys | {"seed": number}).items()),
            event("run_start", None, start),
            *(event("eval_accuracy", each, start + 9000 * at, epoch_num=1) for at, each in enumerate(qualities, 1)),
            event("train_samples", 2_850_000, start + 50_000),
            event("run_stop", None, start + 60_000, status="success"),
        ]
        write_lines(folder / f"result_{number}.txt", lines)
    return folder


@pytest.mark.parametrize(
    ("division", "from_samples", "missing"), [("closed", True, 0), ("open", True, 0), ("open", False, 10)]
)
def test_a_value_is_missing_where_it_is_only_the_constant_position(tmp_path, division, from_samples, missing):
    result = check_one(write_bert(tmp_path, division), "4.1", bert_train_samples=from_samples)
    assert (len(without_positions(result)), len(without_values(result))) == (10, missing)


def test_the_values_of_a_verdict_are_shown(tmp_path):
    result = check_one(write_bert(tmp_path), "4.1")
    assert (result.mean, without_values(result)) == (1, [])


def test_evals_that_move_have_positions(tmp_path):
    assert without_positions(check_one(write_result(tmp_path))) == []


def test_a_plot_draws_no_training_curve_and_says_why(tmp_path):
    result = check_one(write_bert(tmp_path), "4.1", bert_train_samples=True, pictures=True)
    axes = review_figure([result]).axes[2]
    assert not axes.lines and "evals have no position" in axes.texts[0].get_text().replace("\n", " ")
