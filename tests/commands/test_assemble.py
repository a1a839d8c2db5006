"""`rcp-tool assemble`."""

import errno
import json
import shutil

import pytest

from rcp_checker import UsageError, assemble, select
from rcp_checker.submission import writer
from scripts.reassemble_round import outcomes
from tests.compliance.logs import compliant_lines
from tests.judging.verify.packages import node_lines, system_fields, write_system
from tests.support import rcp_tool, snapshot, write_lines

PLACEHOLDER = "2xSUBMISSION_PLATFORM_PLACEHOLDER"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def job(tmp_path):
    def write(stamp, minutes=range(10, 20), described=(), **settings):
        """What the usual launcher leaves. Without `described` the logs have no :::SYSJSON line."""
        fields = {"accelerator_model_name": "Chip A", "system_name": "UNKNOWN_NAME"} | dict(described or ())
        head = [] if described is None else [f":::SYSJSON {json.dumps(system_fields(**fields))}"]
        settings = {"evals": 16, "submission_platform": PLACEHOLDER} | settings
        logs = [[*head, *compliant_lines(number=100 * stamp + n, minutes=m, **settings)] for n, m in enumerate(minutes)]
        for number, lines in enumerate(logs, 1):
            write_lines(tmp_path / "logs" / f"{stamp}_{number:02}.log", lines)
        write_lines(tmp_path / "logs" / f"slurm-{stamp}.out", [line for lines in logs for line in lines])
        write_lines(tmp_path / "logs" / f"compliance_{stamp}.out", logs[0][-1:])

    return write


def into_org(**options):
    return assemble("logs", into="Org", ruleset="5.1", **options)


def fates(assembly):
    return [(each.system, each.fate) for each in assembly.sets]


def test_each_machine_gets_its_result_and_a_second_call_changes_nothing(job, tmp_path):
    job(1, range(10, 23))
    job(2, described={"accelerator_model_name": "Chip B"})
    job(3, range(10, 14), described={"number_of_nodes": 4}, submission_platform="4xUNKNOWN")
    first = into_org()
    assert fates(first) == [("2x8xChip_A", "written"), ("2x8xChip_B", "written"), ("4x8xChip_A", "incomplete")]
    assert first.exit_code() == 0 and first.package.verified and "6 more" in first.sets[2].reason
    assert first.sets[0].selected == select(sorted(tmp_path.glob("logs/1_*")), ruleset="5.1").selected
    write_system(tmp_path / "Org", "2x8xChip_A", accelerator_model_name="A name from the brochure")
    before = snapshot(tmp_path / "Org")
    assert [each.fate for each in assemble(".", into="Org", ruleset="5.1").sets] == ["present", "present", "incomplete"]
    assert snapshot(tmp_path / "Org") == before


def test_a_new_benchmark_joins_the_system_whose_logs_are_alike(job, tmp_path):
    job(1)
    into_org(system="mine")
    write_system(tmp_path / "Org", "mine", accelerator_model_name="A name from the brochure")
    shutil.rmtree("logs")
    job(2, benchmark="llama2_70b_lora")
    assert fates(into_org()) == [("mine", "written")]


@pytest.mark.parametrize(
    ("first", "second", "count"), [(PLACEHOLDER, "2xOther", 2), (PLACEHOLDER, PLACEHOLDER, 2), ("2xBox", "Box", 1)]
)
def test_benchmarks_share_a_system_only_if_their_logs_share_a_name(job, first, second, count):
    job(1, submission_platform=first)
    job(2, described=None, benchmark="llama2_70b_lora", submission_platform=second)
    assert len({each.system for each in assemble("logs", ruleset="5.1").sets}) == count


def test_the_jobs_may_have_written_into_the_submission(job, tmp_path):
    job(1)
    assert [each.fate for each in assemble(".", into=".", ruleset="5.1").sets] == ["written"]
    job(2, described={"accelerator_model_name": "Chip B"})
    assert [each.fate for each in assemble(".", into=".", ruleset="5.1").sets] == ["present", "written"]
    with pytest.raises(UsageError, match="--into is empty"):
        assemble("logs", into="", ruleset="5.1")


