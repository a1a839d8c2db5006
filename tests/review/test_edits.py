"""`--since` sees every edit to a log's events, each new finding and the official score, and nothing else."""

import gzip
import json
import shutil

import pytest

from rcp_checker import check
from rcp_checker.mllog import source
from tests.judging.verify.packages import replace_in, write_package, write_power, write_runs, write_system
from tests.support import edit, event, rcp_check, write_result

PLACE = "Org/results/box/llama31_8b"
STATS = event("tracked_stats", {"loss": 4.25}, step=1)


def stored(root, *flags, as_released=False):
    """With `as_released` it is what 1.2.0 wrote, whose score_minutes took no notice of compliance."""
    report, plain = (rcp_check(root, "--ruleset", "5.1", *own, "--format", "json").json for own in (flags, ()))
    if as_released:
        del report["checks"]
        for result, by_logs in zip(report["results"], plain["results"], strict=True):
            result |= {key: by_logs[key] for key in ("minutes", "score_minutes", "filed_score_minutes")}
            for each in (*result["runs"], *result["findings"]):
                for key in ("events_digest", "subject", "logs"):
                    each.pop(key, None)
    (path := root.with_suffix(".json")).write_text(json.dumps(report))
    return path


def changes(new, old, **options):
    found = check(new, ruleset="5.1", since=old, **options).to_dict()["changes"]
    return {each["kind"]: (each["before"], each["after"]) for each in found}


def fingerprint(root, **options):
    return check(root, ruleset="5.1", **options)[0].runs_fingerprint


@pytest.fixture
def days(tmp_path):
    """Two equal checkouts, in which the slowest run's log does not comply."""
    old, new = tmp_path / "mon", tmp_path / "tue"
    edit(write_package(old / "Org", broken=[9]) / "result_3.txt", lambda lines: [*lines[:-1], STATS, lines[-1]])
    return old, shutil.copytree(old, new)


@pytest.mark.parametrize("edited", [STATS.replace("4.25", "4.26"), "", f"{STATS}\n{STATS}", STATS[:-9]], ids=range(4))
def test_an_edit_to_an_event_that_no_verdict_needs(days, edited):
    old, new = days
    replace_in(new / PLACE, STATS, edited, [3])
    assert changes(new, old)["runs"] == changes(new, stored(old))["runs"] == (["result_3.txt"],) * 2
    assert fingerprint(old) != fingerprint(new) == fingerprint(new, comply=True)


@pytest.mark.parametrize("chunk", [7, source.CHUNK_BYTES])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.replace(b"\n", b"\nother output \xff\n"),
        lambda text: text.replace(b"\n", b" and other output\n"),
        lambda text: text.replace(b":::MLLOG", b"0: :::MLLOG"),
        lambda text: text.replace(b"\n", b"", 3).rstrip(),
    ],
)
def test_what_is_no_edit(days, monkeypatch, change, chunk):
    old, new = days
    before, log = fingerprint(old), new / PLACE / "result_3.txt"
    log.with_name("result_33.txt.gz").write_bytes(gzip.compress(change(log.read_bytes())))
    log.unlink()
    (result,) = check(new, ruleset="5.1")
    assert "runs" not in changes(new, old)
    monkeypatch.setattr(source, "CHUNK_BYTES", chunk)
    assert result.runs_fingerprint == before


def test_a_log_that_changed_after_the_check_gives_no_digest(days):
    (result,) = check(days[0], ruleset="5.1")
    replace_in(days[0] / PLACE, STATS, "", [3])
    assert [run.file for run in result.runs if run.events_digest is None] == ["result_3.txt"]


def test_a_text_report_of_a_round_reads_no_log_twice(days, monkeypatch):
    monkeypatch.delattr("rcp_checker.mllog.digest._events")
    assert rcp_check(*days, "--ruleset", "5.1").words.startswith("2 results")


@pytest.mark.parametrize("as_released", [False, True])
def test_the_official_score_moves_when_another_log_stops_complying(days, as_released):
    old, new = days
    write_runs(new / PLACE, broken=[0])
    for earlier in (old, stored(old, "--comply", as_released=as_released)):
        assert [side["score_minutes"] for side in changes(new, earlier, comply=True)["score"]] == [14.5, 15.5]


