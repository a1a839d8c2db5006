"""`rcp-tool author`: what it wrote, or the report of `--pilot` or of several targets."""

from collections.abc import Iterator

from rcp_checker.authoring.draft import Draft
from rcp_checker.authoring.pilot import Pilot, ProjectedPoint
from rcp_checker.authoring.target_choice import TargetChoice, TargetOutcome
from rcp_checker.base.findings import gravest_first
from rcp_checker.base.words import chance, counted, figure, listed
from rcp_checker.report.document import Block, Facts, Heading, Para, Row, Table, finding_items, note_items

LIKELY = 0.8
WORTH_SAYING = 0.01


def saved_blocks(draft: Draft, output: str | None) -> list[Block]:
    """For the command's user, the title says where the file went."""
    title = f"Wrote {output}." if output else "The file was printed and not saved. To save it, give --output FILE."
    title += " It has errors, so mend them before it is used." * draft.exit_code()
    return [Heading(title, 3), *draft_blocks(draft)[1:]]


def draft_blocks(draft: Draft) -> list[Block]:
    points = [
        f"{record.name} has {counted(len(record.runs), 'run')} at batch size {figure(record.batch_size)}, from "
        f"{figure(min(record.runs))} to {figure(max(record.runs))}."
        for record in draft.written
    ]
    kept = [f"It keeps {counted(draft.kept, 'point')} from {draft.merged_from}."] if draft.merged_from else []
    title = Heading(f"An RCP file for {draft.benchmark}", 1)
    return [title, *note_items([*points, *kept]), *finding_items(gravest_first(draft.findings))]


def study_blocks(study: Pilot | TargetChoice) -> list[Block]:
    if isinstance(study, Pilot):
        title, body = "Pilot", [block for point in study.points for block in _point_blocks(point, study)]
        closing = "A pilot writes no file. Each interval is a 95% interval."
    else:
        title, body = "Targets", _candidates(study)
        closing = "No file is written. To make one, give a single --target."
    heading = Heading(f"{title} for {study.benchmark}, {study.ruleset}, in {study.unit}", 1)
    return [heading, *body, *finding_items(gravest_first(study.findings)), Para(closing, "dim")]


def _candidates(choice: TargetChoice) -> list[Block]:
    def row(each: TargetOutcome) -> Row:
        figures = map(figure, (each.mean, each.stdev, each.min_mean))
        risks = map(chance, (each.fail_probability_averaged, each.fail_probability_resampled))
        cells = (each.target, f"{each.converged}/{each.runs}", str(each.past_target), *figures, *risks)
        return Row(cells, "warn" if each.mean is None else None, f"Batch size {figure(each.batch_size)}")

    header = ("target", "met", "past", "mean", "stdev", "limit", "fails", "by runs")
    legend = (
        '"Met" counts the runs that reached the target, and "past" those that trained on after it. "Fails" is the '
        'chance that a submission fails although it converges as the reference does, and "by runs" is the same chance '
        f"when results are drawn from these very runs. The benchmark's own target is {choice.table_target}."
    )
    return [Table(header, "<>>>>>>>", [row(each) for each in choice.points], "point"), Para(legend)]


def _point_blocks(point: ProjectedPoint, pilot: Pilot) -> list[Block]:
    title = f"Batch size {figure(point.batch_size)}: {len(point.values)} of {pilot.reference_runs} runs"
    other = f", and not the benchmark's own, {pilot.table_target}" * (point.target != pilot.table_target)
    facts = [("Target", point.target + other), ("Runs", "; ".join(map(figure, point.values)) or "none met the target")]
    if point.mean is None:
        return [Heading(title, 3), Para("It takes two converged runs to say what to expect.", "strong"), Facts(facts)]
    facts += [
        ("Likely mean", _estimate(point.mean, point.mean_interval)),
        ("Likely limit", _estimate(point.min_mean, point.min_mean_interval)),
        *([("Limit today", figure(point.old_min_mean))] if point.old_min_mean is not None else []),
        ("Chance of failing", f"{chance(point.fail_probability)} for a submission that converges alike"),
        *_pruning(point),
        ("Evals", _evals(point)),
    ]
    return [Heading(title, 3), Para(_advice(point, pilot), "strong"), Facts(facts)]


def _estimate(value: float | None, interval: tuple[float, float] | None) -> str:
    return figure(value) + (f" (interval {figure(interval[0])} to {figure(interval[1])})" if interval else "")


def _pruning(point: ProjectedPoint) -> Iterator[tuple[str, str]]:
    if point.pruned_probability is None:
        yield "Pruning", "none, as there is no other point for this target"
        return
    cause = f", by {listed(point.pruned_by)}" * (point.pruned_probability >= WORTH_SAYING)
    yield "Would be pruned", f"{_likelihood(point.pruned_probability)}{cause}"
    victims = (each for each in point.prunes if each.probability >= WORTH_SAYING)
    yield "Would prune", "; ".join(f"{v.batch_size}: {_likelihood(v.probability)}" for v in victims) or "no other point"


def _likelihood(probability: float) -> str:
    word = "likely" if probability >= LIKELY else "unlikely" if probability <= 1 - LIKELY else "maybe"
    return f"{word} ({probability:.0%})"


def _evals(point: ProjectedPoint) -> str:
    assessment = "too coarse" if point.too_coarse else "fine enough"
    if len(set(point.values)) == 1 and point.too_coarse:
        return f"every {figure(point.eval_interval)}: too coarse, as all runs converge at the same one"
    return f"every {figure(point.eval_interval)}: {assessment} for a stdev of about {figure(point.stdev)}"


def _advice(point: ProjectedPoint, pilot: Pilot) -> str:
    rest, pruned = counted(point.remaining_runs, "run"), point.pruned_probability or 0
    if not point.remaining_runs:
        return "The point has all its runs. Leave out --pilot to make the file."
    if point.target != pilot.table_target and point.pruned_probability is None:
        return f"The other points need this target too before it is known if this one is worth the other {rest}."
    if pruned >= LIKELY:
        return f"No check is likely to use this point. Tune it before you spend the other {rest}."
    coarse = " Evaluate more often if you can: the limit now hangs on where the evals fall." * bool(point.too_coarse)
    if pruned > 1 - LIKELY:
        return f"It is open whether a check would use this point. Try a few more of the other {rest}.{coarse}"
    return f"Checks are likely to use this point, so it is worth the other {rest}.{coarse}"
