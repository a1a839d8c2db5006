"""Borrowing hyperparameters: the donors that a submitter is offered, and the committee's check."""

import csv
import io
import json
import shutil

import pytest

from rcp_checker import check
from tests.compliance.logs import compliant_lines
from tests.judging.verify.packages import write_code, write_system
from tests.support import rcp_check, write_lines

# In evals of 12,288 samples. At batch size 32 the reference's mean is 14.56 of them, and its limit 14.13.
SLOW, GOOD, AT_LIMIT, TOO_FAST = (18, 19) * 5, (15, 16) * 5, (14, 14, 15) * 3 + (14,), (13, 14) * 5
PLACE = "Slow/results/box/llama31_8b"


def submit(root, name, rate, evals, system="box", batch_size=32, benchmark="llama31_8b", logged=None, **fields):
    """Each run takes a minute for each eval, and no two results share a run."""
    write_system(root / name, system, submitter=name, **fields)
    write_code(root / name, benchmark)
    first = 20 * (sum(f"{name}{system}".encode()) + round(rate * 1e5) * 2000)
    settings = {"opt_base_learning_rate": rate, "opt_end_learning_rate": rate / 10, **(logged or {})}
    for number, each in enumerate(evals):
        own = {"number": first + number, "evals": each, "minutes": each, "batch_size": batch_size}
        lines = compliant_lines(benchmark, division=fields.get("division", "closed"), **own, **settings)
        write_lines(root / name / "results" / system / benchmark / f"result_{number}.txt", lines)


def slow_result(root, **options):
    return next(each for each in check(root, ruleset="5.1", org="Slow", **options) if each.system != "large")


def donors(root):
    return slow_result(root, borrowing=True).donors


@pytest.fixture
def monday(tmp_path):
    submit(tmp_path / "mon", "Slow", 0.0004, SLOW)
    submit(tmp_path / "mon", "Donor", 0.0008, GOOD)
    return tmp_path / "mon"


def test_a_donor_with_its_settings_gain_and_score(monday):
    (donor,) = donors(monday)
    assert donor.path == str(monday / "Donor/results/box/llama31_8b")
    assert donor.settings == pytest.approx({"opt_base_learning_rate": 0.0008, "opt_end_learning_rate": 0.00008})
    assert (donor.gain_percent, donor.score_minutes) == pytest.approx((100 * 3 / 18.5, 15.5))
    assert 12 < donor.gain_interval[0] < donor.gain_percent < donor.gain_interval[1] < 20
    assert slow_result(monday).donors is None
    assert [each.donors for each in check(monday, ruleset="5.1", borrowing=True)] == [(), (donor,)]


def test_scaling_takes_away_what_is_faster_than_the_reference(monday):
    submit(monday, "Best", 0.001, AT_LIMIT)
    result = slow_result(monday, borrowing=True)
    best, second = result.donors
    assert best.mean < result.rcp_mean and "Best" in best.path and "Donor" in second.path
    assert best.gain_percent == best.gain_interval[1] == pytest.approx(100 * (1 - result.rcp_mean / result.mean))
    assert best.gain_interval[0] < best.gain_percent


def test_of_equal_gains_the_surer_comes_first(monday):
    submit(monday, "Uneven", 0.001, (13, 16) * 5)
    submit(monday, "Even", 0.0009, AT_LIMIT)
    first, second, _ = donors(monday)
    assert first.gain_percent == second.gain_percent and first.gain_interval[0] > second.gain_interval[0]


def test_more_candidates_widen_the_interval_and_more_runs_narrow_it(monday):
    def lowest():
        return donors(monday)[0].gain_interval[0]

    alone = lowest()
    submit(monday, "Worse", 0.0002, (20, 21) * 5)
    of_two = lowest()
    shutil.copytree(monday / "Donor", monday / "Copy")
    assert lowest() == of_two < alone
    submit(monday, "Again", 0.0008, GOOD, logged={"gradient_accumulation_steps": 2})
    assert lowest() > of_two and [each.runs for each in donors(monday)] == [20]


@pytest.mark.parametrize(
    "others",
    [
        [("Other", 0.0008, TOO_FAST, {})],
        [("Other", 0.0008, AT_LIMIT, {}), ("Third", 0.0008, TOO_FAST, {})],
        [("Other", 0.0008, (14, 21) * 5, {})],
        [("Other", 0.0004, GOOD, {})],
        [("Other", 0.0008, GOOD, {"division": "open"})],
        [("Other", 0.0008, GOOD, {"batch_size": 16})],
        [("Other", 0.0008, GOOD[:6], {})],
        [("Slow", 0.0008, GOOD, {"system": "large"})],
        [("Slow_Power", 0.0008, GOOD, {})],
    ],
    ids=["fails", "pool-fails", "luck", "same-settings", "open", "other-batch", "incomplete", "own", "own-power"],
)
def test_what_is_no_donor(tmp_path, others):
    submit(tmp_path, "Slow", 0.0004, SLOW)
    for name, rate, evals, options in others:
        submit(tmp_path, name, rate, evals, **options)
    assert donors(tmp_path) == ()


