"""`rcp-tool plan`."""

import re
from itertools import pairwise

import pytest

import rcp_checker
from rcp_checker.report.plot.plan import plan_figure
from tests.support import START_MS, STEP, event, rcp_tool, write_jobs, write_lines, write_submission


def plan(benchmark="llama31_8b", ruleset="5.1", **options):
    return rcp_checker.plan(benchmark, ruleset=ruleset, **options)


def test_a_lone_peer_at_another_batch_size_still_gives_its_settings():
    (option,) = plan("deepseekv3_671b", "6.1", throughput={8192: 900}).options
    assert option.peer_settings.batch_size == 15360


def test_the_score_is_the_rcps_mean_over_the_rate():
    (option,) = plan(throughput={64: 100}).options
    minutes = option.expected_value / 100 / 60
    assert (option.match, option.basis, option.schedule.interval) == ("exact", "reference", STEP)
    assert option.expected_value == pytest.approx(226_645, rel=0.03)
    assert option.expected_score_minutes == pytest.approx(226_645 / 100 / 60, rel=1e-5)
    assert option.score_interval[0] < option.expected_score_minutes < option.score_interval[1]
    assert option.cluster_minutes == pytest.approx(10 * minutes, rel=0.01)
    assert option.reference_settings.settings["opt_base_learning_rate"] == 0.0008
    assert option.peer_settings.settings["opt_name"] == "adamw"


def test_the_interval_reaches_from_the_scaled_score_to_that_of_a_slower_implementation():
    (option,) = plan(throughput={32: 100}).options
    low, high = (end / option.expected_score_minutes for end in option.score_interval)
    assert 0.98 < low < 1 and 1.1 < high < 1.16


def test_peers_of_an_earlier_reference_do_not_move_the_plan():
    (option,) = plan("flux1", "6.1", throughput={512: 100}).options
    assert option.expected_score_minutes == pytest.approx(7_223_524 / 100 / 60)
    assert option.expected_value == pytest.approx(7_223_524, rel=0.01)


def test_the_factor_has_an_interval_that_ends_at_the_limit():
    (wide,), (bounded,) = (
        plan(name, throughput={size: 9}).options for name, size in (("llama31_405b", 1152), ("flux1", 512))
    )
    assert wide.scaling_factor_interval[0] == 1 and 1.13 < wide.scaling_factor_interval[1] < 1.25
    assert bounded.scaling_factor_interval[1] == pytest.approx(8_170_155 / bounded.min_mean)


def test_without_pilots_it_says_what_show_says():
    (option,), (shown,) = (
        plan(throughput="96=100").options,
        rcp_checker.show("llama31_8b", ruleset="5.1", batch_size=96).at,
    )
    assert (option.basis, option.fail_probability) == ("reference", shown.fail_probability_averaged)
    assert option.expected_value == pytest.approx(shown.expected_mean, rel=0.005)


def test_a_faster_batch_size_can_lose_by_needing_more_samples():
    outcome = plan(throughput={32: 100, 128: 150})
    assert (outcome.best_batch_size, outcome.tied_batch_sizes) == (32, ())


def test_options_that_cannot_be_told_apart():
    outcome = rcp_tool("plan", "llama31_8b", "--ruleset", "5.1", "--throughput", "32=100", "--throughput", "64=130")
    assert "Batch size 64 is best" in outcome.words and "cannot be told apart from 32" in outcome.words


def test_an_option_without_an_rcp_is_never_the_best():
    outcome = plan(throughput={64: 100, 256: 1000})
    best, uncovered = outcome.options
    assert (outcome.best_batch_size, uncovered.match, uncovered.fail_probability) == (64, "above", None)
    assert uncovered.expected_value > 400_000
    assert uncovered.gain_percent == pytest.approx(
        100 - 100 * uncovered.expected_score_minutes / best.expected_score_minutes
    )
    assert plan(throughput={256: 1000}).best_batch_size is None


@pytest.mark.parametrize(
    ("benchmark", "ruleset", "size", "samples"), [("retinanet", "5.1", 256, 1_170_301), ("gpt3", "4.0", 2048, 1 / 2048)]
)
def test_epochs_and_tokens_are_converted(benchmark, ruleset, size, samples):
    (option,) = plan(benchmark, ruleset, throughput={size: 600}).options
    assert option.expected_score_minutes == pytest.approx(option.expected_value * samples / 600 / 60, rel=0.03)


