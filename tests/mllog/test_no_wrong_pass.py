"""A set that fails, and would pass if its first run were taken for a crash. No harm to that log may make it pass."""

import gzip
import json

import pytest

from rcp_checker import check
from tests.support import START_MS, STEP, check_one, codes, edit, event, finding, run_lines, write_lines, write_result

BARELY_FAILING = [13 * STEP] + [14 * STEP] * 7 + [15 * STEP, 16 * STEP]


@pytest.fixture
def log(tmp_path):
    assert check_one(write_result(tmp_path, [None, *BARELY_FAILING[1:]])).status == "pass"
    assert check_one(write_result(tmp_path, BARELY_FAILING)).status == "fail"
    return tmp_path / "result_0.txt"


def cause(log):
    result = check_one(log.parent)
    assert (result.status, result.exit_code(), result.findings[0].file) == ("error", 2, log.name)
    return result.findings[0]


NO_LOGS = {
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-32": lambda text: text.encode("utf-32-be"),
    "pointer": lambda text: b"version 1\noid sha256:00\nsize 2000\n",
    "archive": lambda text: gzip.compress(text.encode()),
    "wrapped": lambda text: "".join(json.dumps({"log": line}) + "\n" for line in text.splitlines()).encode(),
    "zeros": lambda text: bytes(len(text)),
}


@pytest.mark.parametrize("kind", NO_LOGS)
def test_a_file_without_events(log, kind):
    log.write_bytes(NO_LOGS[kind](log.read_text()))
    assert cause(log).code == "no-events"


@pytest.mark.parametrize("status", [{}, {"status": None}, {"status": "finished"}, {"status": True}])
def test_a_stop_without_a_known_status(log, status):
    edit(log, lambda lines: [*lines[:-1], event("run_stop", **status)])
    assert (cause(log).code, cause(log).line) == ("unknown-status", len(log.read_text().splitlines()))


def test_a_stop_that_other_output_cuts_in_two_anywhere(log):
    *lines, stop = log.read_text().splitlines()
    for place in range(1, len(stop), 3):
        write_lines(log, [*lines, stop[:place], "rank 3: done", stop[place:], "bye"])
        assert (cause(log).code, cause(log).line - len(lines) in (1, 3)) == ("damaged-event", True)


@pytest.mark.parametrize("filler", ["\0", " ", "#"])
def test_a_converging_eval_that_was_overwritten(log, filler):
    edit(log, lambda lines: [*lines[:-2], filler * len(lines[-2]), lines[-1]])
    assert (cause(log).code, cause(log).line) == ("no-eval", len(log.read_text().splitlines()))


@pytest.mark.parametrize("kept", [0, 60, 120])
def test_a_log_that_met_the_target_and_has_no_stop(log, kept):
    edit(log, lambda lines: [*lines[:-1], lines[-1][:kept]])
    result = check_one(log.parent)
    assert (result.status, result.exit_code()) == ("pass", 1)
    assert "the mean would be 173,568 samples, and the verdict fail" in finding(result, "uncounted-convergence").message


def test_two_such_logs_say_so_too(log):
    for path in (log, log.with_name("result_1.txt")):
        edit(path, lambda lines: lines[:-1])
    result = check_one(log.parent)
    assert result.status == "invalid" and "verdict fail" in finding(result, "uncounted-convergence").message


@pytest.mark.parametrize("skew_ms", [0, 7, -7, 90_000])
@pytest.mark.parametrize("cut", [1, 2, 3])
@pytest.mark.parametrize("complete_first", [True, False])
def test_ranks_files_joined_end_to_end(log, skew_ms, cut, complete_first):
    whole = log.read_text().splitlines()
    other = [line.replace(str(START_MS), str(START_MS + skew_ms)) for line in whole[:-cut]]
    write_lines(log, whole + other if complete_first else other + whole)
    result = check_one(log.parent)
    assert (result.status, result.runs[0].value) == ("fail", 13 * STEP)
    assert result.runs[0].minutes == pytest.approx(10, abs=1.5) and result.exit_code() == 1


def leg(evals, start_minute, number=0, stop=True):
    """It trains one interval a minute."""
    start = START_MS + number * 3_600_000 + start_minute * 60_000
    lines = [event("init_start", None, start - 9), *run_lines(STEP, number)[:1], *run_lines(STEP, number)[2:6]]
    lines.append(event("run_start", None, start))
    for done, at in enumerate(evals, 1):
        lines.append(event("eval_accuracy", 3.2 if at == 15 else 3.5, start + done * 60_000, samples_count=at * STEP))
    return lines + [event("run_stop", None, start + len(evals) * 60_000, status="success")] * stop


@pytest.mark.parametrize(
    ("first", "last", "resumed"),
    [
        (range(1, 9), range(9, 16), True),
        (range(1, 9), range(6, 16), True),
        (range(1, 15), [15], True),
        (range(1, 9), range(1, 16), False),
        ([], range(1, 16), False),
        ([0], range(1, 16), False),
        ([0.01], range(1, 16), False),
    ],
)
def test_only_a_run_that_takes_up_from_a_checkpoint_is_resumed(tmp_path, first, last, resumed):
    for number in range(10):
        write_lines(tmp_path / f"result_{number}.txt", leg(range(1, 16), 0, number))
    write_lines(tmp_path / "result_0.txt", (leg(first, -30, stop=False) if first is not None else []) + leg(last, 0))
    result = check_one(tmp_path)
    assert (result.status, result.score_minutes) == ("pass", None if resumed else 15)
    assert ("resumed-run" in codes(result), result.exit_code()) == (resumed, resumed)


