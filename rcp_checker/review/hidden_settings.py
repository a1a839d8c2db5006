"""Compare the settings of two stored results, of which a report holds some only as seals."""

from collections.abc import Mapping
from typing import Any

from rcp_checker.base.values import NOT_SHOWN, Hidden
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.disclosure import Disclosure, Seals
from rcp_checker.submission.settings import diff_settings


def as_shown(settings: Mapping[str, Any], benchmark: str | None, catalog: Catalog) -> dict[str, Any]:
    """The settings of a stored report. Earlier releases stored every value, and none of those may be echoed."""
    entry = catalog.table.get(benchmark or "")
    return Disclosure(catalog, entry.usual if entry else None).of_settings(settings)


def changed_keys(old: Mapping[str, Any], new: Mapping[str, Any], old_seals: Seals, new_seals: Seals) -> list[str]:
    """The keys whose values are known to differ. A sealed value can be compared only in a run that both sides have."""
    shared = [(old_seals[run], new_seals[run]) for run in old_seals.keys() & new_seals.keys()]

    def has_changed(key: str) -> bool:
        if key not in old or key not in new or not _is_sealed(old[key]):
            return True
        if isinstance(new[key], int | float):
            return True  # A number is never sealed.
        return any(before[key] != after[key] for before, after in shared if key in before and key in after)

    return list(filter(has_changed, diff_settings((old, new), lambda each: each, absence_counts=True)))


def _is_sealed(value: object) -> bool:
    return not isinstance(value, Hidden) and value == NOT_SHOWN
