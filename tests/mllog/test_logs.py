"""Logs as they are in daily work: each gives the clean log's result, or says what is wrong and where."""

import bz2
import gzip
import lzma
import math
import os
import tracemalloc

import pytest

from rcp_checker.mllog import events, reader, source
from tests.support import (
    PASSING,
    START_MS,
    STEP,
    check_one,
    codes,
    edit,
    event,
    finding,
    run_lines,
    write_lines,
    write_result,
)

EVAL_LINE, STOP_LINE = 22, 23


def each_line(change):
    return lambda data: b"".join(change(line) for line in data.splitlines(keepends=True))


def before_stop(text):
    return each_line(lambda line: text.encode() + b"\n" + line if b"run_stop" in line else line)


def lagging_rank(lag):
    def change(data):
        lines = data.splitlines(keepends=True)
        return b"".join(map(bytes.__add__, lines + [b""] * lag, [b""] * lag + lines))

    return change


HARMLESS = {
    **{f"a rank {lag} lines behind": lagging_rank(lag) for lag in (1, 2, 3, 4)},
    "an eval before training": lambda data: data.replace(
        b"\n", b"\n" + event("eval_accuracy", 9, samples_count=-1).encode() + b"\n", 1
    ),
    "rank prefix": each_line(lambda line: b" 0: " + line),
    "progress bar": each_line(lambda line: b"\r 45%|\xe2\x96\x88\xe2\x96 | 9/20 [00:01]" + line),
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "bare CR": lambda data: data.replace(b"\n", b"\r"),
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "colour": each_line(lambda line: b"\x1b[32m" + line.rstrip() + b"\x1b[0m\n"),
    "text after": each_line(lambda line: line.rstrip() + b" done {not json}\n"),
    "one line": lambda data: data.replace(b"\n", b""),
    "no last newline": bytes.rstrip,
    "ranks": each_line(lambda line: b"0: " + line + b"1: " + line + b"2: " + line),
    "joined rank files": lambda data: data * 2,
    "upper-case status": lambda data: data.replace(b"success", b"SUCCESS"),
    "float batch size": lambda data: data.replace(b'"value": 32,', b'"value": 32.0,'),
    "text batch size": lambda data: data.replace(b'"value": 32,', b'"value": "32",'),
    "compact JSON": lambda data: data.replace(b'": ', b'":').replace(b', "', b',"'),
    "invalid UTF-8": lambda data: b"\xff\xfe\x00\x80\n" + data,
    "longer batch size key": before_stop(event("eval_global_batch_size", 999)),
    "longer eval key": before_stop(event("eval_accuracy_ema", 3.0, samples_count=1)),
    "key inside a value": before_stop(event("note", 'saw "key": "eval_accuracy"', samples_count=1)),
    "token in prose": before_stop("grep for :::MLLOG lines"),
    "damaged other event": before_stop(event("tracked_stats", {"loss": 1})[:-20]),
    "damaged earlier eval": lambda data: data.replace(b'"value": 3.5, "metadata"', b'"value": 3.5, "meta'),
    "eval after the stop": lambda data: data + event("eval_accuracy", 3.0, samples_count=10**7).encode(),
}


ONLY_WE_READ = (
    "colour",
    "text after",
    "upper-case status",
    "text batch size",
    "token in prose",
    "damaged earlier eval",
    # The official seed check refuses a log in which one line of code logs the same seed twice.
    "ranks",
    "a rank 1 lines behind",
)


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_changes(tmp_path, name):
    clean = check_one(write_result(tmp_path))
    for path in tmp_path.iterdir():
        path.write_bytes(HARMLESS[name](path.read_bytes()))
    result = check_one(tmp_path)
    assert (result.status, result.runs) == ("pass", clean.runs)
    assert codes(result) == ["official-differs"] * (name in ONLY_WE_READ)


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".xz", lzma), (".bz2", bz2)])
def test_archives(tmp_path, suffix, module):
    clean = check_one(write_result(tmp_path))
    for path in list(tmp_path.iterdir()):
        path.with_suffix(f".txt{suffix}").write_bytes(module.compress(path.read_bytes()))
    assert check_one(tmp_path) == clean
    for path in list(tmp_path.glob("*.txt")):
        path.unlink()
    packed = check_one(tmp_path)
    assert [run.value for run in packed.runs] == PASSING
    assert "Unpack" in finding(packed, "official-differs").message
    cut = tmp_path / f"result_3.txt{suffix}"
    cut.write_bytes(cut.read_bytes()[:-40])
    assert finding(check_one(tmp_path), "unreadable").file == cut.name


