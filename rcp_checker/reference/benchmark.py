"""What the table says about one benchmark."""

from dataclasses import dataclass

from rcp_checker.mllog.rules import Reading
from rcp_checker.stats.official import Method

RUNS_KEYS = ("Epochs to converge", "samples to converge")


@dataclass(frozen=True)
class Benchmark:
    """One benchmark under one ruleset. docs/authoring.md describes the fields."""

    name: str
    runs: int
    unit: str
    reading: Reading
    usage: str = "training"
    trim: int = 1
    has_rcps: bool = True
    allowance: float = 0
    rules_allowance: float = 0
    runs_key: str = RUNS_KEYS[0]
    aliases: tuple[str, ...] = ()
    hyperparameters: tuple[str, ...] = ()

    def allowance_under(self, method: Method) -> float:
        return self.rules_allowance if method == "rules" else self.allowance
