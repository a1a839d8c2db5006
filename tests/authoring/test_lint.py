"""`rcp-tool lint`, and what a check does with a faulty RCP file."""

import json

import pytest

from tests.support import PASSING, STEP, check_one, finding, rcp_check, rcp_tool, record, write_rcps, write_result

RUNS = [13 * STEP] * 4 + [14 * STEP] * 6 + [15 * STEP] * 6 + [16 * STEP] * 4
SOUND = record(32, RUNS)
TEXT = json.dumps(SOUND, indent=1)
LARGER = [record(size, [run + more * STEP for run in RUNS[::way]]) for size, more, way in ((64, 1, -1), (128, 4, 1))]


def lint(*arguments):
    outcome = rcp_tool("lint", *arguments, "--format", "json")
    return outcome.code, outcome.json["findings"]


def text_of(*records):
    return json.dumps({name: keys for each in records for name, keys in each.items()}, indent=1)


WHOLE = text_of(SOUND, *LARGER)


@pytest.mark.parametrize(
    "data", [WHOLE.encode(), WHOLE.encode("utf-8-sig"), WHOLE.encode("utf-16"), WHOLE.replace("\n", "\r\n").encode()]
)
def test_a_sound_file_is_silent_however_it_was_saved(tmp_path, data):
    (tmp_path / "new.json").write_bytes(data)
    assert lint(tmp_path / "new.json", "--strict") == (0, [])


MALFORMED = [
    ("invalid-json", TEXT.replace('"BS": 32,', '"BS": 32'), 8),
    ("duplicate-key", TEXT.replace('"BS": 32,', '"BS": 32,\n"BS": 64,'), 2),
    ("duplicate-key", TEXT[:-2] + "," + TEXT[1:], 32),
    ("missing-field", TEXT.replace('"BS": 32,', ""), 2),
    ("wrong-type", TEXT.replace('"BS": 32', '"BS": "32"'), 2),
    ("duplicate-batch-size", text_of(SOUND, {"again": SOUND["llama31_8b_ref_32"]}), 32),
    ("empty-runs", text_of(record(32, [])), 2),
    ("non-positive-run", text_of(record(32, [-5, *RUNS])), 2),
    ("placeholder", text_of(record(32, ["TBD", *RUNS])), 2),
]


@pytest.mark.parametrize(("code", "text", "line"), MALFORMED, ids=[case[0] for case in MALFORMED])
def test_a_malformed_file_is_refused_in_the_same_words(tmp_path, code, text, line):
    path = tmp_path / "new.json"
    path.write_text(text)
    exit_code, findings = lint(path)
    (error,) = (each for each in findings if each["severity"] == "error")
    assert (exit_code, error["code"], error["line"]) == (1, code, line)
    refusal = rcp_check(write_result(tmp_path / "result"), "--rcps", path)
    assert refusal.code == 2 and error["message"] in refusal.err


@pytest.mark.parametrize(
    ("code", "severity", "records"),
    [
        ("outlier", "error", [record(32, [*RUNS, 150 * STEP])]),
        ("wrong-runs-key", "error", [record(8, [3072, 3456] * 10, "llama2_70b_lora")]),
        ("too-few-runs", "warning", [record(32, RUNS[1:])]),
        ("no-spread", "warning", [record(32, [14 * STEP] * 20)]),
        ("name-mismatch", "warning", [record(32, RUNS, BS=64)]),
        ("name-mismatch", "warning", [{"bert_ref_32": SOUND["llama31_8b_ref_32"]}]),
        ("off-grid", "warning", [record(32, [*RUNS, 14 * STEP + 900])]),
        ("wrong-unit", "warning", [record(32, [run // 32 for run in RUNS])]),
        ("reference-fails", "warning", [record(32, [14 * STEP] * 25 + [15 * STEP] * 15)]),
        ("pruned-point", "note", [SOUND, record(64, [run - STEP for run in RUNS])]),
        ("hyperparameter-keys", "note", [SOUND, record(64, [run + STEP for run in RUNS], Hyperparams={"lr": 1})]),
        ("missing-provenance", "note", [record(32, RUNS, Creator="")]),
    ],
)
def test_each_fault(tmp_path, code, severity, records):
    exit_code, findings = lint(write_rcps(tmp_path / "new.json", *records))
    assert (code, severity) in [(each["code"], each["severity"]) for each in findings]
    assert exit_code == (severity == "error")


def test_the_faults_of_the_shipped_data():
    exit_code, findings = lint()

    def found(code, file):
        return [each for each in findings if each["code"] == code and file in each["file"]]

    (error,) = (each for each in findings if each["severity"] == "error")
    assert exit_code == 1 and [error] == found("outlier", "4.1.0/rcps_gpt3") and "gpt3_ref_3072" in error["message"]
    assert found("too-few-runs", "4.0.0/rcps_stable_diffusion")
    points = rcp_tool("show", "qwen35_397b_grpo", "--format", "json").json["points"]
    assert len(found("no-spread", "6.1.0/rcps_qwen")) == len(points)


def test_a_check_that_relies_on_a_faulty_point_says_so(tmp_path):
    settings = {"benchmark": "gpt3", "batch_size": 3072, "position": "epoch_num", "qualities": (2.8, 2.6)}
    result = check_one(write_result(tmp_path, [600_000_000] * 3, **settings), "4.1", prune=False)
    assert (result.status, result.min_mean, finding(result, "faulty-rcp").severity) == ("pass", 0, "warning")


def test_a_file_that_cannot_be_opened_hides_no_other(tmp_path):
    exit_code, findings = lint(tmp_path / "absent.json", write_rcps(tmp_path / "few.json", record(32, PASSING)))
    assert exit_code == 2 and {"unreadable", "too-few-runs"} <= {each["code"] for each in findings}