def test_what_cannot_be_converted_says_what_is_needed():
    with pytest.raises(rcp_checker.UsageError, match=r"counts epochs.*--from.*samples_per_unit"):
        plan("maskrcnn", "3.0", throughput={128: 600})


@pytest.mark.parametrize("text", ["64", "64=", "64=0", "0=5", "6.5=5", "64=-1", "64=nan", "64=inf", "a=b", "64=1=2"])
def test_a_malformed_throughput(text):
    outcome = rcp_tool("plan", "llama31_8b", "--throughput", text)
    assert outcome.code == 2 and "such as 64=700" in outcome.err


def pilot(path, evals, first=STEP, step=STEP, benchmark="llama31_8b", batch_size=32):
    """It warms up for 30 s, trains at 100 samples a second, and takes 20 s for an eval."""
    lines = [event("submission_benchmark", benchmark), event("global_batch_size", batch_size), event("run_start")]
    lines += [event("tracked_stats", {}, START_MS + 30_000 + 10 * at, samples_count=at) for at in (100, 200, 300)]
    for index in range(evals):
        place = {"samples_count": first + index * step}
        begun = START_MS + 30_000 + 10 * place["samples_count"] + 20_000 * index
        lines += [event("eval_start", None, begun, **place), event("eval_accuracy", 9.0, begun + 20_000, **place)]
        lines += [event("eval_stop", None, begun + 20_000, **place)]
    return write_lines(path, lines)


@pytest.mark.parametrize("step", [STEP, 1024])
def test_pilots_give_the_rate_and_the_cost_of_an_eval_whatever_their_schedule(tmp_path, step):
    pilot(tmp_path / "pilot.log", 3, step, step)
    outcome = plan(from_=tmp_path)
    (option,) = outcome.options
    assert (option.throughput, option.eval_seconds, outcome.notes) == (pytest.approx(100), 20, ())
    seconds = 30 + 178_859 / 100 + 20 * 178_859 / STEP
    assert option.expected_score_minutes == pytest.approx(seconds / 60, rel=0.003)


def test_evals_that_the_rules_skip_cost_nothing(tmp_path):
    (option,) = plan("llama2_70b_lora", from_=pilot(tmp_path / "p", 2, 1536, 384, "llama2_70b_lora", 8)).options
    seconds = 30 + 3179 / 100 + 20 * (3179 / 384 - 3)
    assert option.expected_score_minutes == pytest.approx(seconds / 60, rel=0.01)


@pytest.mark.parametrize(("evals", "note"), [(0, "leaves out the evals"), (1, "Two are better")])
def test_a_short_pilot_says_what_it_lacks(tmp_path, evals, note):
    outcome = plan(from_=pilot(tmp_path / "p", evals))
    assert note in outcome.notes[0] and 80 < outcome.options[0].throughput < 100.01


def test_pilots_that_give_no_speed(tmp_path):
    pilot(write_jobs(tmp_path, {"seen": 0}) / "other", 3, benchmark="flux1")
    with pytest.raises(rcp_checker.UsageError, match="gives no speed") as refusal:
        plan(from_=tmp_path)
    assert "job-0.out" in str(refusal.value) and "flux1" in str(refusal.value)


def test_the_nearest_systems_come_closest_first(tmp_path):
    for system, nodes in (("small", 1), ("large", 32), ("middle", 4)):
        write_submission(tmp_path / system.title(), system=system)
        description = f'{{"division": "closed", "number_of_nodes": "{nodes}", "accelerators_per_node": 8}}'
        write_lines(tmp_path / system.title() / "systems" / f"{system}.json", [description])
    nearest = plan(accelerators=24, peers=tmp_path).nearest
    assert [(each.organisation, each.accelerators, each.batch_size) for each in nearest] == [
        ("Middle", 32, 32),
        ("Small", 8, 32),
        ("Large", 256, 32),
    ]
    assert plan(accelerators=512).nearest[0].accelerators == 512


