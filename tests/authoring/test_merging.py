"""`--merge` changes nothing in a file but the point."""

import difflib
import json
from importlib import resources
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rcp_checker
from rcp_checker.authoring.json_layout import rewritten
from tests.authoring.test_author import RATE, author, write_reference
from tests.support import PASSING, STEP, event, finding, record, write_rcps

OFFICIAL = Path(str(resources.files("mlperf_logging.rcp_checker")))
OWN_LAYOUT = """{
    "l8b_bs32":
      {
        "Benchmark": "llama31_8b",
        "Creator": "Zoë",
        "When": "Then",
        "Platform": "P",
        "Precision": "BF16",
        "BS": 32,
        "Hyperparams": {
          "opt_base_learning_rate": 1e-03,
          "opt_learning_rate_warmup_samples": 64
        },
        "Epochs to converge": [
          172032, 172032, 172032, 172032, 172032, 172032, 172032, 172032, 172032, 172032,
          184320, 184320, 184320, 184320, 184320, 184320, 184320, 184320, 184320, 184320
        ]
      }
}"""
SETTINGS = [*RATE, event("opt_learning_rate_warmup_steps", 2), event("opt_name", "adam")]


def merged(tmp_path, text=OWN_LAYOUT, values=PASSING * 2, batch_size=32, extra=SETTINGS, **options):
    (tmp_path / "old.json").write_bytes(text.encode())
    logs = write_reference(tmp_path / "logs", values, batch_size=batch_size, extra=extra)
    return rcp_checker.author(logs, merge=True, replace=True, rcps=tmp_path / "old.json", **options)


def lost_lines(old, new):
    """But for a comma that a line gains."""
    lines = ([line.rstrip(",") for line in text.splitlines()] for text in (old, new))
    return [line[2:].strip() for line in difflib.ndiff(*lines) if line[0] == "-"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_same_runs_change_only_what_is_given(tmp_path, newline):
    old = OWN_LAYOUT.replace("\n", newline)
    draft = merged(tmp_path, old, when="Now")
    assert lost_lines(old, draft.text) == ['"When": "Then"']
    assert draft.text.count("\n") == draft.text.count(newline)
    assert "Creator 'Zoë', Platform 'P', Precision 'BF16'" in finding(draft, "kept-fields").message
    (point,) = draft.to_dict().values()
    assert point["When"] == "Now" and point["Provenance"]["hyperparameters"]["opt_name"] == "adam"
    assert point["Provenance"]["runs"][0]["log"] == "05.log"


def test_other_runs_keep_the_rows(tmp_path):
    draft = merged(tmp_path, values=[16 * STEP] * 10 + [15 * STEP] * 12)
    assert len(lost_lines(OWN_LAYOUT, draft.text)) == 1
    assert "184320,\n          184320, 184320\n        ]" in draft.text


def test_a_hyperparameter_that_the_logs_lack_is_kept_with_a_warning(tmp_path):
    draft = merged(tmp_path, extra=[event("opt_base_learning_rate", 0.002)])
    assert draft.written[0].hyperparameters == {"opt_base_learning_rate": 0.002, "opt_learning_rate_warmup_samples": 64}
    (warning,) = (each for each in draft.findings if (each.code, each.severity) == ("kept-fields", "warning"))
    assert "warmup_samples 64" in warning.message


@pytest.mark.parametrize("size", [16, 48])
def test_a_new_point_looks_like_its_neighbour(tmp_path, size):
    draft = merged(tmp_path, batch_size=size, creator="C")
    assert lost_lines(OWN_LAYOUT, draft.text) == []
    assert f'    "l8b_bs{size}":\n      {{\n        "Benchmark": "llama31_8b",\n        "Creator": "C",\n' in draft.text
    point = draft.to_dict()[f"l8b_bs{size}"]
    assert point["Hyperparams"] == {"opt_base_learning_rate": 0.001, "opt_learning_rate_warmup_samples": 2 * size}
    assert "Platform" not in point


def test_a_replaced_point_loses_the_old_runs_commit(tmp_path):
    old = write_rcps(tmp_path / "old.json", record(48, PASSING * 2, Provenance={"commit": "abc"}, Note="n"))
    (point,) = author(write_reference(tmp_path / "logs"), "--merge", "--replace", "--rcps", old).json.values()
    assert "commit" not in point["Provenance"] and point["Note"] == "n"


def test_every_official_file_survives_a_new_point():
    files = sorted(OFFICIAL.glob("*_*/rcps_*.json"))
    assert len(files) >= 100
    for file in files:
        text = file.read_bytes().decode()
        records = json.loads(text)
        assert rewritten(text, records) == text
        grown = records | record(7, PASSING)
        new = rewritten(text, grown)
        assert json.dumps(json.loads(new)) == json.dumps(grown)
        assert new.startswith(text.rstrip()[:-1].rstrip())


VALUES = st.recursive(
    st.none() | st.integers(2, 5) | st.text('a"{:, \\\n', max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["a", "b", '":']), inner),
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES, min_size=1)


@given(OBJECTS, OBJECTS, st.sampled_from([None, 0, 3, "\t"]))
def test_any_text_can_be_given_any_content(old, new, indent):
    assert json.loads(rewritten(json.dumps(old, indent=indent), new)) == new
