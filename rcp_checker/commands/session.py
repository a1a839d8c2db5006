"""What a command builds once from its keywords, and hands down in their place."""

import functools
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct

from rcp_checker.base.files import PathLike
from rcp_checker.base.findings import Finding, UsageError
from rcp_checker.base.structs import replace
from rcp_checker.compliance.location import package_folder
from rcp_checker.judging.assessment import JudgingOptions
from rcp_checker.judging.judge import Judge
from rcp_checker.mllog.parallel import Progress
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.rulesets import assumed_ruleset, stated_ruleset
from rcp_checker.submission.loading import Loader, ReadingOptions

if TYPE_CHECKING:
    from rcp_checker.reference.peers import Peers

Options = TypeVar("Options", ReadingOptions, JudgingOptions)


class Session(Struct, frozen=True, dict=True):
    catalog: Catalog
    reading: ReadingOptions = ReadingOptions()
    judging: JudgingOptions = JudgingOptions()
    jobs: int = 1
    progress: Progress | None = None

    @classmethod
    def of(cls, arguments: Mapping[str, Any], *, any_round: bool = False, **fixed: Any) -> "Session":
        """The session of a command, which hands in its `locals()` and what it has `fixed` in their place.

        Each field of ReadingOptions and JudgingOptions takes the argument of its name. One that the command does not
        offer keeps its default. Whoever follows the verify script judges by the RCPs that it would use.
        """
        given = {**arguments, **fixed}
        given["rules"] = None if given.get("rules") is None else os.fspath(given["rules"])
        official = package_folder(given["rules"]) if given.get("comply") else None
        catalog = Catalog(given.get("rcps"), given.get("benchmarks"), official)
        given["ruleset"] = catalog.parse_ruleset(given.get("ruleset"), any_round)
        reading, judging = _filled(ReadingOptions, given), _filled(JudgingOptions, given)
        return cls(catalog, reading, judging, given.get("jobs", 1), given.get("progress"))

    @property
    def checkout(self) -> str | None:
        """The checkout of mlcommons/logging whose rules apply in place of the installed ones."""
        return self.reading.rules

    @property
    def loader(self) -> Loader:
        return Loader(self.catalog, self.reading, self.jobs, self.progress)

    @functools.cached_property
    def judge(self) -> Judge:
        return Judge(self.catalog, self.judging)

    def under(self, ruleset: str | None) -> "Session":
        return replace(self, reading=replace(self.reading, ruleset=ruleset))

    def curve(self, benchmark: str, paths: Iterable[str] = ()) -> tuple[Curve, tuple[Finding, ...]]:
        """The curve for a command about one benchmark, and a note if its ruleset had to be assumed."""
        name = self.catalog.benchmark(benchmark).name
        ruleset, assumed = self.catalog.ruleset_for(name, self.reading.ruleset, paths)
        curve = self.catalog.curve(name, ruleset, self.judging.method, self.judging.prune)
        self.catalog.require_custom(name, ruleset)
        return curve, (assumed_ruleset(ruleset),) if assumed else ()

    def peers(self, path: PathLike | None) -> "Peers":
        """The shipped peers, or those at `path`: a results tree, or else a folder of earlier runs with any names."""
        from rcp_checker.analysis.peers.build_peers import peers_of  # A plain check needs none of these.
        from rcp_checker.reference.peers import Peers, shipped_peers
        from rcp_checker.submission.scratch import Scratch

        if path is None:
            return shipped_peers()
        root = os.fspath(path)
        ruleset = stated_ruleset(None, [root]) or self.reading.ruleset
        reading = replace(self.reading, ruleset=ruleset, running=False, comply=False)
        loader = Loader(self.catalog, reading, self.jobs)
        experiments = [each for each in loader.load([root]) if not each.fault]
        experiments = experiments or Scratch([root], loader).look().experiments
        found = tuple(peers_of(map(Judge(self.catalog), experiments)))
        if not any(peer.curves for peer in found):
            raise UsageError(
                f"{root} holds no peers: no run there met its target in a closed result that does not fail."
            )
        return Peers(root, found)


def _filled(kind: type[Options], given: Mapping[str, Any]) -> Options:
    return kind(**{name: given[name] for name in kind.__struct_fields__ if name in given})
