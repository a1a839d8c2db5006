"""What is read from the training loss. The logs are generated from the shipped figures."""

import math
import re
import time

import numpy as np
import pytest

from rcp_checker import check, compare, runs
from rcp_checker.analysis.peers.loss import LOSSES_FILE, shipped_losses
from rcp_checker.report.plot.changes import comparison_figure
from scripts import make_peers
from tests.jobs import job_lines, time_of
from tests.support import event, rcp_check, write_lines

BATCH = 16384
DEEPSEEK = "deepseekv3_671b"


def usual_loss(benchmark, batch_size):
    peer = next(each for each in shipped_losses().peers if (each.benchmark, each.batch_size) == (benchmark, batch_size))
    return lambda position: float(np.interp(position, peer.positions[: len(peer.curves[0])], peer.curves[0]))


def write_set(folder, steps=18, scale=1, change=lambda step, loss: loss, *, ended=False, curve=None, **settings):
    """Three runs that need `scale` times the usual training. If `ended`, their last step met the target."""
    keys = {"submission_benchmark": DEEPSEEK, "global_batch_size": BATCH} | settings
    batch_size = keys["global_batch_size"]
    curve = curve or usual_loss(keys["submission_benchmark"], batch_size)
    for number in range(3):
        start = round(1000 * time.time()) - 1000 * (steps + 10 + number)
        lines = [event(key, value, start) for key, value in (keys | {"seed": number, "run_start": None}).items()]
        for step in range(1, steps + 1):
            loss, samples = change(step, curve(step * batch_size / scale)), step * batch_size
            lines.append(
                event("tracked_stats", {"reduced_train_loss": loss}, start + 1000 * step, samples_count=samples)
            )
        for step, quality in ((steps - 1, 3.62), (steps, 3.59)) if ended else ():
            lines.append(event("eval_accuracy", quality, start + 1000 * step, samples_count=step * batch_size))
        lines += [event("run_stop", None, start + 1000 * steps, status="success")] * ended
        write_lines(folder / f"result_{number}.txt", lines)
    return folder


def group_of(folder, **options):
    (group,) = runs(folder, running=True, comply=False, **options).groups
    return group


def paces(group):
    return {run.pace for run in group.runs}


OTHER_CODES = [(1, 0), (1, -0.3), (1, 0.3), (1.3, 0), (0.5, 0)]


@pytest.mark.parametrize(("factor", "offset"), OTHER_CODES)
@pytest.mark.parametrize(("scale", "pace"), [(0.9, "ahead"), (1, "usual"), (1.1, "behind")])
def test_the_pace_before_any_eval_follows_the_speed_and_no_offset(tmp_path, factor, offset, scale, pace):
    group = group_of(write_set(tmp_path, scale=scale, change=lambda _, loss: factor * loss + offset))
    assert paces(group) == {pace} and group.chance_basis == "runs"
    assert (group.chance_to_pass < 0.5) == (pace == "ahead")
    assert group.runs[0].predicted.value == pytest.approx(max(765_952 * scale, 43 * BATCH), rel=0.06)


@pytest.mark.parametrize("extra", [lambda step: 0.3 * (step == 2), lambda step: 0.2 * math.exp(-step / 3)])
def test_a_higher_start_is_no_lead(tmp_path, extra):
    assert paces(group_of(write_set(tmp_path, change=lambda step, loss: loss + extra(step)))) == {"usual"}


def test_there_is_no_pace_in_the_warm_up(tmp_path):
    assert paces(group_of(write_set(tmp_path, steps=8, scale=0.8))) == {None}


def test_where_no_replay_supports_it_the_loss_claims_nothing(tmp_path):
    group = group_of(write_set(tmp_path, 2500, 0.7, submission_benchmark="gpt_oss_20b", global_batch_size=32))
    assert paces(group) == {None} and group.chance_basis == "reference"


def test_own_peers_give_the_loss_to_go_by(tmp_path):
    def own(position):
        return 5 * math.exp(-position / 2e5) + 3

    earlier = write_set(tmp_path / "earlier", 47, ended=True, curve=own)
    for scale, pace in ((1, "usual"), (0.85, "ahead")):
        assert paces(group_of(write_set(tmp_path / "now", scale=scale, curve=own), peers=earlier)) == {pace}


def diverged(group):
    return [(each.file, each.line) for each in group.findings if each.code == "diverged"]


def test_nan_is_told_at_its_first_step_and_counts_against_the_set(tmp_path):
    group = group_of(write_set(tmp_path, 5, change=lambda step, loss: math.nan if step == 5 else loss))
    assert sorted(diverged(group)) == [(f"result_{number}.txt", 9) for number in range(3)]
    assert group.chance_to_pass == 0 and not group.too_fast


@pytest.mark.parametrize(
    ("bad", "steps", "told"),
    [(8, (16, 17, 18), True), (11, (18,), False), (11, (12, 13, 14), False), (math.nan, (9,), False)],
)
def test_a_rise_that_lasts_is_told_and_a_spike_is_not(tmp_path, bad, steps, told):
    group = group_of(write_set(tmp_path, change=lambda step, loss: bad if step in steps else loss))
    assert bool(diverged(group)) == told == (group.chance_to_pass == 0)


