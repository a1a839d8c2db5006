"""A result's place in its round, which stays the same wherever the round is checked out."""

import os
from collections.abc import Container, Iterable, Sequence
from pathlib import PurePath, PurePosixPath

from rcp_checker.submission.discovery import RESULTS, SCALINGS
from rcp_checker.submission.experiment import Experiment

Place = PurePosixPath


def as_place(text: str) -> Place:
    """A path as someone typed or stored it, on any system."""
    return Place(text.strip().replace("\\", "/"))


def place_named(path: Place, places: Container[Place]) -> Place | None:
    """The path may also begin above the round, as it does when it is copied from a report."""
    tails = (Place(*path.parts[start:]) for start in range(len(path.parts) or 1))
    return next((tail for tail in tails if tail in places), None)


def place_in_package(path: str, organisation: str, system: str, benchmark: str | None) -> Place:
    """ORG/results/SYSTEM/BENCHMARK. The path may begin anywhere, as when the check was run inside the package."""
    parts = [part for part in as_place(path).parts if part != ".."]
    after_system = [index + 1 for index, part in enumerate(parts[:-1]) if part == system]
    depth = 2 if len(parts) > 1 and parts[-2] in SCALINGS else 1
    tail = parts[after_system[-1] :] if after_system else parts[-depth:]
    return Place(organisation, RESULTS, system, *(tail or [benchmark or ""]))


def place_of(experiment: Experiment, roots: Sequence[str]) -> Place:
    """A result outside the submission layout is placed by its path below the folder that was named."""
    organisation, system = experiment.package.organisation, experiment.package.system
    if organisation and system:
        return place_in_package(os.path.abspath(experiment.path), organisation, system, experiment.name)
    below = _below(experiment.path, roots) if len(roots) == 1 else None
    return as_place(experiment.path) if below is None else below


def _below(path: str, roots: Sequence[str]) -> Place | None:
    absolute = PurePath(os.path.abspath(path))
    inside = (root for root in map(os.path.abspath, roots) if absolute.is_relative_to(root))
    return next((Place(*absolute.relative_to(root).parts) for root in inside), None)


class Scope:
    """The part of a round that a check looks at. What lies outside it is neither withdrawn nor unmatched."""

    def __init__(self, roots: Sequence[str], found: Iterable[Experiment], organisations: Iterable[str]) -> None:
        self._organisations = {name.casefold() for name in organisations}
        self._folders = set()
        for experiment in found:
            place, below = place_of(experiment, roots).parts, _below(experiment.path, roots)
            depth = len(place) if below is None else len(below.parts)
            self._folders.add(Place(*place[: max(0, len(place) - depth)]))

    def holds(self, place: Place) -> bool:
        wanted = not self._organisations or any(part.casefold() in self._organisations for part in place.parts[:1])
        return wanted and any(place.is_relative_to(folder) for folder in self._folders)
