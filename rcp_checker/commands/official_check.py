"""`rcp-tool package --official`: MLCommons' own package checker, held beside our answers."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import listed
from rcp_checker.commands.session import Session
from rcp_checker.judging.judgement import Judgement
from rcp_checker.judging.pipeline.folders import CheckerFlags, refused_logs
from rcp_checker.judging.pipeline.steps import Remarks, Step
from rcp_checker.reference.curve import Curve
from rcp_checker.submission.official_checker import Reply, run_official
from rcp_checker.submission.organisation import Organisation

_VERBS = {True: "accepts", False: "refuses", None: "cannot finish"}


@dataclass(frozen=True)
class OfficialCheck:
    session: Session
    usage: str
    ruleset: str
    flags: CheckerFlags

    def beside(
        self, organisations: Sequence[Organisation], judgements: Mapping[str, Judgement], ours: Sequence[Remarks]
    ) -> tuple[tuple[Step, ...], list[Remarks]]:
        """The official steps, and our remarks with each disagreement added."""
        jobs = [job for each in organisations for job in self._jobs(each, judgements)]
        replies = run_official(self.usage, self.ruleset, jobs, self.session.reading.rules)
        steps, remarks = [], []
        for own, reply in zip(ours, replies, strict=True):
            steps.append(Step(own.path, reply.passed, reply.errors, reply.warnings))
            difference = _difference(own.step, reply) or self._other_logs(judgements.get(own.path), reply)
            remarks.append(own._replace(disagreement=_disagreement(difference)) if difference else own)
            if self.session.progress:
                self.session.progress(len(steps), len(jobs))
        return tuple(steps), remarks

    def _jobs(self, organisation: Organisation, judgements: Mapping[str, Judgement]) -> list[dict[str, Any]]:
        """In the order of our own steps."""
        root = os.path.abspath(organisation.path)
        flags = {
            "werror": self.flags.werror,
            "bypass": self.session.judging.bypass,
            "bert_train_samples": self.flags.bert_train_samples,
            "seed_checker_bypass": self.session.reading.seed_checker_bypass,
        }
        jobs: list[dict[str, Any]] = [{"function": "systems", "root": root}]
        for place in organisation.places:
            basis = judgement.basis if (judgement := judgements.get(place.path)) else None
            folder = os.path.relpath(place.path, organisation.path)
            rcps = self._own_rcps(basis.curve) if basis else None
            jobs.append({"function": "result", "root": root, "folder": folder, "rcps": rcps, **flags})
        return jobs

    def _own_rcps(self, curve: Curve) -> str | None:
        """The points of --rcps as an RCP file, so that both RCP steps judge by the same."""
        if not self.session.catalog.custom_file(curve.benchmark.name, curve.ruleset):
            return None
        shared = {"Benchmark": curve.benchmark.name, "Hyperparams": {}}
        runs = {point.batch_size: {curve.benchmark.runs_key: point.record.runs} for point in curve.points}
        return json.dumps({size: shared | {"BS": size} | own for size, own in runs.items()})

    def _other_logs(self, judgement: Judgement | None, reply: Reply) -> str | None:
        official = judgement.official if judgement else None
        if official is None or official.skipped or reply.passed is None:
            return None
        ours = [file for file in refused_logs(official, self.flags.werror) if file.endswith(".txt")]
        if ours == sorted(reply.refused_logs):
            return None
        return f"refuses {listed(reply.refused_logs) or 'no log'}, and rcp-check refuses {listed(ours) or 'none'}."


def _difference(ours: Step, theirs: Reply) -> str | None:
    """A step that one refuses and the other cannot finish is accepted by neither."""
    if bool(ours.passed) == bool(theirs.passed):
        return None
    cause = f" It says: {theirs.errors[-1]}" if theirs.errors else ""
    return f"{_VERBS[theirs.passed]} this step, and rcp-check {_VERBS[ours.passed]} it.{cause}"


def _disagreement(difference: str) -> Finding:
    return Finding.of("official-disagrees", f"MLCommons' own package checker {difference} Its answer is what counts.")
