"""Read a log as the official RCP step does.

That step does not go by an event's key. It takes any line in which a key's name occurs, so `target_eval_accuracy` is an
eval to it, and so is a `tracked_stats` event that has a field of that name. What it reads decides whether a submission
is accepted, even where it is not what the log means.
"""

import functools
import json
import re
from typing import Any

import msgspec

from rcp_checker.base.words import quoted
from rcp_checker.mllog.compliance import Misreading, RcpReading
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.events import EVAL_KEYS
from rcp_checker.mllog.log import BATCH_SIZE, BENCHMARK
from rcp_checker.reference.catalog import Catalog

_STOP, _SAMPLES = "run_stop", "train_samples"
_UNNAMED = EvalSpec("epoch_num", (), samples_event=_SAMPLES)
"""How it reads evals until a log names its benchmark."""
_NEW = EvalSpec("samples_count", ())
"""How a later release will read a benchmark that we do not ship, if it goes on as it has since 4.1."""
_CRASHES = (ValueError, TypeError, LookupError, RecursionError)


@functools.lru_cache(maxsize=64)
def _spec_of(benchmark: object, ruleset: str) -> EvalSpec:
    entry = Catalog().table.get(str(benchmark))
    return entry.under(ruleset).eval_spec if entry else _NEW


def _decoded(text: str) -> Any:
    """msgspec is several times faster, and `json` has the last word on what is not strict JSON, such as NaN."""
    for decode in (msgspec.json.decode, json.loads):
        try:
            return decode(text)
        except (ValueError, RecursionError):
            continue
    return None


class RcpReader:
    """It takes the text of events, and reads the log both without and with --rcp-bert-train-samples."""

    pattern = re.compile(rb"_(?:accuracy|error|batch_size|benchmark|samples(?<=train_samples)|stop(?<=run_stop))")
    """It finds each of the words that matter. Every event of a round is searched, and a fixed first letter is fast."""

    def __init__(self, ruleset: str) -> None:
        self._passes = [_Pass(ruleset, from_samples=False), _Pass(ruleset, from_samples=True)]

    def add(self, data: bytes, line: int) -> None:
        text = data.decode("latin-1").strip()
        event = _decoded(text)
        for each in self._passes:
            each.add(text, event, line)
        if not self._passes[0].spec.samples_event:  # That flag is for bert alone.
            del self._passes[1:]

    def readings(self) -> tuple[RcpReading, RcpReading]:
        return self._passes[0].reading(), self._passes[-1].reading()


class _Pass:
    def __init__(self, ruleset: str, from_samples: bool) -> None:
        self._ruleset, self._from_samples, self.spec = ruleset, from_samples, _UNNAMED
        self._declared: dict[str, Any] = {}
        self._position: Any = None
        self._qualities: dict[Any, dict[Any, Any]] = {}
        """By position and metric, where each metric is an event of its own."""
        self._value: float | None = None
        self._misread: dict[str, Misreading | None] = {}
        """For each figure, the line that gave it, if that line is about something else."""
        self._crash: Misreading | None = None

    def reading(self) -> RcpReading:
        misread = next(filter(None, map(self._misread.get, (BENCHMARK, BATCH_SIZE, "value"))), None)
        return RcpReading(
            self._declared.get(BENCHMARK), self._declared.get(BATCH_SIZE), self._value, misread, self._crash
        )

    def add(self, text: str, event: Any, line: int) -> None:
        samples = self._from_samples and self.spec.samples_event
        words = [
            word for word in (BATCH_SIZE, BENCHMARK, *([samples] if samples else EVAL_KEYS), _STOP) if word in text
        ]
        for word in () if self._crash else words:
            try:
                self._take(word, event, line)
            except _CRASHES:
                self._crash = self._crash or Misreading(line, _misread(word, event) or self._lack(word, event))

    def _take(self, word: str, event: Any, line: int) -> None:
        if word == _STOP:
            if event["key"] == _STOP:
                self._value = self._converged_at() if event["metadata"]["status"] == "success" else None
                self._misread["value"] = self._misread.get("position")
            return
        problem = _misread(word, event)
        self._misread[word if word in (BATCH_SIZE, BENCHMARK) else "position"] = problem and Misreading(line, problem)
        if word == _SAMPLES:
            self._position = event["value"]
        elif word in EVAL_KEYS:
            self._take_eval(event["metadata"], event["value"])
        else:
            self._declared[word] = event["value"]
            self.spec = _spec_of(event["value"], self._ruleset) if word == BENCHMARK else self.spec

    def _take_eval(self, metadata: Any, quality: Any) -> None:
        spec, position = self.spec, metadata[self.spec.position]
        if spec.metric_key:
            self._qualities.setdefault(position, {})[metadata[spec.metric_key]] = quality
        else:
            self._position = round(position, 3) if spec.position == _UNNAMED.position else position

    def _converged_at(self) -> float:
        position = self._position
        if self.spec.metric_key:
            targets = self.spec.targets
            position = min(at for at, own in self._qualities.items() if all(t.met_by(own[t.name]) for t in targets))
        if not isinstance(position, int | float):
            raise TypeError(position)
        return position

    def _lack(self, word: str, event: Any) -> str:
        if not isinstance(event, dict):
            return f"this line has the word {word}, and is no whole event"
        if word == _STOP:
            return f"this run_stop has no status, or no eval before it gives {self.spec.position} as a number"
        return f"this {word} lacks its value, or a number without quotes as metadata.{self.spec.position}"


def _misread(word: str, event: Any) -> Any:
    """What is wrong, if the word stands in an event that has another key."""
    key = event.get("key", word) if isinstance(event, dict) else word
    return None if key == word else f"it takes this {quoted(key)} event for {word}, as that word occurs in the line"
