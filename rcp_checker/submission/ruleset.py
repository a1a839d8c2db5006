"""Logs do not name their ruleset. It is as typed, else as a path names it, else the newest that fits."""

from collections.abc import Iterable

from rcp_checker.base.findings import Finding
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.rulesets import ruleset_in_path


def stated_ruleset(given: str | None, paths: Iterable[str]) -> str | None:
    return given or next(filter(None, map(ruleset_in_path, paths)), None)


def ruleset_for(catalog: Catalog, name: str, typed: str | None, paths: Iterable[str] = ()) -> tuple[str, bool]:
    """For one benchmark, whose round need not be shipped. Also whether the ruleset is assumed."""
    stated = stated_ruleset(catalog.parse_ruleset(typed, any_round=True), paths)
    return stated or catalog.newest_with([name])[name], not stated


def assumed_ruleset(ruleset: str) -> Finding:
    message = f"Ruleset {ruleset} is assumed: the newest that has the benchmarks found. Give --ruleset to choose."
    return Finding.of("assumed-ruleset", message)