def test_without_into_nothing_is_written(job, tmp_path):
    job(1)
    before, assembly = snapshot(tmp_path), assemble("logs", ruleset="5.1")
    assert (assembly.exit_code(), assembly.package, snapshot(tmp_path)) == (0, None, before)
    assert assembly.to_dataframe()[["fate", "runs", "score_minutes"]].values.tolist() == [["ready", 10, 14.5]]


def test_power_logs_come_along(job, tmp_path):
    job(1)
    for number in range(1, 11):
        write_lines(tmp_path / "logs" / "power" / f"1_{number:02}" / "node_0.txt", node_lines(number, number))
    copied = tmp_path / into_org().sets[0].path / "power/result_3/node_0.txt"
    assert copied.read_bytes() == (tmp_path / "logs/power/1_04/node_0.txt").read_bytes()


@pytest.mark.parametrize("copy", ["0_{:02}.out", "picked/result_{}.txt"])
def test_power_logs_may_lie_beside_any_file_of_a_run(job, tmp_path, copy):
    job(1)
    (tmp_path / "logs" / "picked").mkdir()
    for number in range(1, 11):
        shutil.copy(f"logs/1_{number:02}.log", tmp_path / "logs" / copy.format(number))
        write_lines(tmp_path / "logs" / "power" / f"1_{number:02}" / "node_0.txt", node_lines(number, number))
    assert (tmp_path / into_org().sets[0].path / "power/result_9/node_0.txt").exists()


def test_power_logs_may_lie_beside_the_target_of_a_link(job, tmp_path):
    job(1)
    (tmp_path / "logs").rename(tmp_path / "real")
    (tmp_path / "logs").mkdir()
    for number in range(1, 11):
        (tmp_path / "logs" / f"{number}.log").symlink_to(f"../real/1_{number:02}.log")
        write_lines(tmp_path / "real" / "power" / f"1_{number:02}" / "node_0.txt", node_lines(number, number))
    assert (tmp_path / into_org().sets[0].path / "power/result_9/node_0.txt").exists()


def test_power_logs_that_are_left_behind_are_named(job, tmp_path):
    job(1)
    write_lines(tmp_path / "logs" / "power" / "monday" / "node_0.txt", node_lines(1, 1))
    assert "None were found for 1_01.log" in into_org().sets[0].reason
    (tmp_path / "logs" / "power" / "monday").rename("logs/power/1_01")
    (late,) = into_org().sets
    assert late.fate == "present" and "has none" in late.reason


def test_the_factor_is_filed(job):
    job(1, range(10, 16), evals=14)
    job(2, range(16, 20), evals=15)
    (result,) = into_org().package.results
    assert result.filed_factor == result.scaling_factor > 1


def test_two_complete_sets_are_the_users_choice(job, tmp_path):
    job(1, opt_base_learning_rate=0.001)
    job(2, range(20, 30), opt_base_learning_rate=0.002)
    undecided = into_org()
    assert [(each.fate, each.score_minutes) for each in undecided.sets] == [("undecided", None)] * 2
    assert undecided.exit_code() == 1 and not (tmp_path / "Org").exists()
    assert all(f"--choose {each.files[0]}" in each.reason for each in undecided.sets)
    for options, fate in (({"choose": tmp_path / "logs/2_05.log"}, "written"), ({}, "present")):
        assembly = into_org(**options)
        assert {each.files[0]: each.fate for each in assembly.sets} == {"1_01.log": "not-chosen", "2_01.log": fate}
        assert assembly.exit_code() == 0
    assert ("other", "written") in fates(into_org(system="other=1_01.log"))


def test_an_incomplete_set_says_what_keeps_it_apart(job):
    job(1, range(10, 17), opt_base_learning_rate=0.001)
    job(2, range(10, 13), opt_base_learning_rate=0.002)
    assembly = into_org()
    assert assembly.exit_code() == 1 and [each.fate for each in assembly.sets] == ["incomplete"] * 2
    assert all("opt_base_learning_rate" in each.reason for each in assembly.sets)


