"""The score that will be published, and cases from users' reports."""

import json
import shutil

import pytest

from rcp_checker import UsageError, check, compat
from rcp_checker.reference.rulesets import SHIPPED
from tests.support import (
    FAILING,
    PASSING,
    STEP,
    check_one,
    codes,
    edit,
    event,
    finding,
    rcp_check,
    record,
    run_lines,
    write_lines,
    write_rcps,
    write_result,
    write_submission,
)


@pytest.mark.parametrize("bypass", [True, False])
def test_the_file_of_a_result_that_does_not_pass_is_the_committees(tmp_path, bypass):
    filed = write_lines(write_submission(tmp_path, FAILING) / "scaling.json", [json.dumps({"scaling_factor": 1.25})])
    result = check_one(tmp_path, bypass=bypass, write_scaling=True, force=True)
    assert (result.filed_factor, result.filed_score_minutes, filed.exists()) == (1.25, 12.5, True)
    assert codes(result) == ["bypass-needed"] * bypass
    assert "As filed 10.00 min x factor 1.25000 = 12.50 min" in rcp_check(tmp_path).words


def test_scaling_missing_until_it_is_written(tmp_path):
    write_submission(tmp_path)
    assert "1.00383" in finding(check_one(tmp_path), "scaling-missing").message
    written = check_one(tmp_path, write_scaling=True)
    assert (codes(written), written.filed_factor) == (["scaling-written"], written.scaling_factor)
    assert (codes(again := check_one(tmp_path)), again.filed_score_minutes) == ([], again.score_minutes)


EPOCHS = {"position": "epoch_num", "step": 1}
SSD = {"benchmark": "ssd", "batch_size": 256, "qualities": (0.3, 0.35), **EPOCHS}


def test_no_factor_was_applied_before_2_1(tmp_path):
    write_submission(tmp_path, [4] * 5, **SSD)
    rcps = write_rcps(tmp_path / "rcps.json", record(256, [3, 4, 4, 5, 6] * 2, "ssd"))
    assert "scaling-missing" in codes(check_one(tmp_path, "2.1", rcps=rcps))
    assert "scaling-missing" not in codes(check_one(tmp_path, "2.0", rcps=rcps))
    assert "no factor was applied" in rcp_check(tmp_path, "--ruleset", "2.0", "--rcps", rcps).words


def test_weak_scaling_has_a_span_and_a_count(tmp_path):
    deepcam = {"benchmark": "deepcam", "batch_size": 1024, "qualities": (0.5, 0.9), **EPOCHS}
    result = check_one(write_result(tmp_path / "weak" / "deepcam", [14] * 6, **deepcam), "2.0")
    assert (result.time_to_train_all, result.number_of_models, result.score_minutes) == (5 * 60 + 10, 6, None)


def test_weak_scaling_has_no_score_with_a_resumed_run(tmp_path):
    deepcam = {"benchmark": "deepcam", "batch_size": 1024, "qualities": (0.5, 0.9), **EPOCHS}
    folder = write_result(tmp_path / "weak" / "deepcam", [14] * 6, **deepcam)
    first, last = run_lines(7, -1, **deepcam | {"qualities": (0.5, 0.5)}), run_lines(14, 0, **deepcam)
    last[-3] = "\n".join(last[-3].splitlines()[7:])
    write_lines(folder / "result_0.txt", [*first[:-1], *last])
    result = check_one(folder, "2.0")
    assert "resumed-run" in codes(result) and result.time_to_train_all is None


@pytest.mark.parametrize(("first", "found"), [(0, ["one-epoch-short"]), (1, [])])
def test_one_epoch_short(tmp_path, first, found):
    for path in write_result(tmp_path, [3] * 5, **SSD).iterdir():
        edit(
            path,
            lambda lines: [*lines[:7], *(event("eval_accuracy", 0.1, epoch_num=n) for n in (first, 1)), *lines[7:]],
        )
    assert ((result := check_one(tmp_path, "2.0")).status, codes(result)) == ("fail", found)


def test_own_point_disagrees(tmp_path):
    points = [record(size, [value * STEP, (value + 1) * STEP] * 10) for size, value in ((16, 13), (32, 17), (64, 15))]
    result = check_one(write_result(tmp_path / "result"), rcps=write_rcps(tmp_path / "rcps.json", *points))
    assert result.status == "pass" and "would give fail" in finding(result, "own-point-disagrees").message


def test_checkpoints_in_any_order(tmp_path):
    qwen = {"benchmark": "qwen35_397b_grpo", "batch_size": 256, "step": -256, "qualities": (0.7, 0.68)}
    write_result(tmp_path, [4608] * 3, **qwen)
    official, rules = (check_one(tmp_path, "6.1", method=method) for method in ("official", "rules"))
    assert (official.mean, rules.mean, codes(official), codes(rules)) == (4608, 4864, *[["official-differs"]] * 2)
    write_result(tmp_path, [4608] * 3, **qwen | {"qualities": (0.68, 0.68)})
    assert set(codes(check_one(tmp_path, "6.1"))) == {"target-not-met", "official-differs"}


def test_rcps_from_a_checkout_of_mlcommons_logging(tmp_path):
    inner = shutil.copytree(SHIPPED, tmp_path / "logging" / "mlperf_logging" / "rcp_checker")
    write_lines(tmp_path / "logging" / "package.json", ["{}"])
    write_rcps(inner / "training_6.1.0" / "rcps_new_model.json", record(8, PASSING * 2, "new_model"))
    write_rcps(inner / "training_6.1.0" / "rcps_llama31_8b.json", record(4096, PASSING * 2))
    folder = write_result(tmp_path / "result", batch_size=4096)
    assert "--rcps" in check_one(folder, "6.1").reason
    assert [check(folder, ruleset=r, rcps=tmp_path / "logging")[0].status for r in ("6.1", "6.0")] == [
        "pass",
        "missing-rcp",
    ]


def test_compat_refuses_the_rcps_of_another_benchmark(tmp_path):
    with (SHIPPED / "training_5.1.0" / "rcps_flux1.json").open() as other, pytest.raises(UsageError, match="flux1"):
        compat.check_directory(write_result(tmp_path), "training", "5.1.0", False, False, other, "pruned_rcps")


@pytest.mark.parametrize(
    ("level", "text", "differs"),
    [
        (0, "rcp-bypass", False),
        (1, "# why\nrcp-bypass", False),
        (3, "rcp-bypass", True),
        (0, "rcp-bypass\n", True),
        (0, "--rcp_bypass", True),
        (0, "\ufeffrcp-bypass", True),
    ],
)
def test_a_bypass_that_only_we_take(tmp_path, level, text, differs):
    folder = write_submission(tmp_path, FAILING)
    ([folder, *folder.parents][level] / "package_checker_params").write_text(text, encoding="utf-8")
    result = check_one(tmp_path)
    assert (result.bypassed, "official-differs" in codes(result)) == (True, differs)
