"""Collect what the official seed checker, RCP step and summarizer take from a log."""

from collections.abc import Hashable

from rcp_checker.base.files import nested_too_deep
from rcp_checker.compliance.rcp_reading import RcpReader
from rcp_checker.mllog.compliance import OfficialFacts
from rcp_checker.mllog.events import PRECISION_PREFIX, SEED, Event
from rcp_checker.mllog.machine import CONFIG_FILE, NODES, PER_NODE

MAX_SEEDS = 50_000
_DECLARED = (NODES, PER_NODE, CONFIG_FILE, *(PRECISION_PREFIX + part for part in ("linear", "attn", "comm")))
FACT_KEYS = frozenset((SEED, "run_start", "run_stop", *_DECLARED))


class FactCollector:
    """Takes the events of `FACT_KEYS`."""

    def __init__(self, ruleset: str) -> None:
        self.rcp_reader = RcpReader(ruleset)
        self._times: dict[str, float | None] = {}
        self._seeds: dict[tuple[str, bool], Event] = {}
        self._declared: dict[str, object] = {}

    def add(self, event: Event) -> None:
        if event.key == SEED:
            self._add_seed(event)
        elif event.key in _DECLARED:
            self._declared[event.key] = event.value
        elif event.key and len(self._times) < 2:  # The summarizer reads on until it has both a start and a stop.
            self._times[event.key] = event.time_ms

    def _add_seed(self, event: Event) -> None:
        metadata = event.metadata if isinstance(event.metadata, dict) and not nested_too_deep(event.metadata) else {}
        # The seed checker can use neither a list nor an object as the place.
        source = {name: metadata[name] for name in ("file", "lineno") if isinstance(metadata.get(name, []), Hashable)}
        event = Event(event.key, event.line, event.time_ms, event.value, source)
        if len(self._seeds) < MAX_SEEDS:
            text = repr((event.value, event.metadata))
            self._seeds.setdefault((text, (text, False) in self._seeds), event)

    def facts(self, unparsed_line: int | None) -> OfficialFacts:
        start, stop = self._times.get("run_start"), self._times.get("run_stop")
        seeds, readings = tuple(self._seeds.values()), self.rcp_reader.readings()
        return OfficialFacts(start, stop, seeds, unparsed_line, dict(self._declared), readings)
