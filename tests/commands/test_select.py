"""`rcp-tool select`: the rule for more runs than a result needs."""

import pytest

from tests.judging.verify import packages
from tests.support import STEP, check_one, rcp_tool, run_lines, snapshot, write_jobs, write_lines


def write_runs(folder, minutes, values=None):
    """In order of start. The file names count down, and a time of None is a run that did not converge."""
    for number, time in enumerate(minutes):
        value = values[number] if values else 15 * STEP
        lines = run_lines(value, number, minutes=time or 1, status="success" if time else "aborted")
        write_lines(folder / f"result_{len(minutes) - 1 - number}.txt", lines)
    return folder


def select(folder, *flags):
    return rcp_tool("select", folder, "--ruleset", "5.1", "--format", "json", *flags)


def names(first):
    return [f"result_{number}.txt" for number in range(first, first - 10, -1)]


def test_the_median_window_in_order_of_start(tmp_path):
    chosen = select(write_runs(tmp_path, range(10, 22))).json
    assert [window["minutes"] for window in chosen["windows"]] == [14.5, 15.5, 16.5]
    assert chosen["selected"] == names(10)
    assert (chosen["result"]["status"], chosen["result"]["minutes"]) == ("pass", 15.5)


@pytest.mark.parametrize(("minutes", "first"), [(range(10, 21), 9), (range(20, 9, -1), 10)])
def test_an_even_number_of_windows_takes_the_slower(tmp_path, minutes, first):
    chosen = select(write_runs(tmp_path, minutes)).json
    assert chosen["selected"] == names(first)
    assert "slower" in " ".join(chosen["notes"])


def test_an_invalid_window_is_the_slowest(tmp_path):
    chosen = select(write_runs(tmp_path, [None, None, *range(21, 11, -1)])).json
    assert [window["valid"] for window in chosen["windows"]] == [False, True, True]
    assert chosen["selected"] == names(10)


def test_the_verdict_plays_no_part(tmp_path):
    values = [16 * STEP] * 3 + [14 * STEP] * 11
    outcome = select(write_runs(tmp_path, range(10, 24), values))
    assert (outcome.code, outcome.json["result"]["status"], outcome.json["selected"]) == (1, "fail", names(11))


def test_too_few_runs(tmp_path):
    outcome = select(write_runs(tmp_path, range(10, 17)))
    assert outcome.code == 2 and "10" in outcome.err


def test_copy_to_makes_a_result_folder_and_replaces_none(tmp_path):
    source, target = packages.write_runs(tmp_path / "all", range(10, 22)), tmp_path / "chosen"
    assert select(source, "--copy-to", target).code == 0
    assert sorted(path.name for path in target.iterdir()) == sorted(names(10))
    assert check_one(target).minutes == 15.5
    before = snapshot(tmp_path)
    assert select(source, "--copy-to", target).code == select(source, "--copy-to", source).code == 2
    assert snapshot(tmp_path) == before


def test_runs_under_other_names_count(tmp_path):
    (write_runs(tmp_path, range(10, 22)) / "result_0.txt").rename(tmp_path / "late.log")
    write_lines(tmp_path / "notes.txt", ["no run"])
    assert select(tmp_path).json["order"][-2:] == ["result_1.txt", "late.log"]


def test_every_file_is_listed_and_the_copy_records_its_sources(tmp_path):
    source, target = packages.write_runs(tmp_path / "all", range(10, 22)), tmp_path / "chosen"
    for log in list(source.iterdir()):
        log.rename(source / log.name.replace("result_", "job-"))
    write_lines(source / "dead.out", run_lines(15 * STEP, 5)[:5])
    write_lines(source / "notes.txt", ["no run"])
    files = select(source, "--copy-to", target).json["files"]
    assert {each["file"] for each in files} == {path.name for path in source.iterdir()}
    assert [each["fate"] for each in files] == [
        "not-selected",
        *["selected"] * 10,
        "not-selected",
        *["passed-over"] * 2,
    ]
    for each in files[1:11]:
        assert (target / each["copied_as"]).read_bytes() == (source / each["file"]).read_bytes()
    assert "dead.out is passed over. The launch ended before" in rcp_tool("select", source).words


def test_write_scaling_goes_to_the_copy(tmp_path):
    source = write_runs(tmp_path / "all", range(10, 22), [14 * STEP, 15 * STEP] * 6)
    before = snapshot(source)
    assert select(source, "--write-scaling").code == 2
    outcome = select(source, "--copy-to", tmp_path / "chosen", "--write-scaling").json
    assert check_one(tmp_path / "chosen").filed_factor == outcome["result"]["scaling_factor"] > 1
    assert snapshot(source) == before and "scaling-written" in str(outcome["result"]["findings"])


def test_it_waits_for_runs_that_are_still_going(tmp_path):
    outcome = select(write_jobs(tmp_path, *[{}] * 11, {"seen": 7}))
    assert outcome.code == 2 and "Still running: job-11.out" in outcome.words


def test_a_window_never_spans_two_experiments(tmp_path):
    outcome = select(write_jobs(tmp_path, *[{}] * 10, *[{"opt_base_learning_rate": 0.001}] * 4))
    assert outcome.code == 2 and "[mixed-settings]" in outcome.err and "one experiment" in outcome.words