@pytest.mark.parametrize("as_released", [False, True])
@pytest.mark.parametrize("flags", [(), ("--comply",)])
@pytest.mark.parametrize("comply", [False, True])
def test_how_either_side_was_checked_is_no_change(tmp_path, as_released, flags, comply):
    folder = write_package(tmp_path / "mon" / "Org", broken=[0])
    (folder / "scaling.json").write_text('{"scaling_factor": 1.25}')
    report = stored(tmp_path / "mon", *flags, as_released=as_released)
    assert changes(tmp_path / "mon", report, comply=comply) == {}
    (folder / "scaling.json").write_text('{"scaling_factor": 1.5}')
    before, after = changes(tmp_path / "mon", report, comply=comply)["score"]
    assert after["filed_score_minutes"] / before["filed_score_minutes"] == pytest.approx(1.2)


def test_a_score_that_only_comply_gives_is_no_change(tmp_path):
    write_package(tmp_path / "mon" / "Org", division="open")
    assert changes(tmp_path / "mon", stored(tmp_path / "mon"), comply=True) == {}


@pytest.mark.parametrize("as_released", [False, True])
def test_a_second_breach_is_new(days, as_released):
    old, new = days
    edit(new / PLACE / "result_9.txt", lambda lines: [each for each in lines if '"train_samples"' not in each])
    report = stored(old, "--comply", as_released=as_released)
    assert changes(new, report, comply=True)["findings"] == ([], ["not-compliant"])


def test_the_same_breach_in_another_log_is_new(days):
    old, new = days
    write_runs(new / PLACE, broken=[8, 9])
    assert "not-compliant" in changes(new, old, comply=True)["findings"][1]


def test_another_faulty_field_is_new(days):
    for root, field in zip(days, ("number_of_nodes", "accelerators_per_node"), strict=True):
        write_system(root / "Org", **{field: "two"})
    assert changes(days[1], days[0], comply=True)["findings"] == (["bad-system"], ["bad-system"])


def test_a_finding_stays_the_same_under_new_words_lines_and_names(days):
    old, new = days
    report = stored(old, "--comply")
    report.write_text(report.read_text().replace('"message": "', '"message": "Reworded. '))
    edit((new / PLACE / "result_9.txt").rename(new / PLACE / "result_19.txt"), lambda lines: ["output", *lines])
    assert changes(new, report, comply=True) == {}


def test_the_report_names_the_rules(days):
    plain, complied = (check(days[0], ruleset="5.1", comply=each).to_dict()["results"][0] for each in (False, True))
    assert plain["rules_source"] is None and complied["rules_source"].startswith("mlperf-logging ")


def test_weak_scaling_has_no_mean_time_to_compare(tmp_path):
    logs = {"benchmark": "deepcam", "batch_size": 128, "position": "epoch_num", "step": 1, "qualities": (0.7, 0.83)}
    write_result(tmp_path / "mon" / "weak" / "deepcam", [7] * 5, **logs)
    rcp_check(tmp_path / "mon", "--ruleset", "2.0", "--output", report := tmp_path / "mon.json")
    results = check(tmp_path / "mon", ruleset="2.0", comply=True, since=report)
    assert (results[0].number_of_models, results.changes) == (5, ())


def test_an_edit_to_the_launchers_description_of_the_machine(days):
    for root, chip in zip(days, ("Chip A", "Chip B"), strict=True):
        described = ":::SYSJSON " + json.dumps({"accelerator_model_name": chip})
        edit(root / PLACE / "result_3.txt", lambda lines, first=described: [first, *lines])
    assert changes(days[1], stored(days[0]))["runs"] == (["result_3.txt"],) * 2


def test_other_power_logs_are_a_change_of_energy(days):
    old, new = days
    write_power(old / PLACE, lambda _: 1000)
    write_power(new / PLACE, lambda _: 475)
    assert changes(new, old, comply=True)["energy"] == pytest.approx((2100 * 870, 1050 * 870))
    assert "energy went from 1,827,000 J" in rcp_check(new, "--ruleset", "5.1", "--comply", "--since", old).words
    assert "energy" not in changes(new, stored(old), comply=True)
