"""The summarizer's arithmetic, beside the official function."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlperf_logging.result_summarizer import result_summarizer

from tests.judging.verify.packages import write_runs
from tests.support import check_one


@settings(max_examples=20)
@given(st.lists(st.integers(1, 500), min_size=1, max_size=12), st.integers(0, 1))
def test_the_mean_is_the_official_one(tmp_path_factory, minutes, refused):
    folder = write_runs(tmp_path_factory.mktemp("runs"), minutes, broken=range(refused))
    theirs = result_summarizer._compute_olympic_average(minutes[refused:], refused, 1)
    assert check_one(folder, comply=True).official_score_minutes == pytest.approx(theirs)
