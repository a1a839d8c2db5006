"""A log that grows, shrinks, vanishes or is replaced gives what a fresh read of it gives."""

import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rcp_checker.mllog.follower import Follower
from rcp_checker.mllog.reader import read_log
from rcp_checker.mllog.scanner import Scanner
from rcp_checker.mllog.source import CHUNK_BYTES
from tests.mllog.logs import request
from tests.support import STEP, event, run_lines, write_lines

NOISE = ["step 12 loss 3.4", "\r 40%|####", ':::MLLOG {"key": "eval_accuracy", "val', event("tracked_stats", {"a": 1})]
LINES = st.sampled_from([*run_lines(4 * STEP), *run_lines(3 * STEP, 1), *NOISE])
TEXT = ("\n".join(run_lines(15 * STEP)) + "\n").encode()


def as_fresh(follower, path):
    return follower.poll() == read_log(request(path, "job"))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(LINES, min_size=1, max_size=30), st.lists(st.integers(1, 700), max_size=25))
def test_any_log_growing_in_any_pieces(tmp_path, lines, sizes):
    path, rest = tmp_path / "job", ("\n".join(lines) + "\n").encode()
    path.write_bytes(b"")
    follower = Follower(request(path, "job"))
    for size in [*sizes, len(rest)]:
        with path.open("ab") as stream:
            stream.write(rest[:size])
        rest = rest[size:]
        followed, fresh = follower.poll(), read_log(request(path, "job"))
        assert (followed.attempt, followed.attempts, followed.declared) == (
            fresh.attempt,
            fresh.attempts,
            fresh.declared,
        )


def test_only_new_bytes_are_read(tmp_path, monkeypatch):
    path, fed, feed = tmp_path / "job", [], Scanner.feed
    monkeypatch.setattr(Scanner, "feed", lambda reader, chunk: (fed.append(len(chunk)), feed(reader, chunk)))
    path.write_bytes(TEXT[:-300])
    follower = Follower(request(path, "job"))
    assert follower.poll() is follower.poll()
    with path.open("ab") as stream:
        stream.write(TEXT[-300:])
    assert follower.poll().attempt.stop and fed == [len(TEXT) - 300, 300]


@pytest.mark.parametrize("new", [TEXT[:900], b"", TEXT.replace(b"100", b"101"), b"x" * 50 + b"\n" + TEXT], ids=len)
@pytest.mark.parametrize("in_place", [True, False])
def test_a_file_that_is_truncated_or_replaced(tmp_path, new, in_place):
    path, other = tmp_path / "job", tmp_path / ("job" if in_place else "other")
    path.write_bytes(TEXT)
    os.utime(path, (0, 0))
    follower = Follower(request(path, "job"))
    follower.poll()
    other.write_bytes(new)
    other.replace(path)
    assert as_fresh(follower, path)


def test_a_file_that_vanishes_and_comes_back(tmp_path):
    follower = Follower(request(tmp_path / "job", "job"))
    assert follower.poll().fault.code == "unreadable"
    (tmp_path / "job").write_bytes(TEXT)
    assert as_fresh(follower, tmp_path / "job")


@pytest.mark.parametrize(
    ("head", "is_read"),
    [
        (b"\0" * CHUNK_BYTES, False),
        (b"x\n" * CHUNK_BYTES, True),
        (b"\0" * 99, True),
        (TEXT[:400] + b"\0" * CHUNK_BYTES, True),
    ],
    ids=["a checkpoint", "long output", "a few zeros", "a hole after events"],
)
def test_only_a_file_that_begins_as_binary_data_is_left_unread(tmp_path, head, is_read):
    (tmp_path / "job").write_bytes(head + b"\n" + TEXT)
    log = Follower(request(tmp_path / "job", "job")).poll()
    assert (log.has_events, log.blank) == (is_read, False)


def test_what_was_returned_does_not_change_as_the_log_grows(tmp_path):
    path = write_lines(tmp_path / "job", run_lines(4 * STEP)[:7])
    follower = Follower(request(path, "job"))
    before = follower.poll()
    with path.open("a") as stream:
        stream.write(event("opt_name", "adamw") + "\n" + event("seed", 5) + "\n" + event("train_loss", 1) + "\n")
    after = follower.poll()
    assert (before.attempt.settings, len(before.attempt.seeds)) == ({}, 1)
    assert (after.attempt.settings, len(after.attempt.seeds)) == ({"opt_name": "adamw"}, 2)