def test_a_file_that_is_no_archive(tmp_path):
    (write_result(tmp_path) / "result_0.txt").rename(tmp_path / "result_0.txt.gz")
    assert finding(check_one(tmp_path), "unreadable").file == "result_0.txt.gz"


@pytest.mark.parametrize("keep", [0, 200, -400, -200])
def test_a_log_that_ends_early_did_not_converge(tmp_path, keep):
    path = write_result(tmp_path) / "result_4.txt"
    path.write_bytes(path.read_bytes()[:keep])
    result = check_one(tmp_path)
    assert (result.status, result.runs[4].converged, result.runs[4].value) == ("pass", False, math.inf)
    assert finding(result, "log-ends-early").file == "result_4.txt"


@pytest.mark.parametrize("status", ["aborted", "abort"])
def test_an_aborted_run_did_not_converge(tmp_path, status):
    write_lines(write_result(tmp_path) / "result_0.txt", run_lines(15 * STEP, status=status))
    assert not check_one(tmp_path).runs[0].converged


def on_line(number, change):
    return lambda lines: [change(line) if index == number else line for index, line in enumerate(lines, 1)]


@pytest.mark.parametrize(
    ("change", "code", "line", "words"),
    [
        (on_line(EVAL_LINE, lambda line: line[:-15]), "damaged-event", EVAL_LINE, "may be the eval"),
        (on_line(EVAL_LINE, lambda line: line[:40]), "damaged-event", EVAL_LINE, "may be the eval"),
        (on_line(EVAL_LINE, lambda line: line.replace("G {", "G ")), "damaged-event", EVAL_LINE, "may be the eval"),
        (on_line(EVAL_LINE, lambda line: line.replace("G {", "G 42\n{")), "damaged-event", EVAL_LINE, "may be the"),
        (on_line(EVAL_LINE, lambda line: line[:9] + "\0" * 99), "damaged-event", EVAL_LINE, "may be the eval"),
        (on_line(EVAL_LINE, lambda line: line.replace("184320", "-1")), "missing-key", EVAL_LINE, "0 or more"),
        (on_line(STOP_LINE, lambda line: line.replace("null", "nu")), "damaged-event", STOP_LINE, "run_stop"),
        (lambda lines: [*lines[:-1], lines[-1][:-15], "bye"], "damaged-event", STOP_LINE, "run_stop"),
        (lambda lines: [line for line in lines if "eval_" not in line], "no-eval", 8, "samples_count"),
        (
            on_line(EVAL_LINE, lambda line: line.replace("samples_count", "n")),
            "missing-key",
            EVAL_LINE,
            "samples_count",
        ),
        (on_line(EVAL_LINE, lambda line: line.replace("184320", '"soon"')), "missing-key", EVAL_LINE, "'soon'"),
        (on_line(5, lambda line: "text"), "bad-batch-size", None, "global_batch_size"),
        (on_line(5, lambda line: line.replace(": 32", ": 0")), "bad-batch-size", 5, "1 or more"),
        (on_line(5, lambda line: line.replace(": 32", ": -8")), "bad-batch-size", 5, "1 or more"),
        (on_line(5, lambda line: line.replace(": 32", ": true")), "bad-batch-size", 5, "1 or more"),
        (on_line(5, lambda line: line.replace(": 32", ": NaN")), "bad-batch-size", 5, "1 or more"),
    ],
)
def test_what_cannot_be_checked_names_file_and_line(tmp_path, change, code, line, words):
    edit(write_result(tmp_path) / "result_2.txt", change)
    result = check_one(tmp_path)
    cause = finding(result, code)
    assert (result.status, result.exit_code(), result.mean) == ("error", 2, None)
    assert (cause.file, cause.line) == ("result_2.txt", line)
    assert words in cause.message


@pytest.mark.parametrize("first_status", ["success", "aborted", "crashed"])
def test_the_last_attempt_counts(tmp_path, first_status):
    first = run_lines(3 * STEP, -5, status=first_status)[: -1 if first_status == "crashed" else None]
    edit(write_result(tmp_path) / "result_0.txt", lambda lines: first + lines)
    result = check_one(tmp_path)
    assert (result.runs[0].value, result.runs[0].minutes, result.runs[0].seeds) == (15 * STEP, 10, ("100",))
    assert finding(result, "multiple-attempts").line == len("\n".join(first).splitlines()) + 7