def test_with_no_option_it_shows_what_is_known():
    outcome = rcp_tool("plan", "llama31_8b", "--ruleset", "5.1", "--format", "json").json
    known = {each["batch_size"]: (each["has_rcp"], each["peer_results"] > 0) for each in outcome["batch_sizes"]}
    assert (known[32], known[36], known[96]) == ((True, True), (False, True), (True, False))
    assert outcome == plan().to_dict() and (outcome["options"], outcome["best_batch_size"]) == ([], None)


def test_the_plot_draws_each_score(tmp_path):
    outcome = plan(throughput={32: 100, 64: 180, 256: 500})
    points = {line.get_label(): line.get_xydata().tolist() for line in plan_figure(outcome).axes[0].lines}
    scores = [[[place, option.expected_score_minutes]] for place, option in enumerate(outcome.options)]
    assert [points[label] for label in ("option", "best", "no RCP")] == scores
    assert rcp_tool("plan", "llama31_8b", "--throughput", "32=5", "--plot", tmp_path / "p.svg").code == 0
    assert "expected score" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize(
    ("benchmark", "sizes"), [("flux1", (512, 2048, 2304, 4096)), ("llama31_8b", (16, 32, 36, 128))]
)
def test_the_labels_of_close_batch_sizes_stand_apart(benchmark, sizes):
    figure = plan_figure(plan(benchmark, throughput=dict.fromkeys(sizes, 100)))
    figure.draw_without_rendering()
    labels = figure.axes[0].get_xticklabels()
    assert [label.get_text() for label in labels] == [f"{size:,}" for size in sizes]
    assert all(right.get_window_extent().x0 > left.get_window_extent().x1 + 5 for left, right in pairwise(labels))


def test_the_plot_marks_an_option_that_is_likely_to_fail(tmp_path):
    outcome = plan(from_=write_jobs(tmp_path, *[{}] * 3, needed=11.5), throughput={32: 100, 64: 50})
    marks = {line.get_label(): line.get_marker() for line in plan_figure(outcome).axes[0].lines}
    assert marks == {"likely to fail": "X", "best": "*"}


def test_rarer_evals_raise_the_value():
    usual, rare = (plan(throughput={64: 100}, eval_interval=interval).options[0] for interval in (None, 6 * STEP))
    assert rare.expected_value > usual.expected_value + STEP and rare.schedule.interval == 6 * STEP
    assert rare.expected_score_minutes > 1.05 * usual.expected_score_minutes


def test_what_follows_the_run_stop_or_has_no_time_is_not_measured(tmp_path):
    late = [event("eval_accuracy", 9.0, None, samples_count=5 * STEP), event("run_stop", status="aborted")]
    late.append(event("eval_accuracy", 9.0, START_MS + 10**9, samples_count=9 * STEP))
    write_lines(tmp_path / "p", [*pilot(tmp_path / "p", 2).read_text().splitlines(), *late])
    assert plan(from_=tmp_path).options[0].throughput == pytest.approx(100)


def test_a_batch_size_that_the_rule_files_forbid_is_marked_and_never_the_best():
    arguments = ["deepseekv3_671b", "--ruleset", "6.1", "--throughput", "8192=900", "--throughput", "16384=1000"]
    report, outcome = rcp_tool("plan", *arguments, "--format", "json").json, rcp_tool("plan", *arguments)
    forbidden, allowed = report["options"]
    assert forbidden["expected_score_minutes"] != allowed["expected_score_minutes"]
    assert (report["best_batch_size"], report["tied_batch_sizes"], allowed["broken_rule"]) == (16384, [], None)
    assert "at least 15360" in forbidden["broken_rule"]
    assert [each["code"] for each in report["findings"]] == ["not-compliant"]
    assert outcome.code == 0 and re.search(r"8192 .* not-compliant\n", outcome.out)
    alone = rcp_tool("plan", *arguments[:-2])
    assert "None of these batch sizes can be submitted" in alone.words


