"""What MLCommons' package checker and summarizer make of one result, apart from the RCP test."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct

from rcp_checker.base.findings import Finding
from rcp_checker.base.words import counted, listed, natural_key, quoted
from rcp_checker.judging.pipeline.power import Power, PowerObjection, power_objections, run_joules
from rcp_checker.judging.pipeline.seeds import LoggedSeeds, SeedObjection, seed_objections, seeds_finding
from rcp_checker.judging.pipeline.summarizer import Span, counted_spans, mean, minutes_to_train_all, spans_of
from rcp_checker.mllog.compliance import Compliance
from rcp_checker.mllog.source import unpacked_name
from rcp_checker.reference.rulesets import facts_of
from rcp_checker.submission.experiment import Experiment
from rcp_checker.submission.package import SEED_BYPASS
from rcp_checker.submission.power import read_power
from rcp_checker.submission.requirements import read_requirements
from rcp_checker.submission.scaling import SCALING_NAME

_PRECISION = "lowest_numerical_precision_in_"


class OfficialScore(Struct, frozen=True):
    """The summarizer's figures for one result."""

    mean_minutes: float
    """The olympic mean of the runs' times or, under weak scaling, the time to train all models."""
    factor: float
    """The factor in scaling.json. It is 1 without that file."""
    mean_joules: float | None

    @property
    def minutes(self) -> float:
        return self.mean_minutes * self.factor

    @property
    def joules(self) -> float | None:
        return None if self.mean_joules is None else self.mean_joules * self.factor


class OfficialAnswer(Struct, frozen=True):
    logs: Mapping[str, Compliance]
    """How each log stands against the rule files."""
    allowed_failures: int
    seed_objections: Sequence[SeedObjection] | None
    """This is None in the open division, whose seeds are not checked."""
    power_objections: Sequence[PowerObjection]
    score: OfficialScore | None
    skipped: bool
    """Whether the official tools skip the folder, as its name is no benchmark of the ruleset."""

    @property
    def not_compliant(self) -> tuple[str, ...]:
        return tuple(sorted(file for file, log in self.logs.items() if not log.complies))

    @property
    def seeds_accepted(self) -> bool | None:
        return None if self.seed_objections is None else not self.seed_objections

    @property
    def precisions(self) -> dict[str, str]:
        """The lowest precision that the logs declare for "linear", "attn" and "comm". If they differ, all are named."""
        values: dict[str, set[str]] = {}
        for log in self.logs.values():
            for key, value in log.facts.declared.items():
                if key.startswith(_PRECISION):
                    values.setdefault(key.removeprefix(_PRECISION), set()).add(str(value))
        return {part: " or ".join(sorted(each)) for part, each in values.items()}

    def too_many_failures(self, not_compliant: Collection[str]) -> Finding | None:
        """A run fails the package checker by its log or by its power folder, and a few may."""
        failed = sorted({*not_compliant, *(each.log for each in self.power_objections)}, key=natural_key)
        if len(failed) <= self.allowed_failures:
            return None
        cause = "do not comply" + " or have faulty power logs" * bool(self.power_objections)
        message = (
            f"{len(failed)} of {counted(len(self.logs), 'run')} {cause} ({listed(failed, 4)}), and the package "
            f"checker accepts {self.allowed_failures}. Mend the causes, then replace those runs."
        )
        return Finding.of("too-few-compliant", message)


def official_answer(experiment: Experiment, checkout: str | None) -> tuple[OfficialAnswer | None, list[Finding]]:
    """The answer and its findings. There is none unless every log was held against the rule files."""
    logs = {run.file: run.compliance for run in experiment.runs if run.compliance}
    if not logs or len(logs) < len(experiment.runs):
        return None, []
    trim = experiment.benchmark.trim if experiment.benchmark else 1
    seeds = [LoggedSeeds(file, log.facts.seeds, log.facts.unparsed_line) for file, log in logs.items()]
    objections = None if experiment.division == "open" else seed_objections(seeds)
    benchmarks = _folder_names(experiment, next(iter(logs.values())), checkout)
    if benchmarks and experiment.package.folder_name not in benchmarks:
        skipped = unknown_folder(str(experiment.package.folder_name), benchmarks, experiment.name)
        return OfficialAnswer(logs, trim, objections, (), None, skipped=True), [skipped]
    power = read_power(experiment.path, logs) if experiment.package.power else None
    score, remarks = _score(experiment, trim, power)
    answer = OfficialAnswer(logs, trim, objections, power_objections(power) if power else (), score, skipped=False)
    return answer, [*_findings(answer, experiment), *remarks, *_wrong_folder(experiment, benchmarks)]


