"""Differential tests against the installed mlperf-logging. For 6.0.0 and 6.1.0 they are the only real evidence."""

import io
import json
import random
import shutil
from importlib import resources

import pytest
from mlperf_logging.benchmark_meta import get_result_file_counts
from mlperf_logging.rcp_checker import rcp_checker as official

from rcp_checker import UsageError, compat
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import SHIPPED
from tests.support import FAILING, PASSING, STEP, check_one, event, record, run_lines, write_lines, write_result

CATALOG = Catalog()
ROUNDS = CATALOG.rounds()
BISECTION = 1e-4
OFFICIAL_INFINITY = 1e9
each_round = pytest.mark.parametrize("round_", ROUNDS, ids=lambda each: f"{each.usage}-{each.ruleset}")


@pytest.fixture(autouse=True)
def official_knows_dlrm(monkeypatch):
    """The official tool ships dlrm's RCPs but has lost its run count, and crashes on it."""
    monkeypatch.setitem(official.submission_runs["training"], "dlrm", 5)


def test_shipped_files_hold_the_official_figures():
    theirs = resources.files("mlperf_logging.rcp_checker")
    ours = {path.relative_to(SHIPPED): json.loads(path.read_bytes()) for path in SHIPPED.glob("*/*.json")}
    assert ours == {path.relative_to(theirs): json.loads(path.read_bytes()) for path in theirs.glob("*/rcps_*.json")}
    assert (len(ROUNDS), len({path.name for path in ours}), sum(map(len, ours.values()))) == (15, 25, 591)


@pytest.mark.parametrize("usage", ["training", "hpc"])
def test_run_counts(usage):
    counts = {name: count for name, count in get_result_file_counts(usage).items() if name in CATALOG.table}
    assert len(counts) >= 4
    assert {name: CATALOG.benchmark(name).runs for name in counts} == counts


@each_round
def test_every_point(round_):
    for name in round_.benchmarks:
        theirs = official.RCP_Checker(round_.usage, round_.ruleset, name, False)
        curve = CATALOG.curve(name, round_.ruleset)
        assert [point.record.name for point in curve.points] == list(theirs.rcp_data)
        assert [point.record.name for point in curve.kept] == list(theirs.pruned_rcp_data)
        for point, wanted in zip(curve.points, theirs.rcp_data.values(), strict=True):
            assert point.mean == pytest.approx(wanted["RCP Mean"], rel=1e-12)
            assert point.stdev == pytest.approx(wanted["RCP Stdev"], rel=1e-12, abs=1e-12)
            assert curve.limit_of(point).without_allowance == pytest.approx(wanted["Min Epochs"], abs=BISECTION)


def write_random_submission(folder, curve, rng):
    """Around the limit, at a batch size on, between, below or above the points."""
    benchmark, reading = curve.benchmark, curve.benchmark.eval_spec
    sizes = [point.batch_size for point in curve.points]
    size = rng.choice([rng.choice(sizes), rng.randint(sizes[0], sizes[-1]), rng.randint(1, 2 * sizes[-1])])
    limit = curve.limit_at(size)
    centre = (limit.min_mean or limit.mean if limit else curve.points[-1].mean) * rng.uniform(0.94, 1.1)
    for number in range(benchmark.runs):
        value = round(centre * rng.gauss(1, 0.03), 3 if centre < 1000 else None)
        lines = run_lines(value, number, benchmark=benchmark.name, batch_size=size, position=reading.position, step=0)
        if reading.metric_key:
            lines[-3:-1] = [
                event("eval_accuracy", target.value, **{reading.position: value, reading.metric_key: target.name})
                for target in reading.targets
            ]
        if rng.random() < 0.5 / benchmark.runs and centre < OFFICIAL_INFINITY / 2:
            lines[-1] = event("run_stop", status="aborted")
        write_lines(folder / f"result_{number}.txt", lines)
    return folder


def stored_factor(folder):
    path = folder / "scaling.json"
    return json.loads(path.read_text())["scaling_factor"] if path.exists() else None


