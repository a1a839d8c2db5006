"""`rcp-tool package --official`: MLCommons' own tools, held beside our answers."""

import itertools
import json
import math
import os
from collections.abc import Iterator, Sequence
from typing import Any

from rcp_checker.base.findings import Finding
from rcp_checker.base.structs import replace
from rcp_checker.commands.session import Session
from rcp_checker.judging.verify.submission import Step, Submission
from rcp_checker.reference.curve import Curve
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.submission.discovery import SYSTEMS
from rcp_checker.submission.official_tools import Reply, run_official
from rcp_checker.submission.params import BYPASS
from rcp_checker.submission.requirements import Requirements


def beside_official(
    session: Session, requirements: Requirements, submissions: Sequence[Submission]
) -> tuple[tuple[Step, ...], list[Submission]]:
    """The official steps, and the submissions with each disagreement added."""
    steps, compared = list[Step](), []
    total, done = sum(len(_step_paths(each)) for each in submissions), itertools.count(1)
    for submission in submissions:
        paths, replies = _step_paths(submission), []
        for reply in run_official(_job(session, requirements, submission), len(paths), session.checkout):
            replies.append(reply)
            if session.progress:
                session.progress(next(done), total)
        steps += (
            Step(path, each.passed, each.errors, each.warnings) for path, each in zip(paths, replies, strict=True)
        )
        compared.append(replace(submission, disagreements=list(_disagreements(submission, replies))))
    trees = {each.path for each in submissions}  # As among our own steps, the whole tree stands only if it fails.
    return tuple(step for step in steps if not (step.passed and step.path in trees)), compared


def _step_paths(submission: Submission) -> list[str]:
    places = (place.path for place in submission.files.organisation.places)
    return [os.path.join(submission.path, SYSTEMS), *places, submission.path]


def _job(session: Session, requirements: Requirements, submission: Submission) -> dict[str, Any]:
    curves = {each.experiment.path: each.basis.curve for each in submission.assessments if each.basis}
    folders = {
        os.path.relpath(path, submission.path): _own_rcps(session, curves[path]) if path in curves else None
        for path in _step_paths(submission)[1:-1]
    }
    return {
        "root": os.path.abspath(submission.path),
        "usage": requirements.usage,
        "ruleset": requirements.ruleset,
        "full": facts_of(requirements.ruleset).full_verify_script,
        "flags": [f"--{flag}" for flag in (*session.reading.flags, *[BYPASS] * session.judging.bypass)],
        "folders": folders,
    }


def _own_rcps(session: Session, curve: Curve) -> str | None:
    """The points of --rcps as an RCP file, so that both RCP steps judge by the same."""
    if not session.catalog.custom_file(curve.benchmark.name, curve.ruleset):
        return None
    shared = {"Benchmark": curve.benchmark.name, "Hyperparams": {}}
    runs = {point.batch_size: {curve.benchmark.runs_key: point.record.runs} for point in curve.points}
    return json.dumps({size: shared | {"BS": size} | own for size, own in runs.items()})


def _disagreements(submission: Submission, replies: Sequence[Reply]) -> Iterator[Finding]:
    """The two may blame different steps for one fault, so the whole answers are compared, and then the scores."""
    refused = [(path, each) for path, each in zip(_step_paths(submission), replies, strict=True) if not each.passed]
    if refused and not submission.refusals:
        path, reply = refused[0]
        yield _disagreement(f"refuse this, and rcp-check does not. They say: {' '.join(reply.errors[-1:])}", path)
    elif submission.refusals and not refused:
        yield _disagreement("accept this submission, and rcp-check expects them to refuse it.", submission.path)
    for assessment in () if refused else submission.assessments:
        path, score = assessment.experiment.path, assessment.verification and assessment.verification.score
        theirs = replies[-1].scores.get(os.path.relpath(path, submission.path), ())
        ours = (score.times(score.verified), score.energy(score.verified)) if score else (None, None)
        for name, other, own in zip(("score", "energy"), theirs, ours, strict=False):
            if not math.isclose(other or 0, own or 0, rel_tol=1e-9):
                yield _disagreement(f"give the {name} {other}, and rcp-check gives {own}.", path)


def _disagreement(difference: str, path: str) -> Finding:
    return Finding.of("official-disagrees", f"MLCommons' own tools {difference} Their answer is what counts.", path)
