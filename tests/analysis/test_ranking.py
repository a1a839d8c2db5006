import math

import pytest

from rcp_checker.analysis.ranking import Contender, Rank, ranks
from rcp_checker.submission.system import System


def system(accelerators=8, model="NVIDIA H100-SXM5-80GB"):
    return System("", {"number_of_nodes": 1, "accelerators_per_node": accelerators, "accelerator_model_name": model})


FIRST = Contender("a", "flux1", "closed", system(), 10.0)


def test_the_lowest_score_comes_first_and_equal_scores_share_a_place():
    scores = {"a": 12.0, "b": 10.0, "c": 12.0, "d": 13.0}
    found = ranks(FIRST._replace(path=path, score=score) for path, score in scores.items())
    assert {path: str(rank) for path, rank in found.items()} == {
        "a": "2 of 4",
        "b": "1 of 4",
        "c": "2 of 4",
        "d": "4 of 4",
    }


@pytest.mark.parametrize(
    "other",
    [{"benchmark": "rgat"}, {"division": "open"}, {"system": system(16)}, {"system": system(model="NVIDIA H200")}],
)
def test_unlike_systems_are_ranked_apart(other):
    assert ranks([FIRST, FIRST._replace(path="b", score=9.0, **other)]) == {"a": Rank(1, 1), "b": Rank(1, 1)}


@pytest.mark.parametrize("model", ["Nvidia H100 SXM5 80GB", "NVIDIA HGX H100"])
def test_the_spelling_of_a_model_makes_no_difference(model):
    other = FIRST._replace(path="b", score=9.0, system=system(model=model), division="Closed")
    assert ranks([FIRST, other])["a"] == Rank(2, 2)


@pytest.mark.parametrize(
    "lack",
    [
        {"score": None},
        {"score": math.nan},
        {"system": system(None)},
        {"system": system(model=None)},
        {"division": None},
    ],
)
def test_a_result_with_an_unknown_figure_has_no_rank(lack):
    assert ranks([FIRST, FIRST._replace(path="b", **lack), FIRST._replace(path="c", **lack)]) == {"a": Rank(1, 1)}
