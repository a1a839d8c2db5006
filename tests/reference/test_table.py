"""Benchmark tables: exceptions, and messages that say what to mend."""

import pytest

from rcp_checker import UsageError
from rcp_checker.reference.benchmark_table import read_table

SOUND = {"runs": "10", "position": '"n"', "unit": '"samples"', "targets": '[{ name = "loss", at_most = 3 }]'}


def table(tmp_path, top="", **keys):
    lines = [f"{key} = {value}" for key, value in (SOUND | keys).items() if value]
    (tmp_path / "table.toml").write_text("\n".join([top, "[benchmarks.toy]", *lines]))
    return read_table(str(tmp_path / "table.toml"))["toy"]


def test_every_exception_that_covers_a_ruleset_applies_in_order(tmp_path):
    entry = table(tmp_path, exceptions='[{ since = "2.0", runs = 5, unit = "steps" }, { since = "3.0", runs = 7 }]')
    got = [(each.runs, each.unit) for each in map(entry.under, ("1.1.0", "2.0.0", "3.0.0"))]
    assert got == [(10, "samples"), (5, "steps"), (7, "steps")]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"runs": '"10"'}, "toy: runs is '10', but must be a whole number from 3 to 100."),
        ({"runs": ""}, "toy: runs is missing. It must be a whole number from 3 to 100."),
        ({"trimm": "1"}, "toy: Unknown key 'trimm'. Did you mean trim?"),
        ({"usage": '"x"'}, 'toy: usage is \'x\', but must be "hpc" or "training".'),
        ({"aliases": "[1]"}, "toy: aliases is [1], but must be a list of names."),
        ({"targets": "[]"}, "toy: targets is [], but must be a list such as"),
        ({"targets": '[{ name = "a", at_most = nan }]'}, "toy.targets: at_most is nan, but must be a number."),
        ({"targets": '[{ name = "a" }]'}, "toy.targets: each target needs exactly one of"),
        ({"exceptions": '[{ since = "soon" }]'}, "toy.exceptions: since is 'soon', but must be a ruleset such as"),
        ({"exceptions": '[{ usage = "hpc" }]'}, "toy.exceptions: Unknown key 'usage'."),
        ({"exceptions": '[{ since = "2", runs = 4 }, { since = "3", trim = 2 }]'}, "leaves none of 4 runs"),
        ({"top": "format_version = 9"}, "The table: format_version is 9, but must be"),
    ],
)
def test_a_fault_is_named(tmp_path, keys, message):
    with pytest.raises(UsageError) as error:
        table(tmp_path, **keys)
    assert message in str(error.value)
