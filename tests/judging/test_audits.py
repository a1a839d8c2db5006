"""What a mean cannot see: eval schedules, settings, and runs that stand in several results."""

import shutil

import pytest

from rcp_checker import UsageError, check, show
from rcp_checker.reference.catalog import Catalog
from tests.support import (
    FAILING,
    PASSING,
    START_MS,
    STEP,
    check_one,
    codes,
    edit,
    event,
    finding,
    rcp_check,
    run_lines,
    write_lines,
    write_result,
    write_submission,
)


@pytest.mark.parametrize(
    ("benchmark", "ruleset", "batch_size", "interval", "first"),
    [
        ("llama31_8b", "5.1.0", 36, 12_312, 12_312),
        ("gpt_oss_20b", "6.1.0", 32, 12_288, 12_288),
        ("flux1", "5.1.0", 2304, 262_656, 262_656),
        ("llama2_70b_lora", "4.0.0", 8, 384, 1536),
        ("llama2_70b_lora", "5.1.0", 72, 432, 5184),
        ("llama31_405b", "5.0.0", 1008, 46_368, 46_368),
        ("llama31_405b", "5.1.0", 1152, 18_432, 276_480),
        ("stable_diffusion", "4.0.0", 384, 512_256, None),
        ("deepseekv3_671b", "6.0.0", 16_384, 16_384, None),
        ("deepseekv3_671b", "6.1.0", 16_384, 16_384, 43 * 16_384),
        ("qwen35_397b_grpo", "6.1.0", 256, 256, 18 * 256),
        ("dlrmv4", "6.1.0", 8192, 280 * 8192, 25 * 280 * 8192),
        ("bert", "4.0.0", 4608, 200_000, 200_000),
        ("rgat", "5.1.0", 32_768, 0.05, 0.05),
        ("ssd", "2.0.0", 256, 1, 1),
    ],
)
def test_the_rules_schedules(benchmark, ruleset, batch_size, interval, first):
    evals = Catalog().benchmark(benchmark, ruleset).evals_at(batch_size)
    assert (evals.interval, evals.first) == (interval, first)


def evaluated_at(folder, steps, runs=range(10)):
    """The last of them is where each of these runs converges."""
    write_result(folder)
    for number in runs:
        lines = run_lines(15 * STEP, number)
        evals = [event("eval_accuracy", 3.5, START_MS, samples_count=round(step * STEP)) for step in steps[:-1]]
        last = event("eval_accuracy", 3.2, START_MS, samples_count=round(steps[-1] * STEP))
        write_lines(folder / f"result_{number}.txt", [*lines[:-3], *evals, last, lines[-1]])
    return check_one(folder)


@pytest.mark.parametrize(
    ("steps", "runs", "words"),
    [
        (range(2, 17, 2), range(10), "24,576 samples apart, and the rules say 12,288. Rarer evals save time"),
        ([n / 2 for n in range(1, 31)], range(10), "More frequent evals stop a run sooner"),
        (range(2, 17, 2), [4], "This holds for result_4.txt"),
        (range(5, 16), range(10), "The first eval is at 61,440 samples, and the rules say 12,288. A later"),
    ],
)
def test_evals_off_the_schedule(tmp_path, steps, runs, words):
    result = evaluated_at(tmp_path, steps, runs)
    found = finding(result, "eval-schedule")
    assert words in found.message and found.line in (8, 9)
    assert (result.exit_code(), result.exit_code(strict=True)) == (0, 1)


@pytest.mark.parametrize(
    "steps",
    [
        [n * 0.96 for n in range(1, 17)],
        [n - 32 / STEP for n in range(1, 16)],
        range(16),
        [*range(1, 16), 15.2],
        [2, 1, *range(3, 16)],
        [1, 2, *range(5, 16)],
    ],
)
def test_untidy_evals_are_no_finding(tmp_path, steps):
    assert codes(evaluated_at(tmp_path, steps)) == []


def test_a_schedule_of_ones_own(tmp_path):
    keys = ["runs = 10", 'position = "samples_count"', 'unit = "samples"', 'targets = [{ name = "x", at_most = 3.3 }]']
    table = write_lines(
        tmp_path / "t.toml", ["[benchmarks.llama31_8b]", *keys, "schedule.interval = { per_batch = 100 }"]
    )
    assert "rules say 3,200" in finding(check_one(write_result(tmp_path), benchmarks=table), "eval-schedule").message
    edit(table, lambda lines: [*lines[:-1], 'schedule.interval = "100 * B"'])
    with pytest.raises(UsageError, match=r"interval is '100 . B', but must be a number, 0.001 or more or a table"):
        check_one(tmp_path, benchmarks=table)


def test_forecasts_use_the_rules_grid():
    (at,) = show("llama31_8b", ruleset="5.1", batch_size=96).at
    assert (at.eval_interval, at.first_passing_eval, at.schedule.first) == (12_288, 282_624, 12_288)


def test_a_first_checkpoint_below_the_limit_is_pointed_out():
    below, enough = show("qwen35_397b_grpo", ruleset="6.1", batch_size=[960, 256]).at
    assert "at 6,720, lies below the limit of 6,912" in " ".join(below.notes)
    assert "first checkpoint" not in " ".join(enough.notes)


def with_setting(folder, key, usual, odd):
    write_result(folder, extra=[event(key, usual)])
    write_lines(folder / "result_7.txt", run_lines(14 * STEP, 7, extra=[event(key, odd)]))
    return check_one(folder)