@pytest.mark.parametrize(("first", "last"), [(None, range(9, 16)), ([], range(4, 16))])
def test_a_resume_that_only_the_other_runs_suggest_is_a_guess_and_keeps_the_score(tmp_path, first, last):
    for number in range(10):
        write_lines(tmp_path / f"result_{number}.txt", leg(range(1, 16), 0, number))
    write_lines(tmp_path / "result_0.txt", (leg(first, -30, stop=False) if first is not None else []) + leg(last, 0))
    result = check_one(tmp_path)
    assert (result.status, result.score_minutes, result.exit_code()) == ("pass", 15, 0)
    guess = finding(result, "resumed-run")
    assert (guess.severity, guess.file, "is a guess" in guess.message) == ("warning", "result_0.txt", True)


def test_checkpoints_that_are_evaluated_later_show_no_resume(tmp_path):
    def attempt(number, checkpoints):
        start = START_MS + number * 10**8
        head = run_lines(STEP, 0, benchmark="stable_diffusion", batch_size=512)[2:5]
        evals = [
            event(
                "eval_accuracy", good if at == 5 else poor, start + 3_600_000, samples_count=at * 512_000, metric=name
            )
            for at in checkpoints
            for name, poor, good in (("FID", 120, 88), ("CLIP", 0.1, 0.16))
        ]
        stop = event("run_stop", None, start + 2_700_000, status="success" if 5 in checkpoints else "aborted")
        return [*head, event("run_start", None, start), *evals, stop]

    for number in range(10):
        write_lines(tmp_path / f"result_{number}.txt", attempt(number, range(5 if number == 1 else 1, 6)))
    write_lines(tmp_path / "result_0.txt", attempt(-1, range(1, 4)) + attempt(0, range(4, 6)))
    result = check_one(tmp_path, "4.1")
    assert (result.minutes, result.exit_code(), "resumed-run" in codes(result)) == (45, 0, False)


@pytest.mark.parametrize("status", [{}, {"status": "fail"}, {"status": "failure"}, {"status": False}])
def test_a_run_that_never_met_the_target_did_not_converge_whatever_its_status(log, status):
    edit(log, lambda lines: [*lines[:-2], event("run_stop", None, START_MS + 600_000, **status)])
    result = check_one(log.parent)
    assert (result.status, result.exit_code(), [run.converged for run in result.runs].count(False)) == ("pass", 0, 1)


@pytest.mark.parametrize("how", ["damaged", "after the stop"])
def test_an_unknown_status_is_an_error_if_an_eval_may_have_met_the_target(log, how):
    *lines, last, _ = log.read_text().splitlines()
    stop = event("run_stop", None, START_MS + 600_000, status="fail")
    write_lines(log, [*lines, last[:-30], stop] if how == "damaged" else [*lines, stop, last])
    assert cause(log).code == "unknown-status"


def test_a_launch_that_died_before_its_start_is_no_resume(log):
    edit(log, lambda lines: [event("init_start", None, START_MS - 10**7), *lines[2:5], *lines])
    assert (codes(result := check_one(log.parent)), result.minutes) == ([], 10)


def test_what_looks_like_a_result_is_named(tmp_path):
    write_lines(tmp_path / "packed" / "result_0.txt.zst", ["?"])
    write_lines(write_result(tmp_path / "some") / "result_10.log", ["?"])
    write_lines(tmp_path / "some" / "result_1.log", ["another form of a log that is read"])
    (tmp_path / "some" / "result_11.txt").mkdir()
    packed, some = check(tmp_path, ruleset="5.1")
    assert packed.status == "error" and "result_0.txt.zst" in packed.reason
    assert [(each.code, each.file) for each in some.findings] == [
        ("passed-over", f"result_{n}") for n in ("11.txt", "10.log")
    ]


@pytest.mark.parametrize("name", ["LLAMA31_8B", "llama31-8b", "Llama3.1 8B"])
def test_other_spellings_of_a_benchmark(tmp_path, name):
    write_lines(write_result(tmp_path) / "result_4.txt", run_lines(15 * STEP, 4, benchmark=name))
    result = check_one(tmp_path, benchmark=name)
    assert (result.status, result.benchmark) == ("pass", "llama31_8b")
    assert finding(result, "official-differs").place == "result_4.txt:3"


@pytest.mark.parametrize(
    ("seconds_later", "evals_later", "lost"),
    [(1, None, False), (25, None, False), (35, None, True), (1, 0, False), (1, 0.4, False), (1, 1, True)],
)
def test_a_success_that_misses_the_target_lost_its_eval_only_if_it_trained_on(
    tmp_path, seconds_later, evals_later, lost
):
    place = {} if evals_later is None else {"samples_count": (14 + evals_later) * STEP}
    stop = event("run_stop", None, START_MS + 14 * 60_000 + seconds_later * 1000, status="success", **place)
    result = check_one(write_lines(tmp_path / "result_0.txt", [*leg(range(1, 15), 0, stop=False), stop]))
    assert codes(result) == ["no-eval" if lost else "target-not-met"]


def test_a_late_first_eval_is_no_resume_on_a_faster_node(tmp_path):
    for number in range(10):
        write_lines(tmp_path / f"result_{number}.txt", leg(range(1, 16), 0, number))
    head = leg([], 0, stop=False)
    evals = [
        event("eval_accuracy", 3.9 - at / 24, START_MS + at * 30_000, samples_count=at * STEP) for at in range(4, 16)
    ]
    write_lines(
        tmp_path / "result_0.txt", [*head, *evals, event("run_stop", None, START_MS + 450_000, status="success")]
    )
    assert "resumed-run" not in codes(check_one(tmp_path))
