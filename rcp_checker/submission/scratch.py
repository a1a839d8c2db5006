"""A scratch folder, loaded again and again while its jobs write to it."""

from collections.abc import Sequence
from typing import NamedTuple

from rcp_checker.base.structs import replace
from rcp_checker.mllog.follower import Followers
from rcp_checker.mllog.liveness import has_ended
from rcp_checker.submission.discovery import Ignored, common_folder, require_existing
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.launches import Launches, launches_in
from rcp_checker.submission.loading import JOBS, Loader
from rcp_checker.submission.run_filter import DEAD_LAUNCH

TICK_MS = 30_000
"""Time alone can turn a silent job into a dead one, or an init into a slow one. So they are judged again this often."""


class Contents(NamedTuple):
    experiments: list[Experiment]
    """One for each benchmark, machine, batch size and set of settings."""
    ignored: list[Ignored]
    launches: Launches


class Scratch:
    """Each `look` reads only what is new. Files are named relative to `root`."""

    def __init__(self, paths: Sequence[str], loader: Loader) -> None:
        require_existing(paths)
        self._followers = Followers(loader.counters, _position_keys(loader))
        self._paths, self._loader = paths, replace(loader, followers=self._followers, working_names=True)
        self._last: tuple[object, Contents] | None = None
        self.root = common_folder(paths)

    def look(self) -> Contents:
        """Read what is new. This returns the same object again if no log has changed and little time has passed."""
        (files,) = self._loader.read(self._paths, JOBS)
        self._followers.keep_only(set(files.folder.names))
        clock = self._loader.clock()
        launches = launches_in(files, clock)
        settled = all(has_ended(log) and not clock.doubt_about(log) for log in files.jobs)
        state = files, launches, None if settled else clock.now_ms // TICK_MS
        if self._last is None or self._last[0] != state:
            experiments = list(self._loader.assemble([files], JOBS))
            # A dead launch that logged anything is shown with its group.
            ignored = [each for experiment in experiments for each in experiment.ignored if each.reason != DEAD_LAUNCH]
            self._last = state, Contents([each for each in experiments if each.jobs], ignored, launches)
        return self._last[1]


def _position_keys(loader: Loader) -> frozenset[str]:
    """The keys of an event's metadata that tell, for some benchmark, how far a run has trained."""
    entries, ruleset = loader.catalog.table.values(), loader.options.ruleset
    return frozenset(each.eval_spec.position for entry in entries for each in (entry.usual, entry.under(ruleset)))