@pytest.mark.parametrize("key", ["opt_base_learning_rate", "dropout"])
def test_mixed_settings(tmp_path, key):
    result = with_setting(tmp_path, key, 0.1, 0.2)
    found = finding(result, "mixed-settings")
    assert f"{key}: 0.1, 0.2" in found.message and "0.2 in result_7.txt" in found.message
    assert (found.place, result.settings) == ("result_7.txt:7", {key: 0.1})


@pytest.mark.parametrize(
    ("key", "usual", "odd"),
    [
        ("opt_name", "adamw", "AdamW"),
        ("opt_weight_decay", 0.1, "0.10000000149011612"),
        ("shuffle_seed", 1, 2),
        ("data", "/a/b", "/a/c"),
        ("output_dir", "a", "b"),
        ("hostname", "a", "b"),
        ("start_time", 1, 2),
    ],
)
def test_what_is_no_mixed_setting(tmp_path, key, usual, odd):
    assert codes(with_setting(tmp_path, key, usual, odd)) == []


def test_measurements_are_no_settings(tmp_path):
    for number, path in enumerate(write_result(tmp_path).iterdir()):
        late = [event("train_samples", number % 2), event("grad_norm", 1), event("grad_norm", 2)]
        edit(path, lambda lines, late=late: [*lines[:-1], *late, lines[-1]])
    assert (codes(result := check_one(tmp_path)), result.settings) == ([], {})


@pytest.mark.parametrize(
    ("other", "severity"),
    [
        ("Org/results/big", "warning"),
        ("Org/results/PowerEdge", "warning"),
        ("Rival-power/results/box", "warning"),
        ("Org/results/box_power", "note"),
        ("Org-ac-power/results/box", "note"),
    ],
)
def test_shared_runs(tmp_path, other, severity):
    first, second = write_submission(tmp_path / "Org"), tmp_path / other / "llama31_8b"
    shutil.copytree(first, second)
    results = {result.path: result for result in check(tmp_path, ruleset="5.1")}
    for own, twin in ((first, second), (second, first)):
        found = finding(results[str(own)], "shared-runs")
        assert (found.severity, results[str(own)].shared_with) == (severity, (str(twin),))
        assert f"10 runs also stand in {twin}" in found.message


def test_resubmitted(tmp_path):
    for round_ in ("5.1", "6.0"):
        write_result(tmp_path / f"training_results_v{round_}" / "a")
    for ruleset in (None, "6.0"):
        assert [codes(result) for result in check(tmp_path, ruleset=ruleset)] == [[], ["resubmitted"]]


def test_a_run_in_very_many_results_names_only_a_few(tmp_path):
    for number in range(30):
        write_result(tmp_path / str(number), PASSING[:1])
    assert {len(result.shared_with) for result in check(tmp_path)} == {12, 13}


@pytest.fixture
def round_(tmp_path):
    write_submission(tmp_path / "A", [16 * STEP] * 10)
    write_submission(tmp_path / "B", [16 * STEP] * 10)
    write_submission(tmp_path / "C", FAILING, minutes=5)
    write_submission(tmp_path / "D", [None, *[16 * STEP] * 9], minutes=6)
    edit(tmp_path / "D/results/box/llama31_8b/result_0.txt", lambda lines: lines[:-3])
    return tmp_path


def test_the_reviewers_list_leads_with_the_totals_and_the_worst(round_):
    text = rcp_check(round_, "--ruleset", "5.1").out
    places = [
        text.index(part)
        for part in ("4 results", "FAIL: 1 result", "[shared-runs]: 2 results", "log-ends-early (1)", "batch")
    ]
    assert places == sorted(places) and places[0] == 0
    assert "without a run_stop" not in text and "without a run_stop" in rcp_check(round_, "--verbose").words


def test_filters(round_):
    (own,) = check(round_, ruleset="5.1", org="a")
    assert codes(own) == ["shared-runs"]
    assert rcp_check(round_, "--org", "A", "--org", "D").code == 0
    shown = rcp_check(round_, "--finding", "log-ends-early", "--finding", "resubmitted", "--format", "json")
    assert (shown.code, [each["organisation"] for each in shown.json["results"]]) == (1, ["D"])
    assert "Did you mean shared-runs" in rcp_check(round_, "--finding", "shared-run").err
    assert "A, B, C, D" in rcp_check(round_, "--org", "E").err


def test_a_report_to_a_file_leaves_the_outcome_on_stderr(round_):
    outcome = rcp_check(round_, "--output", round_ / "report.json")
    assert outcome.out == "" and outcome.err.count("\n") == 1 and "3 pass, 1 fail" in outcome.err


@pytest.mark.parametrize(
    ("flag", "seed", "warned"),
    [
        ("seed-checker-bypass", 7, True),
        ("seed-checker-bypass", None, False),
        ("werror", 7, False),
        ("rcp-bert-train-samples", None, False),
    ],
)
def test_a_flag_that_only_we_take_is_a_warning_only_where_it_is_needed(tmp_path, flag, seed, warned):
    folder = write_submission(tmp_path, extra=[event("seed", seed, file="train.py", lineno=3)] if seed else [])
    write_lines(folder / "package_checker_params", [flag])
    assert any("does not find" in each.message for each in check_one(folder).findings) == warned