def test_a_relaunch_at_the_same_logged_time(tmp_path):
    edit(write_result(tmp_path) / "result_0.txt", lambda lines: run_lines(3 * STEP, status="aborted") + lines)
    result = check_one(tmp_path)
    assert (result.runs[0].value, codes(result)) == (15 * STEP, ["multiple-attempts"])


def test_training_on_to_a_second_success_counts_as_in_the_official_tool(tmp_path):
    edit(write_result(tmp_path) / "result_0.txt", lambda lines: lines + run_lines(16 * STEP)[-2:])
    result = check_one(tmp_path)
    assert (result.runs[0].value, codes(result)) == (16 * STEP, ["trained-past-target"])


def test_a_relaunch_that_crashed_does_not_inherit_success(tmp_path):
    edit(write_result(tmp_path) / "result_0.txt", lambda lines: lines + run_lines(STEP, 50)[:-2])
    result = check_one(tmp_path)
    assert not result.runs[0].converged and finding(result, "uncounted-convergence").file == "result_0.txt"


@pytest.mark.parametrize("odd", [{"batch_size": 64}, {"benchmark": "flux1"}])
def test_runs_of_two_experiments(tmp_path, odd):
    write_lines(write_result(tmp_path) / "result_7.txt", run_lines(15 * STEP, 7, **odd))
    result = check_one(tmp_path)
    assert (result.status, result.exit_code()) == ("invalid", 1)
    assert "result_7.txt" in result.reason
    assert "result_0.txt" not in result.reason


@pytest.mark.parametrize("encoding", ["utf-16", None])
def test_no_events(tmp_path, encoding):
    for path in write_result(tmp_path).iterdir():
        path.write_bytes(path.read_text().encode(encoding) if encoding else b"hello\n")
    assert "UTF-8" in finding(check_one(tmp_path), "no-events").message


def test_unknown_benchmark_gets_the_nearest(tmp_path):
    result = check_one(write_result(tmp_path, benchmark="llama3_8b"))
    assert "Did you mean llama31_8b" in finding(result, "unknown-benchmark").message


def test_benchmark_outside_the_ruleset(tmp_path):
    assert "5.1.0, 6.0.0, 6.1.0" in finding(check_one(write_result(tmp_path), "4.0"), "not-in-ruleset").message


def test_a_pipe_is_refused_without_blocking(tmp_path):
    os.mkfifo(write_result(tmp_path) / "result_10.txt")
    assert "regular file" in finding(check_one(tmp_path), "unreadable").message


def value_of(tmp_path, benchmark, evals, ruleset, **options):
    """The only run's value, or the result if it has none."""
    lines = run_lines(1, benchmark=benchmark, batch_size=1024)
    result = check_one(write_lines(tmp_path / "log", [*lines[:-3], *evals, lines[-1]]), ruleset, **options)
    return result if result.status == "error" else result.runs[0].value


def metric(name, value, position, key="samples_count"):
    return event("eval_accuracy", value, metric=name, **{key: position})


def test_stable_diffusion_takes_the_lowest_position_with_both_metrics(tmp_path):
    evals = [metric("FID", 80, 400), metric("CLIP", 0.2, 400), metric("CLIP", 0.15, 300), metric("FID", 85, 100)]
    evals += [metric("FID", 91, 200), metric("CLIP", 0.2, 200), metric("FID", 90, 300)]
    assert value_of(tmp_path, "stable_diffusion", evals, "4.0") == 300


def test_stable_diffusion_counts_steps_in_its_first_round(tmp_path):
    evals = [metric("FID", 80, 2500, "step_num"), metric("CLIP", 0.2, 2500, "step_num")]
    assert value_of(tmp_path, "stable_diffusion", evals, "3.1") == 2500
    assert "samples_count" in value_of(tmp_path, "stable_diffusion", evals, "4.0").reason


@pytest.mark.parametrize("length", [-9, 9])
def test_stable_diffusion_never_skips_a_damaged_half(tmp_path, length):
    evals = [
        metric("FID", 80, 300),
        metric("CLIP", 0.2, 300)[:length] + "x",
        metric("FID", 80, 400),
        metric("CLIP", 0.2, 400),
    ]
    assert finding(value_of(tmp_path, "stable_diffusion", evals, "4.0"), "damaged-event").line == 9


