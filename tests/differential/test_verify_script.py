"""`package` gives the answer of MLCommons' verify script. scripts/differential.py runs many more packages."""

import pytest

from tests.differential.comparison import NAMES, describe, disagreement, our_answer, write_mutated
from tests.differential.submissions import ROUNDS, Filed, write_result
from tests.differential.verify_script import verify


@pytest.mark.parametrize(("usage", "ruleset"), ROUNDS)
def test_both_accept_a_package_without_a_fault(tmp_path, usage, ruleset):
    """Otherwise the two could agree on a mutation by refusing the package for another reason."""
    for place, benchmark in enumerate(ROUNDS[usage, ruleset]):
        traits = {"pace": "factor", "power": not place, "weak": usage == "hpc" and bool(place), "first_run": 20 * place}
        filed = write_result(Filed(tmp_path / "Org", usage, ruleset, benchmark, **traits))
    theirs, ours = verify(filed.root, usage, ruleset), our_answer(filed)
    assert (theirs.reason, ours.reason) == ("", "")
    assert ours.accepted and len(theirs.figures) == len(ROUNDS[usage, ruleset])
    assert disagreement(theirs, ours) is None, describe(filed, [], theirs, ours)


@pytest.mark.parametrize("name", NAMES)
def test_a_mutated_package(tmp_path, name):
    filed, names = write_mutated(tmp_path, [name], seed=0)
    theirs, ours = verify(filed.root, filed.usage, filed.ruleset), our_answer(filed)
    assert disagreement(theirs, ours) is None, describe(filed, names, theirs, ours)