def test_machines_that_only_their_speed_tells_apart_are_not_mixed(job):
    job(1, [10 + n / 100 for n in range(10)], described=None)
    job(2, [12 + n / 100 for n in range(10)], described=None)
    assert [each.fate for each in into_org().sets] == ["undecided"]
    assert [each.fate for each in into_org(choose="1_01.log").sets] == ["written"]


def test_the_name_in_the_description_tells_systems_apart(job):
    job(1, described={"system_name": "Air"})
    job(2, described={"system_name": "Water"})
    assert fates(into_org()) == [("Air", "written"), ("Water", "written")]


def test_runs_under_two_names_are_never_mixed_unasked(job):
    job(1, range(10, 15), described={"system_name": "Air"})
    job(2, range(10, 15), described={"system_name": "Water"})
    assert [each.fate for each in into_org().sets] == ["undecided"]
    job(3, range(10, 15), described={"system_name": "Air"})
    assert fates(into_org()) == [("Air", "written"), ("Water", "incomplete")]


def test_later_runs_do_not_replace_a_result(job, tmp_path):
    job(1)
    into_org()
    before = snapshot(tmp_path / "Org")
    job(2, [21, 22, 23])
    assembly = into_org()
    assert (assembly.sets[0].fate, assembly.exit_code(), snapshot(tmp_path / "Org")) == ("undecided", 1, before)


def test_a_plain_copy_counts_once(job):
    job(1)
    shutil.copytree("logs", "logs/backup")
    assert [(len(each.files), each.fate) for each in into_org().sets] == [(10, "written")]


def test_a_set_that_fails_the_rcp_test_is_reported(job):
    job(1, evals=12)
    assembly = into_org()
    assert (assembly.sets[0].status, assembly.package.accepted, assembly.exit_code()) == ("fail", False, 1)
    assert assemble("logs", ruleset="5.1").exit_code() == 1


def test_a_set_with_too_many_failed_runs_is_refused(job, tmp_path):
    job(1)
    (tmp_path / "logs" / "slurm-1.out").unlink()
    for log in tmp_path.glob("logs/1_0[12].log"):
        write_lines(log, log.read_text().splitlines()[:-9])
    assembly = into_org()
    assert (assembly.sets[0].fate, assembly.exit_code(), (tmp_path / "Org").exists()) == ("refused", 1, False)


def test_a_log_that_cannot_be_read_is_named(job, tmp_path):
    job(1)
    (tmp_path / "logs" / "1_11.log.gz").write_bytes(b"cut short")
    assembly = into_org()
    assert (assembly.unreadable, assembly.exit_code()) == (("1_11.log.gz",), 2)


@pytest.mark.parametrize("name", ["../../../outside", "/tmp/x", ".hidden", "My box [8] (new)", "名前", "x" * 999])
def test_a_logged_name_makes_one_plain_folder(job, tmp_path, name):
    job(1, described={"system_name": name})
    assembly = into_org()
    assert assembly.package.verified and sorted(each.name for each in tmp_path.iterdir()) == ["Org", "logs"]
    assert [each.name for each in (tmp_path / "Org" / "results").iterdir()] == [assembly.sets[0].system]
    with pytest.raises(UsageError):
        into_org(system=name)


def test_a_draft_holds_only_what_is_logged(job, tmp_path):
    stack = {"cuda": "13", "nccl": "UNKNOWN_NCCL"}
    job(1, described={"cooling": "UNKNOWN_COOLING", "number_of_nodes": 2, "other_software_stack": stack, "status": "?"})
    (draft,) = into_org().drafts
    fields = json.loads((tmp_path / draft.path).read_text())
    assert set(draft.to_fill_in) == {"cooling", "system_name"} == {key for key in fields if not fields[key]}
    assert (fields["number_of_nodes"], fields["other_software_stack"]) == ("2", "cuda 13")


def test_a_draft_from_nothing_guesses_no_size(job):
    job(1, described=None)
    assembly = into_org()
    assert {"number_of_nodes", "accelerator_model_name"} < set(assembly.drafts[0].to_fill_in)
    assert assembly.exit_code() == 1


