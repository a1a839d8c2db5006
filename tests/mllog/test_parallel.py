"""How many processes read a set of logs."""

import concurrent.futures

import pytest

from rcp_checker.mllog import parallel
from rcp_checker.mllog.digest import EventsDigest, read_digests
from rcp_checker.mllog.source import LogSource
from tests.mllog.logs import request
from tests.support import event, write_lines


@pytest.mark.parametrize(
    ("jobs", "files", "files_per_worker", "workers"),
    [(1, 4, 1, None), (2, 4, 1, 2), (4, 3, 1, 3), (4, 4, 2, 2), (4, 4, 3, None), (99, 12, 1, 8)],
)
def test_workers_start_only_for_enough_bytes_and_logs_keep_their_order(
    tmp_path, monkeypatch, jobs, files, files_per_worker, workers
):
    paths = [write_lines(tmp_path / str(number), [event("run_start")]) for number in range(files)]
    asked = []

    def no_semaphores(count, initializer):
        asked.append(count)
        raise OSError

    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", no_semaphores)
    monkeypatch.setattr(parallel, "BYTES_PER_WORKER", files_per_worker * paths[0].stat().st_size)
    logs = parallel.read_logs([request(path, path.name) for path in paths], jobs=jobs)
    assert [log.name for log in logs] == [path.name for path in paths]
    assert asked == ([workers] if workers else [])


def test_workers_give_the_digests_that_are_otherwise_read_on_demand(tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "BYTES_PER_WORKER", 1)
    paths = [write_lines(tmp_path / key, [event(key)]) for key in "abc"]
    digests = [EventsDigest(LogSource.of(str(path))) for path in paths]
    expected = [EventsDigest(each.source).value for each in digests]
    read_digests(digests, jobs=2)
    for path in paths:
        path.unlink()
    assert [each.value for each in digests] == expected
    assert len(set(expected)) == 3
