"""Whether the hyperparameters keep to the training rules' table, where the rule files do not check it."""

from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import grouped
from rcp_checker.compliance.setting_rules import SettingRules
from rcp_checker.judging.assessment import Case
from rcp_checker.judging.audits.compliance import Sighting, holds_for
from rcp_checker.mllog.log import BATCH_SIZE


def forbidden_settings(case: Case) -> Iterator[Finding]:
    """One finding for each setting, however many logs have it."""
    experiment, checkout = case.experiment, case.options.rules
    if experiment.division != "closed" or not (experiment.benchmark and experiment.ruleset):
        return
    rules = SettingRules(experiment.benchmark, experiment.ruleset, checkout)
    rules = SettingRules.of(case.basis.curve, checkout) if case.basis else rules
    found = [
        (key, problem, run)
        for run in experiment.runs
        for key, problem in rules.only_written_problems(run.batch_size, run.settings).items()
    ]
    for key, same in grouped(found, lambda each: each[0]).items():
        (_, problem, run), files = same[0], [run.file for _, _, run in same]
        sightings = [Sighting(run.file, run.config.setting_lines.get(key), problem) for _, problem, run in same]
        message = (
            f"In these runs, {problem}. No official tool checks this part of training rule 9.1, but the committee may. "
            f"Change the setting and repeat the runs, or ask the committee. {holds_for(sightings, experiment.runs)}"
        )
        # The RCP test has its own answer for a batch size under the smallest RCP, and committees have gone by that.
        is_settled = key == BATCH_SIZE and case.status == "pass"
        finding = Finding.of(
            "written-rule", message.strip(), run.file, sightings[0].line, "note" if is_settled else None
        )
        yield finding.concerning(key, files)
