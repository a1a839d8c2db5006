"""What a forecast rests on, how wide it is, and what it leaves out."""

import pytest

import rcp_checker
from rcp_checker.analysis.forecast.pace import grid_at, model_at
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.peers import shipped_peers
from tests.support import STEP, check_one, rcp_tool, write_jobs

CURVE = Catalog().curve("llama31_8b", "5.1.0")
FINE = {"step": STEP // 4, "seen": 28}


def group_of(folder, *jobs, peers=None, **shared):
    (group,) = rcp_checker.runs(write_jobs(folder, *jobs, **shared), ruleset="5.1", peers=peers).groups
    return group


def width(group):
    return group.runs[0].predicted.high - group.runs[0].predicted.low


@pytest.mark.parametrize("seen", [0, 1])
def test_without_evidence_the_chance_is_the_references_and_the_text_says_so(tmp_path, seen):
    group = group_of(tmp_path, {"seen": seen}, needed=11.5, name="result_{}.txt")
    (reference,) = rcp_checker.show("llama31_8b", ruleset="5.1", batch_size=[32]).at
    assert group.chance_basis == "reference"
    assert group.chance_to_pass == pytest.approx(1 - reference.fail_probability_averaged)
    assert "only the reference's chance" in rcp_tool("runs", tmp_path, "--ruleset", "5.1").words
    assert check_one(tmp_path, explain=True).explanation.outlook.chance_basis == "reference"


def test_a_run_without_a_pace_is_evidence_once_others_would_have_converged(tmp_path):
    no_curves = write_jobs(tmp_path / "peers", {"batch_size": 1024})
    early, late = (group_of(tmp_path / str(seen), {"seen": seen}, needed=19, peers=no_curves) for seen in (7, 17))
    assert (early.chance_basis, late.chance_basis, late.runs[0].pace) == ("reference", "runs", None)


def test_it_says_why_no_run_has_a_pace(tmp_path):
    assert [each.figure for each in group_of(tmp_path / "early", {"seen": 1}).withheld] == ["pace"]
    assert group_of(tmp_path / "halfway", {"seen": 7}).withheld == ()


def test_peers_at_another_batch_size_widen_the_interval(tmp_path):
    def with_peers_at(size):
        stretch = CURVE.typical_at(size) / CURVE.typical_at(32)
        jobs = ({"needed": (14 + index / 6) * stretch} for index in range(8))
        return group_of(tmp_path / "own", FINE, peers=write_jobs(tmp_path / str(size), *jobs, batch_size=size))

    assert width(with_peers_at(64)) > 1.2 * width(with_peers_at(32))


def test_one_odd_result_among_the_peers_changes_nothing(tmp_path):
    def with_peers(name, *ends):
        for number, needed in enumerate(ends):
            jobs = ({"needed": needed + index / 3, "seed": 10 * number + index} for index in range(4))
            write_jobs(tmp_path / name / str(number), *jobs, age_minutes=100 * (number + 1), opt_name=str(number))
        return group_of(tmp_path / "own", FINE, peers=tmp_path / name)

    usual, with_odd = with_peers("usual", 14, 14.2, 14.4), with_peers("odd", 14, 14.2, 14.4, 24)
    assert (with_odd.peer_runs, with_odd.runs[0].predicted) == (12, usual.runs[0].predicted)


def test_the_table_can_say_how_far_results_lie_apart():
    curve = Catalog().curve("llama31_405b", "5.1.0")
    model = model_at(curve, 1152, shipped_peers(), grid_at(curve, 1152))
    assert model.population.between == pytest.approx(0.09, abs=0.005)


def test_one_eval_gives_only_a_rough_score_unless_another_run_shows_the_speed(tmp_path):
    def reach(name, *jobs):
        low, high = group_of(tmp_path / name, *jobs).score_interval
        return high / low

    assert reach("one", {"seen": 1}) > 2
    assert reach("two", {"seen": 2}) < 1.3 and reach("both", {"seen": 1}, {"seen": 2}) < 1.3