@pytest.mark.parametrize(("ruleset", "size", "best"), [("6.0", 1008, 1152), ("5.0", 1008, 1008), ("5.0", 576, 1152)])
def test_a_batch_size_under_the_written_least_needs_an_rcp(ruleset, size, best):
    outcome = plan("llama31_405b", ruleset, throughput={size: 100, 1152: 10})
    assert outcome.best_batch_size == best
    assert ("under 1,152 without a new RCP" in str(outcome.options[0].broken_rule)) == (size != best)


def test_suggested_settings_obey_the_rules_at_the_options_own_batch_size():
    (option,) = plan("gpt_oss_20b", "6.1", throughput={32: 90}).options
    assert option.peer_settings.settings["opt_end_learning_rate"] == 8e-5
    assert option.peer_settings.settings["opt_base_learning_rate"] == 8e-4
    (option,) = plan("deepseekv3_671b", "6.1", throughput={17408: 90}).options
    for settings in (option.peer_settings.settings, option.reference_settings.settings, option.required_settings):
        assert settings["opt_base_learning_rate"] == pytest.approx(2.4e-5 * (17408 / 16384) ** 0.5)


def test_the_text_shows_only_the_settings_that_may_be_chosen():
    arguments = ("plan", "gpt_oss_20b", "--ruleset", "6.1", "--throughput", "32=90")
    words, verbose = rcp_tool(*arguments).words, rcp_tool(*arguments, "--verbose").words
    assert "opt_base_learning_rate=0.0008" in words and "opt_learning_rate_warmup_steps=128" in words
    for fixed in ("opt_adamw_beta_1=0.9", "opt_end_learning_rate=8e-05"):
        assert fixed.partition("=")[0] not in words and fixed in verbose


def test_each_option_has_its_cost_against_the_best():
    slow, best = plan(throughput={32: 46, 64: 88}).options
    extra = slow.expected_score_minutes - best.expected_score_minutes
    assert (slow.extra_minutes, best.extra_minutes, best.extra_percent) == (extra, 0, 0)
    assert slow.extra_percent == pytest.approx(100 * extra / best.expected_score_minutes)
    words = rcp_tool("plan", "llama31_8b", "--ruleset", "5.1", "--throughput", "32=46", "--throughput", "64=88").words
    assert f"+{extra:.2f} min (+{slow.extra_percent:.1f}%)" in words


@pytest.mark.parametrize("seen", [None, 10], ids=["converged", "stopped early"])
@pytest.mark.parametrize(("needed", "fails"), [(11.5, True), (18.5, False)])
def test_the_pilots_own_convergence_counts(tmp_path, needed, fails, seen):
    write_jobs(tmp_path, *[{}] * 4, needed=needed, seen=seen, age_minutes=10_000)
    (option,) = plan(from_=tmp_path).options
    assert option.pilot_runs == 4 and option.expected_value == pytest.approx((needed + 0.5) * STEP, rel=0.06)
    assert option.fail_probability > 0.9 if fails else option.fail_probability < 0.02


def test_an_option_whose_pilots_converge_too_fast_is_not_the_best(tmp_path):
    outcome = plan(from_=write_jobs(tmp_path, *[{}] * 3, needed=11.5), throughput={32: 100, 64: 50})
    assert (outcome.best_batch_size, outcome.options[0].throughput) == (64, 100)
    assert outcome.options[0].extra_minutes < 0


def test_pilots_that_break_a_rule_or_differ_in_their_settings_are_named(tmp_path):
    write_jobs(tmp_path, {"eval_samples": 512}, {"eval_samples": 512}, {"opt_base_learning_rate": 0.001, "seen": 3})
    outcome = plan(from_=tmp_path)
    (finding,) = outcome.findings
    assert finding.code == "not-compliant" and "eval_samples is 512" in finding.message
    assert "2 sets of settings" in outcome.notes[0] and outcome.options[0].pilot_runs == 2


def test_without_rule_files_it_says_so(tmp_path):
    (tmp_path / "mlperf_logging" / "compliance_checker").mkdir(parents=True)
    outcome = plan("deepseekv3_671b", "6.1", throughput={8192: 900}, rules=tmp_path)
    assert "not held against the compliance rules" in outcome.notes[0] and outcome.best_batch_size == 8192
    with pytest.raises(rcp_checker.UsageError, match="no checkout"):
        plan(rules=tmp_path / "absent")
