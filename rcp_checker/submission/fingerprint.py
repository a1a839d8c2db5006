"""What ties a decision of the committee to the runs that it saw."""

import functools
import hashlib
import json
from collections.abc import Iterable, Sequence

from rcp_checker.base.values import as_logged
from rcp_checker.mllog.digest import EventsDigest
from rcp_checker.mllog.run import Run


class Fingerprint:
    """The names of the files and their order play no part."""

    def __init__(self, runs: Sequence[Run], dead_launches: Sequence[Run]) -> None:
        self._files = (*runs, *dead_launches)
        self.digests = {run.file: EventsDigest(run.source) for run in runs}

    @functools.cached_property
    def of_events(self) -> str:
        return _short(str(each.value) for each in self.digests.values())

    @functools.cached_property
    def of_figures(self) -> str:
        """Up to 1.2.0 it covered times, seeds, settings and evals, of dead launches too. Decisions hold those."""
        return _short(json.dumps(_figures(run)) for run in self._files)


def _figures(run: Run) -> tuple[object, ...]:
    settings = [(key, as_logged(run.settings[key])) for key in sorted(run.settings)]
    return run.identity, run.state, run.batch_size, settings, [each[:2] for each in run.evals]


def _short(parts: Iterable[str]) -> str:
    return hashlib.sha256("".join(sorted(parts)).encode()).hexdigest()[:10]
