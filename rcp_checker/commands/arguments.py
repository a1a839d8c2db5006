"""Checks of the arguments that several commands take."""

import math
from collections.abc import Collection, Iterable

from rcp_checker.base.findings import UsageError
from rcp_checker.base.words import unknown


def as_names(given: str | Iterable[str] | None, kind: str = "", valid: Collection[str] | None = None) -> list[str]:
    """A repeatable option takes one name, or several."""
    names = [given] if isinstance(given, str) else list(given or ())
    for name in names:
        if valid is not None and name not in valid:
            raise UsageError(unknown(kind, name, valid))
    return names


def as_batch_sizes(given: int | Iterable[int] | None) -> list[int]:
    sizes = list(given) if isinstance(given, Iterable) else [] if given is None else [given]
    for size in sizes:
        if isinstance(size, str) or not 1 <= size <= 10**12 or size != int(size):
            raise UsageError(f"The batch size is {size!r}, but must be a positive whole number.")
    return list(map(int, sizes))


def require_interval(eval_interval: float | None) -> None:
    if eval_interval is not None and not (math.isfinite(eval_interval) and eval_interval >= 0.001):
        raise UsageError(f"The eval interval is {eval_interval:g}, but must be a number, 0.001 or more.")


def require_write_scaling(write_scaling: bool, force: bool) -> None:
    if force and not write_scaling:
        raise UsageError("--force goes with --write-scaling.")


def prunes(rcp_pass: str) -> bool:
    """The official tool's option. The last name is its function's default, though that tool crashes on it."""
    names = {"pruned_rcps": True, "full_rcps": False, "full_rcp": False}
    if rcp_pass not in names:
        raise UsageError(unknown("rcp_pass", rcp_pass, names))
    return names[rcp_pass]
