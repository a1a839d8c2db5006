"""When a hyperparameter in an RCP file is the same as another value."""

import math

from rcp_checker.base.values import canonical

ROUNDING = 5e-3
"""Owners write a hyperparameter with as few as three digits."""


def same_value(stated: object, other: object) -> bool:
    """Neither the spelling nor the rounding of a fraction makes a difference."""
    first, second = canonical(stated), canonical(other)
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=ROUNDING)
    return first == second
