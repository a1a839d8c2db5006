"""Seeded property tests, and fuzzing of the three readers: logs, RCP files and package files."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from rcp_checker import UsageError, check, lint
from rcp_checker.report.formats import FORMATS, Report
from rcp_checker.report.views.check import check_blocks
from tests.support import PASSING, SAMPLES, STEP, check_one, record, run_lines, write_result, write_submission

LINES = [item.splitlines()[-1].encode() for item in run_lines(15 * STEP)]

noise = st.binary(max_size=40).filter(lambda data: b"MLLOG" not in data)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.sampled_from([10**400, 1e-320]),
    lambda inner: st.lists(inner, max_size=6) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=8,
)


@st.composite
def corrupted(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        data = data[:start] + draw(noise) + data[start + draw(st.integers(0, 60)) :]
    return data


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    base = tmp_path_factory.mktemp("scratch")
    return lambda: Path(tempfile.mkdtemp(dir=base))


def run_of(folder, data, ruleset="5.1"):
    (folder / "log").write_bytes(data)
    return check_one(folder / "log", ruleset).runs[0]


def assert_reportable(results):
    for name in ("text", "json", "csv", "markdown", "junit"):
        assert FORMATS[name](Report(results, lambda: check_blocks(results, verbose=True))).encode()


@given(
    st.lists(st.tuples(noise, noise, st.integers(1, 3)), min_size=len(LINES), max_size=len(LINES)),
    st.sampled_from([b"\n", b"\r\n", b"\r"]),
)
def test_noise_prefixes_and_repeats_change_nothing(scratch, dressing, ending):
    dressed = (
        (before + line + after + ending) * repeats
        for line, (before, after, repeats) in zip(LINES, dressing, strict=True)
    )
    assert run_of(scratch(), b"".join(dressed)) == run_of(scratch(), b"\n".join(LINES))


@pytest.mark.parametrize(
    ("data", "ruleset", "value"),
    [
        (b"\n".join(LINES), "5.1", 15 * STEP),
        ((SAMPLES / "stable_diffusion" / "result_1.txt").read_bytes().rstrip(), "4.0", 2_560_000),
    ],
    ids=["llm", "stable-diffusion"],
)
def test_a_log_cut_at_any_byte_has_no_wrong_value(tmp_path, data, ruleset, value):

    for length in range(len(data) + 1):
        (tmp_path / "log").write_bytes(data[:length])
        (result,) = check(tmp_path / "log", ruleset=ruleset)
        assert result.runs[0].value == (value if length == len(data) else float("inf"))


@given(st.permutations(range(10)))
def test_the_order_of_files_never_matters(scratch, order):
    values = [None, *(value + number for number, value in enumerate(PASSING[1:]))]
    folder = write_result(scratch(), values)
    assert check_one([folder / f"result_{number}.txt" for number in order]) == (usual := check_one(folder))
    renamed = check_one(write_result(scratch(), [values[number] for number in order]))
    assert (renamed.status, renamed.mean, renamed.score_minutes) == (usual.status, usual.mean, usual.score_minutes)


@given(corrupted(b"\n".join(LINES)))
def test_fuzz_log_bytes(scratch, data):
    folder = write_result(scratch())
    (folder / "result_0.txt").write_bytes(data)
    results = check(folder, ruleset="5.1")
    assert results[0].runs[0].value != 14 * STEP, "that is the eval before the converging one"
    assert_reportable(results)


@given(st.integers(0, len(LINES) - 1), st.sampled_from(["value", "time_ms", "metadata", "key", "inside"]), json_values)
@example(4, "value", 1e-320)
def test_fuzz_log_values(scratch, index, field, value):
    body = json.loads(LINES[index].removeprefix(b":::MLLOG"))
    body |= {"metadata": dict.fromkeys(body["metadata"], value)} if field == "inside" else {field: value}
    lines = [*LINES[:index], b":::MLLOG " + json.dumps(body).encode(), *LINES[index + 1 :]]
    folder = scratch()
    for number in range(10):
        (folder / f"result_{number}.txt").write_bytes(b"\n".join(lines))
    assert_reportable(check(folder, ruleset="5.1"))


def assert_lint_and_check_agree(folder, data):
    """Whatever --rcps refuses, the linter calls an error."""
    (folder / "rcps.json").write_bytes(data)
    outcome = lint(folder / "rcps.json", ruleset="5.1")
    try:
        assert_reportable(check(SAMPLES / "llama31_8b", ruleset="5.1", rcps=folder / "rcps.json"))
    except UsageError as error:
        assert outcome.exit_code(strict=False) or "the results need" in str(error)


SOUND = record(32, PASSING * 2) | record(64, [value + 4 * STEP for value in PASSING * 2])


@given(corrupted(json.dumps(SOUND, indent=1).encode()))
def test_fuzz_rcp_bytes(scratch, data):
    assert_lint_and_check_agree(scratch(), data)


@given(st.sampled_from(["Benchmark", "BS", "Hyperparams", "Epochs to converge", "Creator"]), json_values)
def test_fuzz_rcp_fields(scratch, field, value):
    assert_lint_and_check_agree(scratch(), json.dumps(SOUND | record(32, PASSING * 2, **{field: value})).encode())


@given(st.lists(st.floats(min_value=0, max_value=1e18) | st.integers(1, 20), min_size=4, max_size=20))
def test_fuzz_rcp_runs(scratch, runs):
    assert_lint_and_check_agree(scratch(), json.dumps(SOUND | record(32, runs)).encode())


@given(
    st.sampled_from(["systems/box.json", "package_checker_params", "results/box/llama31_8b/scaling.json"]),
    noise | json_values.map(lambda value: json.dumps({"division": value, "scaling_factor": value}).encode()),
)
def test_fuzz_package_files(scratch, name, data):
    write_submission(folder := scratch())
    (folder / name).write_bytes(data)
    results = check(folder, ruleset="5.1")
    assert results[0].status in ("pass", "skipped")
    assert results[0].status == "pass" or results[0].findings
    assert_reportable(results)
