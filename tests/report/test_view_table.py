"""The table of views names its functions as text, which no type checker follows."""

import pytest

from rcp_checker.report.view_table import VIEWS, Lazy


@pytest.mark.parametrize("outcome", VIEWS)
def test_each_function_that_a_view_names_exists(outcome):
    parts = [getattr(each, "func", each) for each in VIEWS[outcome]]
    functions = [each.load() for each in parts if isinstance(each, Lazy)]
    assert len(functions) >= 2 and all(map(callable, functions))