@each_round
def test_random_submissions(round_, tmp_path):
    rng, verdicts = random.Random(f"{round_.usage} {round_.ruleset}"), set()
    for name in round_.benchmarks:
        for trial in range(6):
            ours = write_random_submission(tmp_path / f"{name}{trial}", CATALOG.curve(name, round_.ruleset), rng)
            (ours / "scaling.json").write_text('{"scaling_factor": 7}')
            theirs = shutil.copytree(ours, tmp_path / f"{name}{trial}-copy")
            pruned, bypass = rng.random() < 0.8, rng.random() < 0.2
            rest = (round_.usage, round_.ruleset, False, False, None, "pruned_rcps" if pruned else "full_rcps", bypass)
            passed, message, factor = official.check_directory(str(theirs), *rest, set_scaling=True)

            assert compat.check_directory(str(ours), *rest, set_scaling=True) == (
                passed,
                message,
                pytest.approx(factor),
            )
            assert stored_factor(ours) == pytest.approx(stored_factor(theirs))
            result = check_one(ours, round_.ruleset, prune=pruned, bypass=bypass)
            assert (result.status == "pass" or result.bypassed) == passed
            assert (result.scaling_factor or 1) == pytest.approx(factor, rel=1e-12)
            verdicts.add(passed)
    assert verdicts == {True, False}


def test_a_run_that_did_not_converge_is_the_slowest_also_above_1e9(tmp_path):
    """An intended difference: the official tool counts it as 1e9 tokens, and so trims it as the fastest."""
    settings = {"benchmark": "gpt3", "batch_size": 2048, "position": "epoch_num", "qualities": (2.8, 2.6)}
    write_result(tmp_path, [None, 1_150_000_000, 1_200_000_000], **settings)
    result = check_one(tmp_path, "4.0")
    assert result.mean == 1_200_000_000
    *_, factor = official.check_directory(
        str(tmp_path), "training", "4.0.0", False, False, None, "pruned_rcps", False, True
    )
    assert factor == pytest.approx(result.rcp_mean / 1_150_000_000)


@pytest.mark.parametrize("values", [PASSING, [None, *PASSING[1:]], [None, None, *PASSING[2:]]])
def test_get_submission_epochs(tmp_path, values):
    files = sorted(map(str, write_result(tmp_path, values).iterdir()))
    assert compat.get_submission_epochs(files, "5.1.0", False) == official.get_submission_epochs(files, "5.1.0", False)


def test_mixed_batch_sizes(tmp_path):
    write_lines(write_result(tmp_path) / "result_3.txt", run_lines(15 * STEP, 3, batch_size=64))
    files = sorted(map(str, tmp_path.iterdir()))
    assert compat.get_submission_epochs(files, "5.1.0", False) == official.get_submission_epochs(files, "5.1.0", False)
    answer = compat.check_directory(tmp_path, "training", "5.1.0", False, False)
    assert answer == (False, "Could not detect global_batch_size", 1.0)


def test_compat_takes_an_open_rcp_file_and_writes_nothing_unasked(tmp_path):
    write_result(tmp_path, FAILING)
    text = json.dumps(record(32, [12 * STEP, 13 * STEP, 15 * STEP, 13 * STEP] * 5))
    answer = compat.check_directory(tmp_path, "training", "5.1.0", False, False, io.StringIO(text), "pruned_rcps")
    assert stored_factor(tmp_path) is None
    rest = ("training", "5.1.0", False, False, io.StringIO(text), "pruned_rcps", False, True)
    assert answer == official.check_directory(str(tmp_path), *rest)
    assert answer[2] > 1


def test_compat_refuses_to_guess(tmp_path):
    lines = run_lines(15 * STEP)
    write_lines(write_result(tmp_path) / "result_0.txt", [*lines[:-2], lines[-2][:-30], lines[-1]])
    with pytest.raises(UsageError, match=r"result_0\.txt:22"):
        compat.check_directory(tmp_path, "training", "5.1.0", False, False)
