import math
import subprocess
import sys

import pytest

from rcp_checker import check
from rcp_checker.mllog.follower import Follower
from rcp_checker.mllog.loss_of import loss_of
from rcp_checker.mllog.reader import LogRequest
from rcp_checker.mllog.source import LogSource
from tests.support import edit, event, write_lines, write_result


def run_with(folder, lines, before=()):
    def change(old):
        start = next(number for number, line in enumerate(old) if '"run_start"' in line)
        return [*old[:start], *before, old[start], *lines, *old[start + 1 :]]

    edit(write_result(folder) / "result_0.txt", change)
    return check(folder)[0].assessment.runs[0]


STYLES = {
    "event": lambda step, loss: event("train_loss", loss, samples_count=32 * step),
    "from zero": lambda step, loss: event("train_loss", loss, samples_count=32 * (step - 1)),
    "field": lambda step, loss: event("tracked_stats", {"reduced_train_loss": loss}, step=7, samples_count=32 * step),
    "steps": lambda step, loss: event("tracked_stats", {"train_loss": loss}, step=step),
    "samples as step": lambda step, loss: event("tracked_stats", {"loss": str(loss)}, step=32 * step),
}


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("ranks", [1, 3])
def test_each_way_to_log_it_gives_the_same_curve(tmp_path, style, ranks):
    steps = (1, 2, 1000, 5000)
    lines = [STYLES[style](step, 9 - math.log10(step)) for step in steps for _ in range(ranks)]
    other = [event("tracked_stats", {"loss_scale": 4096}, step=3), event("train_loss", None, samples_count=64)]
    curve = loss_of(run_with(tmp_path, [*lines, *other], before=[STYLES[style](3, 99)]))
    assert curve.positions == tuple(32 * step for step in steps)
    assert [each.position for each in curve.latest] == [32 * step for step in steps[1:]]
    assert curve.losses == pytest.approx([9 - math.log10(step) for step in steps])


def test_steps_that_are_multiples_of_the_batch_size_are_told_by_the_evals(tmp_path):
    lines = [STYLES["steps"](step, 4) for step in (32, 3200)]
    assert loss_of(run_with(tmp_path, lines)).positions == (1024, 102400)


@pytest.mark.parametrize("bad", [math.nan, math.inf, "NaN", 1e300])
def test_the_first_of_several_nans_is_kept(tmp_path, bad):
    curve = loss_of(run_with(tmp_path, [STYLES["event"](step, 4 if step < 3 else bad) for step in range(1, 20)]))
    assert curve.losses == (4, 4) and curve.latest[-1].position == 96 and math.isnan(curve.latest[-1].loss)


def test_a_growing_log_is_thinned_and_a_relaunch_starts_anew(tmp_path):
    path = tmp_path / "job.log"
    write_lines(path, [event("run_start"), *(STYLES["event"](step, 5) for step in range(1, 101))])
    follower = Follower(LogRequest(LogSource.of(str(path)), "job.log"), position_keys=["samples_count"])
    early = follower.poll().attempt.loss

    def grown(lines):
        with path.open("a") as stream:
            stream.writelines(line + "\n" for line in lines)
        return follower.poll().attempt.loss.curve(32)

    late = grown(STYLES["event"](step, 4) for step in range(101, 20_001))
    assert early.curve(32).latest[-1].position == 3200 and set(early.curve(32).losses) == {5}
    assert late.latest[-1].position == 640_000 and late.losses[-1] == 4 and len(late.positions) < 400
    assert grown([event("run_start", time_ms=2e12), STYLES["event"](1, 7)]).losses == (7,)


def test_a_log_that_now_holds_another_run_has_no_loss(tmp_path):
    run = run_with(tmp_path, [STYLES["event"](1, 4)])
    write_lines(tmp_path / "result_0.txt", [event("run_start", time_ms=5), STYLES["event"](1, 9)])
    assert not loss_of(run).positions


def test_a_plain_check_does_not_load_the_reader_of_losses(tmp_path):
    code = "import sys, rcp_checker; rcp_checker.check(sys.argv[1]); sys.exit('rcp_checker.mllog.loss' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, str(write_result(tmp_path))], check=False).returncode == 0