def _folder_names(experiment: Experiment, log: Compliance, checkout: str | None) -> Collection[str]:
    """The names that the result's folder may have. There are none outside a submission, where its name is free."""
    in_submission = experiment.package.folder_name is not None and experiment.whole
    return read_requirements(log.usage, log.ruleset, checkout).run_counts if in_submission else ()


def _wrong_folder(experiment: Experiment, benchmarks: Collection[str]) -> Iterator[Finding]:
    name = experiment.package.folder_name
    if experiment.name in benchmarks and experiment.name != name:
        message = (
            f"The folder is named {name}, but its logs are of {experiment.name}. The summarizer would publish their "
            f"score under {name}. Rename the folder, or put the right logs into it."
        )
        yield Finding.of("wrong-folder", message)


def unknown_folder(name: str, benchmarks: Collection[str], logged: str | None = None) -> Finding:
    if logged in benchmarks:
        cause = f"its name is {quoted(name)}, and must be {logged}, as its logs say. Rename it."
    else:
        cause = f"its name must be one of {listed(sorted(benchmarks), 40)}. Rename it, or remove it."
    return Finding.of("unknown-folder", f"The official tools skip this folder, so it gets no score: {cause}")


def _findings(answer: OfficialAnswer, experiment: Experiment) -> Iterator[Finding]:
    """What a live run has yet to log is not held against it."""
    live = {run.file for run in experiment.live}
    broken = [file for file in answer.not_compliant if file not in live or answer.logs[file].so_far()]
    if too_many := answer.too_many_failures(broken):
        yield too_many
    yield from (each.finding for each in answer.power_objections)
    objections = [each for each in answer.seed_objections or () if each.file not in live or each.line]
    if objections and SEED_BYPASS not in experiment.package.flags and facts_of(experiment.ruleset).needs_seeds:
        yield seeds_finding(objections)


def _score(experiment: Experiment, trim: int, power: Power | None) -> tuple[OfficialScore | None, list[Finding]]:
    """The score, and what keeps the summarizer from giving all of it. That tool does not see compressed logs."""
    runs = [run for run in experiment.runs if unpacked_name(run.file) == run.file]
    spans, filed = spans_of(runs), experiment.package.filed
    if experiment.weak_scaling:
        minutes = minutes_to_train_all(spans, experiment.benchmark.runs if experiment.benchmark else 1)
        kept, factor = None, 1.0
    elif filed and experiment.whole and filed.factor is None:
        message = f"The summarizer cannot read the file, so the result has no official score. {filed.problem}"
        return None, [Finding.of("bad-package-file", message, SCALING_NAME)]
    else:
        kept = counted_spans(spans, len(runs) - len(spans), trim)
        minutes = mean([span.minutes for span in kept])
        factor = 1.0 if experiment.filed_factor is None else experiment.filed_factor
    if minutes is None or experiment.live:
        return None, []
    joules = _mean_joules(power, spans, kept) if power else None
    if isinstance(joules, Finding):
        return OfficialScore(minutes, factor, None), [joules]
    return OfficialScore(minutes, factor, joules), []


def _mean_joules(power: Power, spans: Sequence[Span], kept: Sequence[Span] | None) -> float | Finding | None:
    """The mean over the runs that the time's mean keeps. Weak scaling has no such runs, and drops the lowest energy."""
    joules = run_joules(power, spans)
    if isinstance(joules, Finding):
        return joules
    return mean(sorted(joules.values())[1:] if kept is None else [joules[span.file] for span in kept])