def test_bad_luck_with_good_settings_is_no_gain(monday):
    for name in "ABCDEF":
        submit(monday, name, 0.0004, (15,) * 10)
    assert donors(monday) == ()


def test_a_donor_is_of_the_same_round(tmp_path):
    submit(tmp_path / "training_results_v5.1", "Slow", 0.0004, SLOW)
    submit(tmp_path / "training_results_v6.0", "Donor", 0.0008, GOOD)
    assert [(each.status, each.donors) for each in check(tmp_path, borrowing=True)] == [("pass", ())] * 2


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html", "csv", "junit"])
@pytest.mark.parametrize("org", [[], ["--org", "Slow"]])
def test_every_format_has_the_donor_and_no_hidden_value(monday, format, org):
    submit(monday, "Slow", 0.0004, SLOW, logged={"opt_extras": {"key": "SECRETA"}})
    submit(monday, "Donor", 0.0008, GOOD, logged={"opt_extras": {"key": "SECRETB"}})
    outcome = rcp_check(monday, "--ruleset", "5.1", "--borrowing", "--format", format, *org)
    assert outcome.code == 0 and "16.2" in outcome.out and "extras" in outcome.out and "SECRET" not in outcome.out
    if format == "csv":
        (donor,) = json.loads(list(csv.DictReader(io.StringIO(outcome.out)))[-1]["donors"])
        assert list(donor) == ["path", "settings", "gain_percent", "gain_interval"]


def test_the_donors_other_software_is_named(monday):
    precision = {"lowest_numerical_precision_in_linear": "fp4"}
    submit(monday, "Donor", 0.0008, GOOD, logged=precision, framework="newer")
    assert donors(monday)[0].software == {"framework": "newer", "precision": "linear fp4"}


@pytest.fixture
def no_borrowing(tmp_path):
    table = """[benchmarks.llama31_8b]
    runs = 10
    position = "samples_count"
    unit = "samples"
    targets = [{ name = "log perplexity", at_most = 3.3 }]
    may_borrow = false"""
    return write_lines(tmp_path / "table.toml", [table])


def test_the_table_says_which_benchmark_cannot_borrow(monday, tuesday, no_borrowing):
    result = slow_result(monday, borrowing=True, benchmarks=no_borrowing)
    assert result.donors == () and "no borrowing in llama31_8b" in result.borrowing.reason
    submit(tuesday, "Slow", 0.0008, GOOD)
    assert judged(tuesday, monday, benchmarks=no_borrowing) == ["benchmark"]


@pytest.fixture
def tuesday(monday):
    return shutil.copytree(monday, monday.with_name("tue"))


def findings(today, since, **options):
    return [each for each in slow_result(today, since=since, **options).findings if each.code.startswith("borrow")]


def judged(today, since, **options):
    return sorted(each.subject or each.code for each in findings(today, since, **options))


def report_of(root, *words, since=None):
    path = root.with_suffix(".json")
    rcp_check(root, "--ruleset", "5.1", "--output", path, *words, *(["--since", since] if since else []))
    return path


def as_of_1_2_0(path):
    report = json.loads(path.read_text())
    del report["checks"]
    for result in report["results"]:
        del result["seals"], result["donors"]
        for run in result["runs"]:
            del run["events_digest"]
    path.write_text(json.dumps(report))
    return path


@pytest.mark.parametrize(
    "stored",
    [lambda root: root, report_of, lambda root: report_of(root, "--org", "Slow"), lambda r: as_of_1_2_0(report_of(r))],
    ids=["checkout", "report", "report-of-one", "1.2.0"],
)
def test_borrowed_names_the_donor(monday, tuesday, stored):
    since = stored(monday)
    submit(tuesday, "Slow", 0.0008, GOOD)
    (note,) = findings(tuesday, since)
    assert (note.code, note.severity) == ("borrowed", "note") and "Donor/results/box/llama31_8b" in note.message
    outcome = rcp_check(tuesday, "--ruleset", "5.1", "--since", since, "--strict")
    assert outcome.code == 0 and note.message in outcome.words


@pytest.mark.parametrize(
    ("rate", "evals", "options", "expected"),
    [
        (0.0004, GOOD, {"framework": "newer", "logged": {"gradient_accumulation_steps": 2}}, []),
        (0.0008, (18, 19) * 5, {"batch_size": 64}, ["borrowed"]),
        (0.0008, GOOD, {"number_of_nodes": "4", "system_name": "four"}, ["borrowed"]),
        (0.0008, GOOD, {"framework": "newer"}, ["borrowed", "software"]),
        (0.0008, GOOD, {"accelerator_model_name": "other"}, ["borrowed", "system"]),
        (0.0008, GOOD, {"accelerator_model_name": "NVIDIA generated"}, ["borrowed"]),
        (0.0007, GOOD, {}, ["donor"]),
        (0.0007, GOOD, {"division": "open"}, []),
        (0.0004, (18, 19) * 5, {"batch_size": 64}, ["donor"]),
        (0.0007, AT_LIMIT, {}, ["convergence", "donor"]),
    ],
)
def test_what_may_change(monday, tuesday, rate, evals, options, expected):
    submit(tuesday, "Slow", rate, evals, **options)
    assert judged(tuesday, monday) == expected


