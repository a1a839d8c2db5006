"""What ties a decision of the committee to the runs that it saw."""

import functools
import hashlib
import json
from collections.abc import Iterable, Sequence

from rcp_checker.mllog.digest import EventsDigest
from rcp_checker.mllog.run import Run


class Fingerprint:
    """The names of the files and their order play no part."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        self.digests = {run.file: EventsDigest(run.source) for run in runs}

    @functools.cached_property
    def of_events(self) -> str:
        return _short(str(each.value) for each in self.digests.values())

    @functools.cached_property
    def of_figures(self) -> str:
        """Up to 1.2.0 the fingerprint covered only times, seeds, settings and evals. Files of decisions hold those."""
        runs = (
            (run.identity, run.state, run.batch_size, sorted(run.settings.items()), [each[:2] for each in run.evals])
            for run in self._runs
        )
        return _short(map(json.dumps, runs))


def _short(parts: Iterable[str]) -> str:
    return hashlib.sha256("".join(sorted(parts)).encode()).hexdigest()[:10]
