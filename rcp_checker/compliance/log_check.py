"""One log's compliance, from the bytes that the reader of its run is given too."""

import copy

from rcp_checker.base.structs import replace
from rcp_checker.compliance import remedies
from rcp_checker.compliance.evaluator import Evaluator
from rcp_checker.compliance.facts import FACT_KEYS, FactCollector
from rcp_checker.compliance.rules import Rules
from rcp_checker.mllog.compliance import MISSING, Breach, Compliance
from rcp_checker.mllog.events import Event
from rcp_checker.mllog.strict import StrictScanner, Unparsed

_FIRST_PIECE_BYTES = 4 << 10
_NO_EVENTS = Breach(None, None, "The log has no event that the official checker can read", "any event", due=False)


class LogCheck:
    """A `ComplianceCheck` against the rules of one ruleset."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._facts = FactCollector(rules.ruleset)
        self._scanner = StrictScanner(reader=self._facts.rcp_reader)
        self._evaluator = Evaluator(rules)
        self._unparsed: dict[bool, Breach] = {}
        """The first line that the official parser reports, and the first on which it crashes."""

    def feed(self, chunk: bytes) -> None:
        # Every event is decoded until the log has selected its rule files. Most logs do so in their first lines.
        size = _FIRST_PIECE_BYTES
        while self._evaluator.keys is None and len(chunk) > size:
            self._scan(chunk[:size])
            chunk, size = chunk[size:], 2 * size
        self._scan(chunk)

    def _scan(self, piece: bytes) -> None:
        keys = self._evaluator.keys
        self._scanner.keys = None if keys is None else keys | FACT_KEYS
        self._take(self._scanner.feed(piece), whole_lines=True)

    def result(self) -> Compliance:
        """The answer for the bytes so far. More may be fed afterwards."""
        if not self._scanner.holds_event:
            return self._result()
        # The last line may yet grow, so only a copy reads it.
        ended = copy.deepcopy(self)
        ended._take(ended._scanner.finish(), whole_lines=False)
        return ended._result()

    def _take(self, found: list[Event | Unparsed], whole_lines: bool) -> None:
        evaluate = self._evaluator.add
        for each in found:
            if isinstance(each, Event):
                evaluate(each)
                if each.key in FACT_KEYS:
                    self._facts.add(each)
            elif each.crashes not in self._unparsed:
                self._unparsed[each.crashes] = _unparsed(each, whole_lines)

    def _result(self) -> Compliance:
        unparsed = tuple(self._unparsed.values())
        # In a log without events every key is missing, and one sentence says that better.
        breaches, repeats = ((_NO_EVENTS,), ()) if self._scanner.last_ms is None else self._evaluator.verdict()
        return Compliance(
            usage=self._rules.usage,
            ruleset=self._rules.ruleset,
            breaches=unparsed + self._dated(breaches),
            repeats=repeats,
            facts=self._facts.facts(unparsed[0].line if unparsed else None),
            init_limit=self._evaluator.init_limit(),
            last_ms=self._scanner.last_ms,
            source=self._rules.source,
            fault=self._evaluator.fault(),
        )

    def _dated(self, breaches: tuple[Breach, ...]) -> tuple[Breach, ...]:
        """Mark the missing keys that this ruleset added. Earlier rule files are read only if several are missing."""
        if sum(each.rule == MISSING for each in breaches) < 2:
            return breaches
        added = self._rules.added_keys(*(check.file.name for check in self._evaluator.chain))
        return tuple(
            replace(each, added_in=self._rules.ruleset) if each.rule == MISSING and each.key in added else each
            for each in breaches
        )


def _unparsed(line: Unparsed, ended: bool) -> Breach:
    problem = f"A line with :::MLLOG cannot be parsed, since {line.reason}"
    remedy = None if line.crashes else remedies.UNPARSED if ended else remedies.CUT_SHORT
    return Breach(None, line.line, problem, line.reason, remedy=remedy, due=ended, crashes=line.crashes)