def test_to_fill_in_a_placeholder_changes_no_system(monday, tuesday):
    write_system(monday / "Slow", submitter="Slow", host_storage_type="TBD", cooling="N/A")
    submit(tuesday, "Slow", 0.0008, GOOD, host_storage_type="NVMe", cooling="air")
    assert judged(tuesday, monday) == ["borrowed"]


def test_settings_are_taken_as_a_group(monday, tuesday):
    for day in (monday, tuesday):
        submit(day, "Third", 0.0002, SLOW, logged={"opt_learning_rate_warmup_steps": 99})
    submit(tuesday, "Slow", 0.0008, GOOD, logged={"opt_learning_rate_warmup_steps": 99})
    assert judged(tuesday, monday) == ["donor"]


def test_neither_its_own_result_nor_a_fellow_inventor_is_a_donor(monday, tuesday):
    for day in (monday, tuesday):
        submit(day, "Slow", 0.0007, GOOD, system="large")
    submit(tuesday, "Slow", 0.0007, GOOD)
    submit(tuesday, "Donor", 0.0007, GOOD)
    assert judged(tuesday, monday) == ["donor"]


@pytest.mark.parametrize("system", ["box", "box_n4"])
def test_only_the_largest_result_may_change_its_scale(monday, tuesday, system):
    for day in (monday, tuesday):
        submit(day, "Slow", 0.0004, SLOW, system="large", number_of_nodes="8")
    shutil.rmtree(tuesday / "Slow/results/box")
    submit(tuesday, "Slow", 0.0008, GOOD, system=system, number_of_nodes="4")
    assert judged(tuesday, monday) == ["borrowed", "scale"]


def test_renamed_systems_borrow_nothing(monday, tuesday):
    submit(monday, "Slow", 0.0002, SLOW, system="large")
    shutil.rmtree(tuesday / "Slow")
    shutil.copytree(monday / "Slow", tuesday / "Slow")
    for path in [*tuesday.glob("Slow/results/*"), *tuesday.glob("Slow/systems/*")]:
        path.rename(path.with_name(f"new_{path.name}"))
    results = check(tuesday, ruleset="5.1", since=monday)
    assert len(results) == 3 and not [f for each in results for f in each.findings if f.code.startswith("borrow")]


@pytest.mark.parametrize(
    ("borrowed", "changed", "expected"),
    [
        (SLOW, GOOD, ["borrowed"]),
        (SLOW, AT_LIMIT, ["convergence"]),
        (GOOD, GOOD, ["donor"]),
        ((*GOOD[:6], 16, 16, 16, 16), GOOD, ["donor"]),
    ],
)
def test_further_changes_are_tested_against_the_donor(monday, tuesday, borrowed, changed, expected):
    submit(monday, "Slow", 0.0008, borrowed)
    submit(tuesday, "Slow", 0.0009, changed)
    (found,) = findings(tuesday, report_of(monday))
    assert [found.subject or found.code] == expected and "RCP test with Donor/" in found.message


def test_a_result_borrows_once(monday, tuesday):
    for day in (monday, tuesday):
        submit(day, "Third", 0.001, AT_LIMIT)
    submit(tuesday, "Slow", 0.0008, GOOD)
    since = report_of(tuesday, since=monday)
    submit(tuesday, "Slow", 0.001, AT_LIMIT)
    assert judged(tuesday, since) == ["borrowed", "twice"]


def test_the_warning_is_strict_asked_and_settled_like_any_other(monday, tuesday, tmp_path):
    submit(tuesday, "Slow", 0.0007, GOOD)
    words = (tuesday, "--ruleset", "5.1", "--since", monday, "--strict")
    assert (rcp_check(*words[:-1]).code, rcp_check(*words).code) == (0, 1)
    assert "Whose hyperparameters" in rcp_check(*words, "--org", "Slow", "--format", "markdown").out
    assert "borrowing-rule" in rcp_check(*words, "--format", "html").out
    entry = ["[[decision]]", f'path = "{PLACE}"', 'finding = "borrowing-rule"', 'note = "Agreed."']
    file = write_lines(tmp_path / "d.toml", [*entry, f'runs = "{slow_result(tuesday).runs_fingerprint}"'])
    assert rcp_check(*words, "--decisions", file).code == 0


def test_a_score_that_falls_by_more_than_the_gain_is_explained(monday):
    submit(monday, "Lucky", 0.0004, (17, 18) * 5)
    words = rcp_check(monday, "--ruleset", "5.1", "--borrowing", "--org", "Slow").words
    assert "gain 13.9%" in words and "15.50 min in place of 18.50. The rest" in words
