"""The library loses no file either, and a result folder is laid out whole, by one command."""

import contextlib
import os
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rcp_checker import UsageError, author, select
from rcp_checker.mllog.source import LogSource
from rcp_checker.reference.rulesets import SHIPPED
from rcp_checker.submission import writer
from tests.support import SAMPLES, snapshot, write_lines, write_result


@pytest.mark.parametrize("output", ["logs/run_00.log", "link", "other/result_0.txt", "table.txt"])
def test_author_replaces_neither_an_input_nor_a_log(tmp_path, output):
    logs = shutil.copytree(SAMPLES / "reference", tmp_path / "logs")
    table = shutil.copy(SHIPPED / "benchmarks.toml", tmp_path / "table.txt")
    os.link(logs / "run_01.log", tmp_path / "link")
    write_result(tmp_path / "other")
    before = snapshot(tmp_path)
    with pytest.raises(UsageError, match="is refused"):
        author(logs, ruleset="5.1", benchmarks=table, output=tmp_path / output, replace=True)
    assert snapshot(tmp_path) == before


def test_of_two_copies_into_one_folder_exactly_one_succeeds(tmp_path, monkeypatch):
    sources = [write_result(tmp_path / name, minutes=minutes) for name, minutes in (("a", 10), ("b", 20))]
    together, make_folder = threading.Barrier(2), writer._make_folder

    def at_once(folder, undo):
        if not (folder / writer.DRAFT_NAME).exists() and not any(folder.glob("result_*")):
            with contextlib.suppress(threading.BrokenBarrierError):
                together.wait(5)
        make_folder(folder, undo)

    monkeypatch.setattr(writer, "_make_folder", at_once)
    with ThreadPoolExecutor(2) as pool:
        calls = [pool.submit(select, source, ruleset="5.1", copy_to=tmp_path / "chosen") for source in sources]
    (winner,) = (source for source, call in zip(sources, calls, strict=True) if call.exception() is None)
    assert [type(call.exception()) for call in calls].count(UsageError) == 1
    copied = {path.name: path.read_text() for path in (tmp_path / "chosen").iterdir()}
    assert copied == {path.name: path.read_text() for path in winner.iterdir()}


def test_a_draft_that_a_killed_command_left_is_named_and_kept(tmp_path):
    left = write_lines(tmp_path / writer.DRAFT_NAME / "result_0.txt", ["Half a log"])
    with pytest.raises(UsageError, match=writer.DRAFT_NAME):
        writer.lay_out(str(tmp_path), {"result_0.txt": ""})
    assert left.exists() and not (tmp_path / "result_0.txt").exists()


def test_a_copy_that_fails_halfway_leaves_nothing_behind(tmp_path):
    with pytest.raises(OSError, match=r"Nothing was copied.*absent"):
        writer.lay_out(str(tmp_path / "new/copy"), {"first": "", "second": LogSource.of(str(tmp_path / "absent"))})
    assert not any(tmp_path.iterdir())


def test_hidden_files_among_power_logs_stay_out_of_the_result(tmp_path):
    for name in ("node_0.txt", ".DS_Store"):
        write_lines(tmp_path / "power" / name, ["?"])
    writer.lay_out(str(tmp_path / "copy"), {"power/result_0": tmp_path / "power"})
    assert os.listdir(tmp_path / "copy/power/result_0") == ["node_0.txt"]
