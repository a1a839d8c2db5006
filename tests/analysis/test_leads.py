"""Why a result failed: unusual settings, and where its curve leaves the peers'."""

import pytest

import rcp_checker
from rcp_checker.analysis.peers.leads import unusual_settings
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.peers import shipped_peers
from tests.support import STEP, check_one, event, job_lines, rcp_check, rcp_tool, write_jobs, write_lines, write_result

USUAL = {"opt_base_learning_rate": 0.0008, "eval_samples": 1024, "opt_adamw_weight_decay": 0.1, "opt_name": "adamw"}
CHANGED = USUAL | {"opt_base_learning_rate": 0.0016, "eval_samples": 256, "opt_adamw_weight_decay": 0.05}


def keys(settings, batch_size=32, benchmark="llama31_8b"):
    found = unusual_settings(settings, Catalog().curve(benchmark, "5.1.0"), batch_size, shipped_peers())
    return [lead.key for lead in found]


def result_of(folder, **shared):
    return write_jobs(folder, *[{}] * 10, name="result_{}.txt", **shared)


def test_those_on_which_all_peers_agree_come_first():
    assert keys(CHANGED) == ["opt_adamw_weight_decay", "eval_samples", "opt_base_learning_rate"]


@pytest.mark.parametrize(
    "settings",
    [
        USUAL,
        {"opt_name": "AdamW", "opt_adamw_weight_decay": "0.1", "opt_adamw_beta_1": 0.8999999761581421},
        {"opt_base_learning_rate": [0.0008], "eval_samples": 1024.0},
        {"opt_base_learning_rate": 0.0009},
        {"gradient_accumulation_steps": 8, "known_to_nobody": 3},
    ],
)
def test_what_is_no_lead(settings):
    assert keys(settings) == []


@pytest.mark.parametrize(
    ("key", "value", "unusual"),
    [
        ("opt_base_learning_rate", 8e-5 * 1536 / 1152, False),
        ("opt_learning_rate_warmup_steps", 6000, False),
        ("opt_base_learning_rate", 2.2e-4, True),
        ("eval_samples", 5760 * 1536 / 1152, True),
    ],
)
def test_a_setting_may_follow_the_batch_size_only_as_the_others_do(key, value, unusual):
    assert keys({key: value}, 1536, "llama31_405b") == [key] * unusual


def test_the_references_samples_are_held_against_steps():
    assert keys({"opt_learning_rate_warmup_steps": 171}, 96) == []
    assert keys({"opt_learning_rate_warmup_steps": 20}, 96) == ["opt_learning_rate_warmup_steps"]


def test_a_failing_result_has_leads_unasked_and_explain_has_their_sources(tmp_path):
    result_of(tmp_path, needed=11.5, **CHANGED)
    words = rcp_check(tmp_path, "--ruleset", "5.1").words
    assert "leads, not causes" in words and "eval_samples is 256. Usual: 1024" in words
    (result,) = rcp_check(tmp_path, "--ruleset", "5.1", "--explain", "--format", "json").json["results"]
    lead = result["explanation"]["unusual_settings"][1]
    assert (lead["key"], lead["value"], lead["usual"]) == ("eval_samples", 256, [1024]) and "peers" in lead["source"]
    assert result["leads"] == result["explanation"]["unusual_settings"]
    assert check_one(result_of(tmp_path, **CHANGED)).leads == ()


def curve(evals):
    return 3.3 + 0.44 * ((evals / 14.5) ** -0.68 - 1)


@pytest.mark.parametrize(
    ("quality", "count", "expected"),
    [
        (curve, 9, ("none", None, None)),
        (lambda at: curve(at) - 0.05, 9, ("unclear", "ahead", 4 * STEP)),
        (lambda at: curve(at + 2), 9, ("unclear", "ahead", STEP)),
        (lambda at: curve(at / 0.8), 9, ("unclear", "ahead", STEP)),
        (lambda at: curve(at) + 0.03 * max(0, at - 5), 9, ("unclear", "behind", 7 * STEP)),
        (lambda at: curve(at) - 1, 2, ("unclear", "ahead", STEP)),
    ],
    ids=["alike", "evaluation", "checkpoint", "faster", "falls behind", "two evals"],
)
def test_where_the_curve_leaves_the_band(tmp_path, quality, count, expected):
    peers = write_jobs(tmp_path / "peers", *({"needed": 13.5 + index / 4} for index in range(9)))
    lines = [event("eval_accuracy", quality(at), samples_count=at * STEP) for at in range(1, count + 1)]
    write_lines(tmp_path / "own" / "result_0.txt", [*job_lines(0, seen=0), *lines])
    against = check_one(tmp_path / "own", explain=True, peers=peers).explanation.peers
    assert (against.departure, against.side, against.position) == expected
    assert (against.runs, against.median_value) == (9, 15 * STEP)


def test_the_band_is_in_qualities_and_holds_the_peers(tmp_path):
    band = check_one(result_of(tmp_path), pictures=True).evidence.band
    middle = len(band.positions) // 2
    assert band.low[middle] < band.median[middle] < band.high[middle]
    assert band.median[middle] == pytest.approx(
        3.3 + 0.44 * ((band.positions[middle] / STEP / 14.6) ** -0.68 - 1), abs=0.03
    )


def test_compare_names_the_settings_that_changed(tmp_path):
    base = result_of(tmp_path / "base", **USUAL)
    candidate = result_of(tmp_path / "candidate", **USUAL | {"eval_samples": 256, "opt_name": "AdamW", "dropout": 0.1})
    (pair,) = rcp_checker.compare(base, candidate).to_dict()["pairs"]
    assert pair["settings_changed"] == [
        {"key": "eval_samples", "base": 1024, "candidate": 256},
        {"key": "dropout", "base": None, "candidate": 0.1},
    ]
    assert "eval_samples from 1024 to 256" in rcp_tool("compare", base, candidate).words


def test_logs_that_count_steps_get_no_leads(tmp_path):
    extra = [event("opt_base_learning_rate", 1)]
    result = check_one(write_result(tmp_path, [5760] * 10, step=384, extra=extra))
    assert (result.status, result.leads) == ("fail", ())


@pytest.mark.parametrize(
    ("benchmark", "batch_size", "key", "required", "other"),
    [
        ("gpt_oss_20b", 32, "opt_end_learning_rate", 8e-5, 2e-4),
        ("gpt_oss_20b", 32, "opt_learning_rate_decay_steps", 1_100_000, 1_150_000),
    ],
)
def test_a_value_that_the_rules_require_is_never_unusual(benchmark, batch_size, key, required, other):
    def unusual(value):
        settings = {"opt_base_learning_rate": 8e-4, "opt_learning_rate_warmup_steps": 100_000, key: value}
        found = unusual_settings(settings, Catalog().curve(benchmark, "6.1.0"), batch_size, shipped_peers())
        return key in [lead.key for lead in found]

    assert unusual(other) and not unusual(required)
