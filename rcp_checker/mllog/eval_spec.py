"""What must be known about a benchmark to read its logs."""

import operator
from collections.abc import Iterable, Sequence

from msgspec import Struct

from rcp_checker.mllog.run import Eval

DIRECTIONS = {"at_least": operator.ge, "at_most": operator.le, "above": operator.gt, "below": operator.lt}


class Target(Struct, frozen=True):
    """A quality that a run must reach, with its direction."""

    name: str
    direction: str
    value: float
    event: str = "eval_accuracy"
    """The event that holds this quality in a log that has both eval_accuracy and eval_error."""

    def met_by(self, quality: float | None) -> bool:
        """Whether a quality meets the target. NaN never does, because it fails every comparison."""
        return quality is not None and bool(DIRECTIONS[self.direction](quality, self.value))

    def distance(self, quality: float) -> float:
        """How far a quality is from the target. This is 0 at the target, and negative beyond it."""
        return self.value - quality if self.direction in ("at_least", "above") else quality - self.value

    def quality_at(self, distance: float) -> float:
        return self.value - distance if self.direction in ("at_least", "above") else self.value + distance

    def __str__(self) -> str:
        return f"{self.name} {self.direction.replace('_', ' ')} {self.value:g}"


class EvalSpec(Struct, frozen=True):
    """Where to find an eval's position and qualities in its event, and which targets they must meet."""

    position: str
    targets: tuple[Target, ...]
    decimals: int | None = None
    metric_key: str | None = None
    """The metadata key that names an event's metric, where each metric is logged as an event of its own.

    The run's value is then the lowest position that meets all targets.
    """
    samples_event: str | None = None
    """The event that gives the run's value under --bert-train-samples."""
    any_order: bool = False
    """Whether checkpoints may be evaluated after training, in any order."""

    @property
    def evaluates_later(self) -> bool:
        """Whether checkpoints are evaluated after training. The evals then say nothing of how training went on."""
        return self.any_order or self.metric_key is not None

    def met_by(self, qualities: Sequence[float | None]) -> bool:
        return all(map(Target.met_by, self.targets, qualities))

    def first_met(self, evals: Iterable[Eval]) -> Eval | None:
        """The eval at the lowest position that meets the target."""
        return min((each for each in evals if self.met_by(each.qualities)), key=lambda e: e.position, default=None)

    @property
    def goal(self) -> str:
        return " and ".join(map(str, self.targets))