@pytest.mark.parametrize(("last", "answer"), [(math.nan, "stop"), (80, "stop"), (6, "go")])
def test_two_runs_that_diverge_stop_the_gate(tmp_path, last, answer):
    for number in range(2):
        lines = job_lines(number, seen=0)
        losses = enumerate([9, 8, 7, 6.5, last, last, last], 1)
        lines += [event("train_loss", loss, time_of(lines[-1]), samples_count=320 * step) for step, loss in losses]
        write_lines(tmp_path / f"job-{number}.out", lines)
    assert runs(tmp_path, ruleset="5.1", running=True).gate == answer


@pytest.mark.parametrize(
    ("scale", "offset", "course"), [(1, 0, "within"), (1, -0.2, "offset"), (0.85, 0, "below"), (1.15, 0, "above")]
)
def test_explain_says_how_the_loss_stands_to_the_references(tmp_path, scale, offset, course):
    write_set(tmp_path, round(47 * scale), scale, lambda _, loss: loss + offset, ended=True)
    loss = check(tmp_path, explain=True)[0].explanation.loss
    assert (loss.whose, loss.course) == ("reference", course)
    assert loss.offset == (pytest.approx(offset, abs=0.02) if offset else None)
    assert (loss.position is not None and 5 * BATCH < loss.position < 12 * BATCH) == (scale != 1)


def write_failing(folder):
    precisions = {"lowest_numerical_precision_in_linear": "fp8", "lowest_numerical_precision_in_attn": "bfloat16"}
    return write_set(folder, 40, 0.85, ended=True, opt_base_learning_rate=5e-5, **precisions)


def test_among_several_results_only_those_that_do_not_pass_get_their_loss(tmp_path):
    write_failing(tmp_path / "fast")
    write_set(tmp_path / "usual", 47, ended=True)
    results = check(tmp_path, explain=True)
    assert [(each.status, each.explanation.loss is not None) for each in results] == [("fail", True), ("pass", False)]
    assert [each.explanation.loss_was_read for each in results] == [True, False]
    assert "not logged" not in rcp_check(tmp_path, "--explain").words


def test_the_appeal_has_its_figures(tmp_path):
    (result,) = rcp_check(write_failing(tmp_path), "--explain", "--format", "json").json["results"]
    explanation = result["explanation"]
    assert explanation["normalised_score_minutes"] == pytest.approx(40 / 60 * 765_952 / (40 * BATCH))
    settings = {each["key"]: (each["value"], *each["reference"]) for each in explanation["settings"]}
    assert settings["opt_base_learning_rate"] == (5e-5, 2.4e-5)
    assert settings["lowest_numerical_precision_in_linear"] == ("fp8", "BF16")


@pytest.mark.parametrize("format", ["text", "markdown", "html"])
def test_the_appeal_begins_with_the_cause_and_ends_with_the_submitters_part(tmp_path, format):
    text = " ".join(rcp_check(write_failing(tmp_path), "--explain", "--format", format).out.split())
    text = re.sub("<.*?>", "", text.partition("<article")[2]) or text
    parts = ["Likely cause", "rate is 5e-05", "linear is", "Next:", "Shortfall", "Normalised score", "median loss"]
    places = [text.index(part) for part in (*parts, "Settings and precisions", "count of parameters")]
    assert places == sorted(places) and "attn is" not in text


def test_a_loss_that_is_lower_before_any_training_is_not_laid_to_the_training(tmp_path):
    halved = write_set(tmp_path / "halved", 40, 0.85, lambda _, loss: loss / 2, ended=True)
    said = [" ".join(rcp_check(each, "--explain").out.split()) for each in (halved, write_failing(tmp_path / "fast"))]
    assert ["look at the training" in text for text in said] == [False, True]


def test_a_result_that_passes_needs_no_appeal(tmp_path):
    assert "only the submitter" not in rcp_check(write_set(tmp_path, 47, ended=True), "--explain").out


def test_compare_draws_the_loss_of_both_sides(tmp_path):
    comparison = compare(write_set(tmp_path / "a", 47, ended=True), write_failing(tmp_path / "b"))
    lines = comparison_figure(comparison).axes[-1].lines
    ends = [(line.get_label(), line.get_xdata()[-1]) for line in lines]
    assert ends == [("base", 47 * BATCH)] * 3 + [("candidate", 40 * BATCH)] * 3


def test_the_shipped_losses_are_small_and_credited():
    assert LOSSES_FILE.stat().st_size < 400 << 10 and "Apache" in shipped_losses().credit


def test_the_shipped_losses_are_current(published, reference_logs):
    assert make_peers.make_losses(published / "training_results_v5.1", reference_logs) == LOSSES_FILE.read_bytes()


def test_a_loss_that_is_logged_by_step_tells_how_far_the_run_is(tmp_path):
    for path in write_set(tmp_path).iterdir():
        path.write_text(re.sub(r'"samples_count": (\d+)', lambda m: f'"step": {int(m[1]) // BATCH}', path.read_text()))
    assert {run.position for run in group_of(tmp_path).runs} == {18 * BATCH}