def both(position, fid=80, cut=None):
    """Each at a time of its own."""
    pairs = enumerate((("FID", fid), ("CLIP", 0.2)))
    return [
        event("eval_accuracy", v, START_MS + position + i, metric=m, samples_count=position)[:cut]
        for i, (m, v) in pairs
    ]


@pytest.mark.parametrize(
    ("evals", "value"),
    [
        ([*both(200, 95), *both(300, cut=-9), *both(400)], None),
        ([*both(400), *both(500, cut=-9)], 400),
        ([both(300, 95)[0], both(300, cut=-9)[1], *both(400)], 400),
        ([*both(300, 95), *both(300, 95, cut=-9), *both(400)], 400),
        ([*both(400), both(500)[0], both(500, cut=-9)[1]], 400),
        ([*both(300, 95), *both(400, cut=-9)], None),
    ],
    ids=["both lost", "lost later", "the half left misses", "another rank's copy", "half lost later", "the only one"],
)
def test_stable_diffusion_stops_only_for_damage_that_may_hide_a_lower_position(tmp_path, evals, value):
    found = value_of(tmp_path, "stable_diffusion", evals, "4.0")
    assert found == value if value else finding(found, "damaged-event").line == 11


def test_stable_diffusion_success_without_a_candidate(tmp_path):
    assert codes(value_of(tmp_path, "stable_diffusion", [metric("FID", 80, 300)], "4.0")) == ["target-not-met"]


def test_epochs_are_rounded_to_three_places(tmp_path):
    assert value_of(tmp_path, "gnn", [event("eval_accuracy", 0.73, epoch_num=0.849987)], "4.0") == 0.85


def test_eval_error_is_an_eval(tmp_path):
    assert value_of(tmp_path, "cosmoflow", [event("eval_error", 0.12, epoch_num=19)], "3.0") == 19


def test_bert_train_samples(tmp_path):
    evals = [event("train_samples", 5), event("eval_accuracy", 0.73, epoch_num=1), event("train_samples", 2_700_000)]
    assert value_of(tmp_path, "bert", evals, "4.0") == 1
    assert value_of(tmp_path, "bert", evals, "4.0", bert_train_samples=True) == 2_700_000


def test_file_order_decides_and_not_time(tmp_path):
    evals = [event("eval_accuracy", 3.2, START_MS + 10**9, samples_count=77)]
    assert value_of(tmp_path, "llama31_8b", evals, "5.1") == 77


def test_events_across_chunk_borders(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "CHUNK_BYTES", 97)
    monkeypatch.setattr(events, "MAX_EVENT_BYTES", 256)
    for padding in range(0, 1400, 37):
        path = write_lines(tmp_path / "log", ["#" * padding + line for line in run_lines(15 * STEP)])
        assert check_one(path).runs[0].value == 15 * STEP


def test_a_huge_line_is_not_held_in_memory(tmp_path):
    lines = run_lines(15 * STEP)
    path = write_lines(tmp_path / "log", [*lines[:-2], "#" * (60 << 20) + lines[-2], lines[-1]])
    check_one(write_result(tmp_path / "warm-up"))
    tracemalloc.start()
    result = check_one(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.runs[0].value == 15 * STEP
    assert peak < 30 << 20


def test_too_many_evals_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_KEPT_EVENTS", 50)
    evals = [event("eval_accuracy", 4, samples_count=position) for position in range(60)]
    assert codes(value_of(tmp_path, "llama31_8b", evals, "5.1")) == ["too-large"]


def test_seeds_up_to_the_limit_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "MAX_KEPT_EVENTS", 50)
    result = check_one(write_lines(tmp_path / "log", run_lines(STEP, extra=[event("seed", n) for n in range(47)])))
    assert len(result.runs[0].seeds) == 48


@pytest.mark.parametrize("value", ["[" * 50_000, "[" * 40 + "]" * 40, "1" * 9000, '"' + "x" * 300_000 + '"'], ids=len)
def test_an_eval_past_the_limits_is_damaged(tmp_path, value):
    evals = [event("eval_accuracy", "VALUE", samples_count=5).replace('"VALUE"', value)]
    assert codes(value_of(tmp_path, "llama31_8b", evals, "5.1")) == ["damaged-event"]
