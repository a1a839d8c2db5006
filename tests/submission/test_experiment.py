"""Parts of an experiment, its settings, and logs that it cannot be judged without."""

import pytest

from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.structs import replace
from rcp_checker.mllog.liveness import Clock
from rcp_checker.mllog.log import Log
from rcp_checker.mllog.run import Lack
from rcp_checker.mllog.source import LogSource
from rcp_checker.mllog.to_run import to_run
from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.experiment import Experiment, LackingKey
from rcp_checker.submission.grouping import by_configuration
from rcp_checker.submission.package_files import NO_PACKAGE
from rcp_checker.submission.settings import mixed_settings, usual_settings
from tests.mllog.logs import START, at, run_of


def experiment_of(*settings, **fields):
    """A run for each dict of settings. The runs are named by their numbers."""
    lines = ([*(at(-1, key, value) for key, value in own.items()), START] for own in settings)
    runs = tuple(run_of(*own, name=str(number)) for number, own in enumerate(lines))
    return Experiment(path="", runs=runs, **fields)


@pytest.mark.parametrize("whole", [True, False])
def test_a_part_is_a_whole_result_only_if_it_is_all_of_one(whole):
    experiment = experiment_of({}, {}, whole=whole)
    assert (experiment.only(["1", "0"]).whole, experiment.only(["1"]).whole) == (whole, False)
    assert [each.whole for each in experiment.split(lambda run: 0).values()] == [whole]
    assert [each.whole for each in experiment.split(lambda run: run.file).values()] == [False, False]


def test_without_a_system_file_the_division_is_that_of_most_logs():
    assert experiment_of(*({"submission_division": each} for each in ("closed", "Open", "open"))).division == "open"


@pytest.mark.parametrize(
    ("count", "words"), [(1, "0.txt holds no event. "), (2, "0.txt holds no event, and nor do 1.txt.")]
)
def test_only_the_files_without_events_are_named(count, words):
    unread = (
        to_run(Log(LogSource.of(""), f"{number}.txt", blank=False), None, None, Clock()) for number in range(count)
    )
    with pytest.raises(InputError, match=words):
        Experiment(path="", runs=(run_of(START), *unread)).require_events()


@pytest.mark.parametrize(("values", "mixed"), [("abc", True), ("abcd", False), ("aabcd", True)])
def test_an_unknown_key_is_a_name_and_no_setting_if_four_or_more_runs_all_differ_in_it(values, mixed):
    assert bool(mixed_settings(experiment_of(*({"label": each} for each in values)).runs, None)) == mixed


def test_a_run_that_lacks_a_setting_joins_the_largest_group_and_groups_rise_by_batch_size():
    sizes = [16, 32, 32, 8, None]
    groups = by_configuration(experiment_of(*({"global_batch_size": size} for size in sizes)))
    assert [[run.file for run in group.runs] for group in groups] == [["3"], ["0"], ["1", "2", "4"]]
    assert all(group.in_scratch for group in groups)


def test_the_usual_setting_is_that_of_most_runs_and_not_of_the_first():
    runs = experiment_of({"dropout": 1}, {"dropout": 2}, {"dropout": 2}).runs
    assert usual_settings(runs, None) == {"dropout": 2} and usual_settings([], None) == {}


@pytest.mark.parametrize(
    ("key", "why", "bad"),
    [("global_batch_size", "invalid", True), ("global_batch_size", "damaged", False), ("seed", "invalid", False)],
)
def test_a_batch_size_is_bad_unless_its_event_is_only_damaged(key, why, bad):
    assert LackingKey(key, Lack(why, Finding.of("missing-key", "It is missing."))).bad_batch_size == bad


@pytest.mark.parametrize(
    ("weak_folder", "name", "weak"),
    [(True, "oc20", True), (True, None, True), (True, "bert", False), (False, "oc20", False)],
)
def test_weak_scaling_needs_its_folder_and_no_benchmark_of_training(weak_folder, name, weak):
    package, benchmark = replace(NO_PACKAGE, weak_scaling=weak_folder), name and Catalog().benchmark(name)
    assert Experiment(path="", package=package, benchmark=benchmark).weak_scaling == weak
