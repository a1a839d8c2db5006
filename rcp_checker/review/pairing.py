"""Give the results of an earlier check the same keys as today's, so that the two can be compared."""

from collections.abc import Sequence

from rcp_checker.base.words import common_length
from rcp_checker.review.changes import Key, KeyedResults
from rcp_checker.review.places import Place, as_place, place_in_package
from rcp_checker.review.stored_results import StoredResult

Placed = Sequence[tuple[Place, StoredResult]]


def paired(old: Placed, new: Placed) -> tuple[KeyedResults, KeyedResults]:
    """If today's check covers more rounds than the earlier one, only the rounds that both cover are compared."""
    old_rulesets, new_rulesets = ({result.ruleset for _, result in side} - {None} for side in (old, new))
    if old_rulesets and old_rulesets < new_rulesets:
        new = [(place, result) for place, result in new if result.ruleset in (*old_rulesets, None)]
    by_round = any(len({place for place, _ in side}) < len(side) for side in (old, new))
    before, after = ({Key(p, r.ruleset if by_round else None): r for p, r in side} for side in (old, new))
    return _under_todays_name(before, after), after


def _under_todays_name(old: KeyedResults, new: KeyedResults) -> KeyedResults:
    """An organisation's name is that of its folder, and two checkouts of one package need not be named alike."""
    names, todays = ({result.organisation for result in side.values()} for side in (old, new))
    if len(names) != 1 or len(todays) != 1 or None in names | todays:
        return old
    renamed = {key._replace(place=Place(str(*todays), *key.place.parts[1:])): each for key, each in old.items()}
    return renamed if renamed.keys() & new.keys() else old


def placed_in_report(results: Sequence[StoredResult], today: Sequence[Place]) -> Placed:
    """A report holds each path as it was typed, and not the folder that was named, so that folder is inferred."""
    loose = [as_place(each.path) for each in results if not (each.organisation and each.system)]
    depth = _root_depth(loose, set(today))

    def place(result: StoredResult) -> Place:
        if result.organisation and result.system:
            return place_in_package(result.path, result.organisation, result.system, result.benchmark)
        return Place(*as_place(result.path).parts[depth:])

    return [(place(result), result) for result in results]


def _root_depth(paths: Sequence[Place], today: set[Place]) -> int:
    """The number of leading folders without which the most paths are places of today's results."""
    shared = common_length(path.parts for path in paths)
    return max(range(shared + 1), key=lambda depth: sum(Place(*path.parts[depth:]) in today for path in paths))