@pytest.mark.parametrize(
    ("fields", "system"),
    [
        ({"accelerator_model_name": "Maker Chip-A 80GB"}, "box"),
        ({"accelerator_model_name": "Chip B"}, "2x8xChip_A"),
        ({"accelerator_model_name": "Chip A", "number_of_nodes": "4"}, "2x8xChip_A"),
        ({"accelerator_model_name": "Chip A", "division": "open"}, "2x8xChip_A"),
    ],
)
def test_a_description_that_fits_is_used(job, tmp_path, fields, system):
    job(1)
    write_system(tmp_path / "Org", **fields)
    assert fates(into_org()) == [(system, "written")]


@pytest.mark.parametrize(
    ("logged", "fields", "is_used"),
    [
        ({"described": None, "submission_platform": "2xQ300"}, {"accelerator_model_name": "Maker Q300-80GB"}, True),
        ({"described": None, "submission_platform": "2xQ355"}, {"accelerator_model_name": "Maker Q300-80GB"}, False),
        ({"described": {"host_processor_model_name": "Host(R) 9755"}}, {"host_processor_model_name": "9755"}, True),
        ({"described": {"host_processor_model_name": "Host(R) 6787"}}, {"host_processor_model_name": "9755"}, False),
        ({"described": {"accelerator_model_name": "NVIDIA Q300 80GB HBM3"}}, {"accelerator_model_name": "Q300"}, True),
        ({"described": {"accelerator_model_name": "Q300 40GB"}}, {"accelerator_model_name": "Q300-SXM-80GB"}, False),
        ({"described": {"system_name": "box", "accelerator_model_name": "Q300 AC"}}, {}, True),
    ],
)
def test_the_numbers_of_the_models_must_agree_and_their_wording_need_not(job, tmp_path, logged, fields, is_used):
    job(1, **logged)
    write_system(tmp_path / "Org", **{"accelerator_model_name": "Chip A Q300"} | fields)
    assert (into_org().sets[0].system == "box") == is_used


def test_two_descriptions_that_fit_are_the_users_choice(job, tmp_path):
    job(1)
    for name in ("air", "water"):
        write_system(tmp_path / "Org", name, accelerator_model_name="Chip A")
    assert into_org().sets[0].fate == "undecided"
    assert fates(into_org(system="water")) == [("water", "written")]


@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_each_result_is_all_or_nothing(job, tmp_path, monkeypatch, error):
    job(1)
    job(2, described={"accelerator_model_name": "Chip B"})
    write, calls = writer.write_file, iter(range(15))

    def failing(*arguments):
        if next(calls, None) is None:
            raise error
        write(*arguments)

    with monkeypatch.context() as patch, pytest.raises(type(error)) as raised:
        patch.setattr(writer, "write_file", failing)
        into_org()
    assert ("The 1 before it" in str(raised.value)) == isinstance(error, OSError)
    assert len([each for each in (tmp_path / "Org").rglob("*") if each.is_file()]) == 11
    assert rcp_tool("package", "Org", "--ruleset", "5.1").code == 0
    assert sorted(each.fate for each in into_org().sets) == ["present", "written"]


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html"])
def test_the_command(job, format):
    job(1)
    outcome = rcp_tool("assemble", "logs", "--into", "Org", "--ruleset", "5.1", "--format", format)
    assert outcome.code == 0 and "written" in outcome.out


@pytest.mark.parametrize(("case", "count"), [("scratch", 2), ("one-file", 1)])
def test_the_shared_cases(submissions, tmp_path, case, count):
    for fate in ("written", "present"):
        assembly = assemble(submissions / case / "logs", into="Org", ruleset="5.1")
        assert ([each.fate for each in assembly.sets], assembly.exit_code()) == ([fate] * count, 0)
    assert len(list(tmp_path.glob("Org/results/*/*/result_*.txt"))) == 10 * count


def test_published_results_come_back(published):
    assert [each[0] for each in outcomes(published / "training_results_v5.1" / "AMD")] == ["same"] * 6
