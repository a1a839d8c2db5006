"""Every shortcut in the scanner gives what `json.loads` gives on each line, wherever the pieces of the file end."""

import itertools
import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcp_checker import check, runs
from rcp_checker.mllog import source
from rcp_checker.mllog.scanner import Scanner
from tests.support import START_MS, STEP, check_one, event, run_lines, write_lines

KEYS = ["tracked_stats", "train_loss", "eval_accuracy", "run_stop", "cache_clear", "tracked_stats_2", "größe"]
LAYOUTS = [{}, {"sort_keys": True}, {"separators": (",", ":")}, {"separators": (" , ", " : ")}, {"ensure_ascii": False}]

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6) | st.just('", "key": "train_loss",'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["key", "time_ms", "a"]), inner),
    max_leaves=4,
)
bodies = st.fixed_dictionaries(
    {
        "namespace": st.sampled_from(["", "worker0"]),
        "time_ms": st.sampled_from([0, 5, START_MS, START_MS + 0.5, START_MS + 7]),
        "event_type": st.just("POINT_IN_TIME"),
        "key": st.sampled_from(KEYS),
        "value": values,
        "metadata": st.dictionaries(st.sampled_from(["file", "lineno", "key"]), values | st.just("long " * 300)),
    }
)
lines = st.builds(
    lambda prefix, body, layout: f"{prefix}:::MLLOG {json.dumps(body, **layout)}",
    st.sampled_from(["", " 12: ", "\r 40%|##\r"]),
    bodies,
    st.sampled_from(LAYOUTS),
) | st.sampled_from(["", "step 3: loss 4.1", "MLLOG is off", "x" * 2000])


class Collector:
    def __init__(self, ignored_keys=()):
        self.ignored_keys, self.events = frozenset(ignored_keys), []

    def add(self, found):
        self.events.append(found)


def scanned(data, cuts, *sinks):
    scanner = Scanner(sinks)
    for start, end in itertools.pairwise([0, *sorted(cuts), len(data)]):
        scanner.feed(data[start:end])
    scanner.finish()
    return scanner


@settings(max_examples=150)
@given(
    st.lists(st.tuples(lines, st.integers(1, 2)), max_size=8),
    st.sampled_from(["\n", "\r\n"]),
    st.lists(st.integers(0, 3000), max_size=8),
    st.lists(st.sets(st.sampled_from(KEYS)), min_size=1, max_size=2),
)
def test_each_sink_gets_what_json_loads_gives(drawn, ending, cuts, ignored):
    texts = [text for text, repeats in drawn for _ in range(repeats)]
    logged = [(n, json.loads(text.partition(":::MLLOG")[2])) for n, text in enumerate(texts, 1) if ":::MLLOG" in text]
    sinks = list(map(Collector, ignored))
    scanner = scanned("".join(text + ending for text in texts).encode(), cuts, *sinks)
    for sink in sinks:
        got = [(each.line, each.key, each.time_ms, each.value, each.metadata) for each in sink.events]
        wanted = [(n, *map(body.get, ("key", "time_ms", "value", "metadata"))) for n, body in logged]
        assert repr(got) == repr([each for each in wanted if each[1] not in sink.ignored_keys])
        assert not any(each.damaged or each.trailing_text for each in sink.events)
    assert (scanner.has_events, scanner.last_ms) == (bool(logged), logged[-1][1]["time_ms"] if logged else None)
    assert scanner.stray_stop is None


BROKEN = [event("run_stop")[:70], event("run_stop")[5:], event("seed", 1) + " text", event("seed", 1) * 2, ":::MLLOG"]


@given(st.lists(lines | st.sampled_from(BROKEN), max_size=6), st.lists(st.integers(0, 1200), max_size=12))
def test_damage_is_found_alike_wherever_the_pieces_end(texts, cuts):
    def seen(cuts):
        scanner = scanned("\n".join(texts).encode(), cuts, sink := Collector(["train_loss"]))
        return repr(sink.events), scanner.last_ms, scanner.stray_stop, scanner.has_events, scanner.blank

    assert seen(cuts) == seen([])


def test_equal_events_share_nothing():
    scanned(f"{event('opt_name', ['a'], file='x')}\n".encode() * 2, [], sink := Collector())
    first, second = sink.events
    assert first.metadata == {"file": "x"} and first.metadata is not second.metadata and first.value is not second.value


def bert_log(number, padding):
    def evaluated(index):
        time_ms = START_MS + number * 10**7 + index * 60_000
        quality = 0.73 if index == 19 else 0.5
        counted = event("train_samples", index * 150_000, time_ms)
        return [counted, event("eval_accuracy", quality, time_ms, epoch_num=index), "." * padding]

    head = run_lines(STEP, number, benchmark="bert", batch_size=256)[:7]
    stop = event("run_stop", None, START_MS + number * 10**7 + 1_200_000, status="success")
    return [*head, *(line for index in range(1, 20) for line in evaluated(index)), stop]


@pytest.mark.parametrize("method", ["official", "rules"])
@pytest.mark.parametrize("running", [None, True])
@pytest.mark.parametrize(("train_samples", "mean"), [(False, 19), (True, 2_850_000)])
def test_padding_and_the_size_of_chunks_change_nothing(tmp_path, monkeypatch, method, running, train_samples, mean):
    def report(padding, chunk_bytes):
        monkeypatch.setattr(source, "CHUNK_BYTES", chunk_bytes)
        for number in range(10):
            write_lines(tmp_path / f"result_{number}.txt", bert_log(number, padding))
        options = {"method": method, "running": running, "bert_train_samples": train_samples}
        return check(tmp_path, ruleset="4.1", **options).to_dict()

    usual = report(0, source.CHUNK_BYTES)
    assert usual["results"][0]["mean"] == mean
    assert [report(*each) for each in [(30_000, source.CHUNK_BYTES), (0, 97), (500, 1024)]] == [usual] * 3


@pytest.mark.parametrize("layout", LAYOUTS, ids=str)
def test_a_job_is_live_in_any_layout_of_its_events(tmp_path, layout):
    now = round(1000 * time.time())
    head = [event("submission_benchmark", "llama31_8b"), event("global_batch_size", 32)]
    progress = [event("tracked_stats", {}, now - ago * 60_000, note="long " * 60) for ago in range(73, 0, -5)]
    logged = [*head, event("run_start", None, now - 78 * 60_000), *progress]
    write_lines(tmp_path / "result_0.txt", [":::MLLOG " + json.dumps(json.loads(x[9:]), **layout) for x in logged])
    assert runs(tmp_path, ruleset="5.1").live == ["result_0.txt"]
    assert "still going" in check_one(tmp_path).reason
