"""Which peers count for a run, and how those of an earlier round are carried over."""

import pytest

import rcp_checker
from rcp_checker.analysis.peers.build_peers import peers_of
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.peers import shipped_peers
from tests.support import START_MS, check_one, event, finding, write_lines, write_result


def write_like_peer(folder, benchmark, batch_size, until, scale=1, name=None):
    """Live jobs that follow the curves of a shipped peer, with their positions multiplied by `scale`."""
    peer = next(each for each in shipped_peers().peers if (each.benchmark, each.batch_size) == (benchmark, batch_size))
    for number, curve in enumerate(peer.curves[:5]):
        start = START_MS + number
        lines = [event("submission_benchmark", name or benchmark), event("global_batch_size", batch_size)]
        lines += [event("seed", number), event("run_start", None, start)]
        for position, quality in zip(peer.positions, curve, strict=False):
            if position <= until:
                lines.append(event("eval_accuracy", quality, start + position // 100, samples_count=position * scale))
        write_lines(folder / f"{number}.log", lines)
    return folder


def test_a_peer_keeps_what_the_reference_of_its_own_round_needed(tmp_path):
    (peer,) = peers_of([check_one(write_result(tmp_path)).assessment])
    assert peer.reference_mean == pytest.approx(178_859, abs=1)


@pytest.mark.parametrize(("ruleset", "stretch"), [("5.1.0", 1), ("6.1.0", 7_223_524 / 8_170_155)])
def test_peers_move_as_the_reference_has_moved(ruleset, stretch):
    curve = Catalog().curve("flux1", ruleset)
    assert [peer.stretch_to(curve, 512) for peer in shipped_peers().near(curve.benchmark, 512)] == pytest.approx(
        [stretch] * 3
    )


@pytest.mark.parametrize(("ruleset", "pace"), [("5.1", "ahead"), ("6.1", "usual")])
def test_runs_are_not_ahead_for_converging_like_a_faster_reference(tmp_path, ruleset, pace):
    write_like_peer(tmp_path, "flux1", 512, until=5_000_000, scale=0.88)
    (group,) = rcp_checker.runs(tmp_path, ruleset=ruleset, running=True).groups
    assert [run.pace for run in group.runs].count(pace) >= 4


@pytest.mark.parametrize(("batch_size", "count"), [(16, 0), (32, 1), (36, 1), (64, 0)])
def test_a_single_result_counts_only_at_its_own_batch_size(batch_size, count):
    assert len(shipped_peers().near(Catalog().benchmark("gpt_oss_20b"), batch_size)) == count


def test_three_results_count_at_another_batch_size():
    assert len(shipped_peers().near(Catalog().benchmark("flux1"), 256)) == 3


def test_logs_with_a_working_name_get_a_forecast_and_are_told_the_real_name(tmp_path):
    write_like_peer(tmp_path, "dlrmv4", 16384, until=72_000_000, name="hstu")
    (group,) = rcp_checker.runs(tmp_path, running=True).groups
    assert (group.benchmark, group.peer_runs) == ("dlrmv4", 20)
    assert all(75e6 < run.predicted.value < 100e6 for run in group.runs)
    assert '"dlrmv4"' in finding(group, "official-differs").message
    plan = rcp_checker.plan("dlrmv4", from_=tmp_path)
    assert plan.options[0].throughput == pytest.approx(100_000, rel=0.01)
    assert any('must log the name "dlrmv4"' in note for note in plan.notes)
