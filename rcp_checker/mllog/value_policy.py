"""Where a run met its target. Submissions, the written rules and reference runs each answer that in their own way."""

from collections.abc import Sequence

from msgspec import Struct

from rcp_checker.base.structs import replace
from rcp_checker.mllog.eval_spec import EvalSpec
from rcp_checker.mllog.run import Converged, Eval, Run


class ValuePolicy(Struct, frozen=True):
    spec: EvalSpec
    from_samples_event: bool = False
    """Whether the user asked for --bert-train-samples."""

    @property
    def samples_event(self) -> str | None:
        """The event whose last value is the run's value, in place of the position of an eval."""
        return self.spec.samples_event if self.from_samples_event else None

    def submitted(self, evals: Sequence[Eval]) -> Eval | None:
        """The eval that the official tool takes for a run that says success.

        That is the last one logged. Where each metric is an event of its own, it is the first that meets all targets.
        """
        if self.spec.metric_key:
            return self.spec.first_met(evals)
        return evals[-1] if evals else None

    def by_written_rules(self, run: Run) -> Run:
        """Where checkpoints are evaluated in any order, the rules take the earliest one that meets the target."""
        if self.spec.any_order and run.final_eval and (met := self.first_met(run)):
            return replace(run, outcome=met)
        return run

    def first_met(self, run: Run) -> Converged | None:
        """A reference run, a peer or a live run converges at its first eval that meets the target, whatever follows."""
        met = self.spec.first_met(run.evals)
        return Converged(met.position, met, run.state) if met else None

    def earlier_success(self, run: Run) -> Eval | None:
        """The first eval that met the target, if the run trained on after it."""
        if self.spec.any_order or run.final_eval is None or run.final_eval.position != run.value:
            return None
        return self.spec.first_met(each for each in run.evals if each.position < run.value)
