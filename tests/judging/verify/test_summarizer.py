"""The summarizer's arithmetic, beside the official function."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mlperf_logging.result_summarizer import result_summarizer

from rcp_checker.judging.verify.summarizer import Span, counted_spans, mean, minutes_to_train_all


def spans(*minutes):
    return [Span(f"result_{number}.txt", 1000, 1000 + 60_000 * each) for number, each in enumerate(minutes)]


@pytest.mark.parametrize(("refused", "kept"), [(0, [2, 3]), (1, [2, 3, 9]), (2, [])])
def test_a_refused_log_takes_the_place_of_the_slowest_run(refused, kept):
    assert [span.minutes for span in counted_spans(spans(9, 1, 3, 2), refused, trim=1)] == kept


@given(st.lists(st.integers(1, 500), max_size=12), st.sampled_from([1, 4]), st.data())
def test_the_mean_is_the_official_one(minutes, trim, data):
    refused = data.draw(st.integers(0, trim))
    ours = mean([span.minutes for span in counted_spans(spans(*minutes), refused, trim)])
    assert ours == pytest.approx(result_summarizer._compute_olympic_average(list(minutes), refused, trim))


def test_weak_scaling_runs_from_the_first_start_to_the_last_stop():
    models = [Span("a", 60_000, 180_000), Span("b", 0, 120_000)]
    assert minutes_to_train_all(models, least=2) == 3
    assert minutes_to_train_all(models, least=3) is None
