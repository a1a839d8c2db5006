"""The official parser's view of a log's bytes."""

import math
import re

import pytest

from rcp_checker.mllog import strict
from rcp_checker.mllog.source import LogSource
from rcp_checker.mllog.strict import StrictScanner, Unparsed, read_strictly
from tests.compliance.logs import line


def scan(data, size, keys=None):
    scanner = StrictScanner(keys)
    return [each for at in range(0, len(data), size) for each in scanner.feed(data[at : at + size])] + scanner.finish()


@pytest.mark.parametrize("size", [1, 7, 10_000])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_lines_are_numbered_whatever_their_ends(ending, size):
    data = ending.join(["Output.", line("a"), "", "0: " + line("skipped"), line("b")]).encode()
    assert [(each.key, each.line) for each in scan(data, size, {"a", "b"})] == [("a", 2), ("b", 5)]


@pytest.mark.parametrize("size", [1, 7, 10_000])
def test_a_bare_cr_ends_an_event_and_not_a_numbered_line(size):
    data = f"Output.\n10%\r{line('a')}\r20%\r{line('b')}\n{line('c')}\n".encode()
    assert [(each.key, each.line) for each in scan(data, size)] == [("a", 2), ("b", 2), ("c", 3)]


def test_what_python_allows_beyond_strict_json(tmp_path):
    text = "\n".join([line("a", math.nan), line("b", time_ms="12"), line("c", "X") + "\xa0"]).replace("X", "é")
    (tmp_path / "log").write_bytes(text.encode("latin-1"))
    (a, b, c), unparsed = read_strictly(LogSource.of(str(tmp_path / "log")))
    assert (math.isnan(a.value), b.time_ms, c.value, unparsed) == (True, 12, "é", [])


def test_limits_are_stated(monkeypatch):
    monkeypatch.setattr(strict, "MAX_LINE_BYTES", 1 << 20)
    long = scan(f"{line('a', 'x' * (2 << 20))}\n{line('b')}".encode(), 1 << 18)
    assert (long[0], long[1].key) == (Unparsed(1, "it is longer than our limit of 1 MiB"), "b")
    (deep,) = scan(line("a", "X").replace('"X"', "[" * 40 + "]" * 40).encode(), 1000)
    assert "limit of 32 levels" in deep.reason


class Collector:
    pattern = re.compile(rb"_word")

    def __init__(self):
        self.lines = []

    def add(self, data, number):
        self.lines.append(number)


@pytest.mark.parametrize("size", [1, 150, 10_000])
@pytest.mark.parametrize("odd", [line("b"), line("b", math.nan), ":::MLLOG {"])
def test_a_reader_gets_the_last_event_of_each_line_with_its_word(odd, size):
    overwritten = line("a_word") + line("b")
    rows = [line("a_word"), odd, overwritten, "Output with a_word.", ":::MLLOG _word", line("b", "a_word"), line("b")]
    data, reader = "\n".join([*rows, ""]).encode(), Collector()
    scanner = StrictScanner((), reader)
    for at in range(0, len(data), size):
        scanner.feed(data[at : at + size])
    assert reader.lines == [1, 5, 6]


def test_the_last_time_is_that_of_the_last_event_that_can_be_parsed():
    scanner = StrictScanner(())
    scanner.feed(
        f"{line('a', time_ms=1)}\n{line('a', math.nan, time_ms=2)}\n{line('a', time_ms=3)}:::MLLOG {{\n".encode()
    )
    scanner.feed(b"Output.\n")
    assert scanner.last_ms == 2
