"""`rcp-tool select --copy-to`: all of the result folder arrives, or none of it."""

import errno
import gzip
import os
import shlex
from pathlib import Path

import pytest

from rcp_checker import select
from tests.compliance.logs import compliant_lines
from tests.support import FAILING, STEP, check_one, rcp_check, rcp_tool, snapshot, write_lines

SCALED = [14 * STEP, 15 * STEP] * 6


def write_runs(folder, log="result_{}.txt", power="power/result_{}", values=SCALED):
    """Of twelve runs, 1 to 10 are selected."""
    for number, value in enumerate(values):
        write_lines(
            folder / log.format(number), compliant_lines(number=number, evals=value // STEP, minutes=10 + number)
        )
        write_lines(folder / power.format(number) / "node_0.txt", [f"The power of run {number}."])
    return folder


def copy(source, target, *flags):
    return rcp_tool("select", source, "--ruleset", "5.1", "--copy-to", target, *flags)


def power_in(target):
    return {path.parent.name: path.read_text() for path in target.glob("power/*/node_0.txt")}


@pytest.mark.parametrize(
    ("log", "power", "named", "first"),
    [
        ("result_{}.txt", "power/result_{}", "", 1),
        ("job-{}.out", "power/job-{}", "", 0),
        ("{}/train.log", "{}/power/train", "*/train.log", 0),
        ("{}/train.log", "{}/power", "*/train.log", 0),
    ],
)
def test_power_logs_go_with_their_run(tmp_path, log, power, named, first):
    source = write_runs(tmp_path / "all", log, power)
    select(list(source.glob(named)) if named else source, ruleset="5.1", copy_to=tmp_path / "chosen")
    assert power_in(tmp_path / "chosen") == {f"result_{first + n}": f"The power of run {n + 1}.\n" for n in range(10)}
    assert (tmp_path / f"chosen/result_{first}.txt").read_text() == (source / log.format(1)).read_text()


def test_a_packed_log_has_power_logs_too_and_a_run_without_them_is_named(tmp_path):
    source = write_runs(tmp_path / "all")
    (source / "result_1.txt.gz").write_bytes(gzip.compress((source / "result_1.txt").read_bytes()))
    (source / "result_1.txt").unlink()
    (source / "power/result_2").rename(source / "power/result_raw_2")
    assert "None were found for result_2.txt" in copy(source, tmp_path / "chosen").words
    assert set(power_in(tmp_path / "chosen")) == {f"result_{n}" for n in (1, *range(3, 11))}


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("target", ["new/chosen", "present"])
@pytest.mark.parametrize("step", [4, 10, 11, 12, 25, 31, 32])
def test_a_failure_at_any_step_leaves_nothing_and_a_retry_works(tmp_path, monkeypatch, error, target, step):
    """Eleven files are written, and then those and the ten power folders are moved into place."""
    source, steps, replace = write_runs(tmp_path / "all"), iter(range(1, 100)), Path.replace
    write_lines(tmp_path / "present/notes.json", ["{}"])
    before = snapshot(tmp_path)

    def failing(*paths):
        if next(steps) == step:
            raise error
        return replace(*paths)

    monkeypatch.setattr(Path, "replace", failing)
    outcome = copy(source, tmp_path / target, "--write-scaling")
    assert snapshot(tmp_path) == before
    assert outcome.code == 130 or (outcome.code == 2 and "Nothing was copied" in outcome.err)
    assert copy(source, tmp_path / target, "--write-scaling").code == 0
    assert check_one(tmp_path / target).filed_factor > 1 and len(power_in(tmp_path / target)) == 10


def test_a_power_log_that_cannot_be_read_is_named(tmp_path):
    os.symlink("absent", write_runs(tmp_path / "all") / "power/result_5/node_1.txt")
    outcome = copy(tmp_path / "all", tmp_path / "chosen")
    assert outcome.code == 2 and "node_1.txt" in outcome.err and not (tmp_path / "chosen").exists()


def test_power_logs_in_the_target_are_not_mixed_in(tmp_path):
    write_lines(tmp_path / "chosen/power/result_3/node_7.txt", ["Of an earlier run."])
    before = snapshot(write_runs(tmp_path / "all").parent)
    assert "already holds power/result_3" in copy(tmp_path / "all", tmp_path / "chosen").err
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("flags", [[], ["--write-scaling"]])
@pytest.mark.parametrize("stored", ['{"scaling_factor": 1.2}', "not JSON"])
def test_a_stale_scaling_file_is_reported_with_a_command_that_mends_it(tmp_path, flags, stored):
    path = write_lines(tmp_path / "chosen/scaling.json", [stored])
    outcome = copy(write_runs(tmp_path / "all"), path.parent, "--strict", "--format", "json", *flags)
    (found,) = (each for each in outcome.json["result"]["findings"] if each["code"] == "scaling-mismatch")
    assert (outcome.code, found["file"], path.read_text()) == (1, str(path), stored + "\n")
    rcp_check(*shlex.split(found["message"].split("`")[1])[1:])
    assert check_one(path.parent).filed_factor == outcome.json["result"]["scaling_factor"]


@pytest.mark.parametrize("values", [FAILING, [16 * STEP] * 10])
def test_a_scaling_file_is_stale_too_where_no_factor_is_due(tmp_path, values):
    write_lines(tmp_path / "chosen/scaling.json", ['{"scaling_factor": 1.2}'])
    assert "the selected runs need none" in copy(write_runs(tmp_path / "all", values=values), tmp_path / "chosen").words


def test_a_scaling_file_that_agrees_is_not_mentioned(tmp_path):
    write_lines(tmp_path / "chosen/scaling.json", ['{"scaling_factor": 1.004}'])
    assert "scaling.json" not in copy(write_runs(tmp_path / "all"), tmp_path / "chosen", "--write-scaling").words
