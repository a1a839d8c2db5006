"""Which files of a scratch folder seem to be jobs' logs, although no event can be read from them."""

import pytest

from rcp_checker.reference.catalog import Catalog
from rcp_checker.submission.loading import Loader
from rcp_checker.submission.scratch import Scratch
from tests.support import STEP, run_lines, write_lines


@pytest.mark.parametrize(
    ("name", "kinds", "doubtful"),
    [
        ("job-{}.out", "run text text", []),
        ("job-{}.out", "run text empty text", [1, 2, 3]),
        ("job-{}.out", "text text text run", []),
        ("job-{}.out", "text text text", [0, 1, 2]),
        ("result_{}.txt", "text empty run", [0]),
    ],
)
def test_a_result_file_without_events_is_doubtful_and_so_are_the_three_newest_jobs(tmp_path, name, kinds, doubtful):
    for number, kind in enumerate(kinds.split()):
        lines = {"run": run_lines(2 * STEP, number), "text": ["Killed"], "empty": []}[kind]
        write_lines(tmp_path / name.format(number), lines)
    for number in range(3 * ("run" in kinds)):
        write_lines(tmp_path / f"notes-{number}.md", ["These are no logs."])
    scratch = Scratch([str(tmp_path)], Loader(Catalog()))
    scratch.look()
    assert scratch.doubtful_files() == [name.format(number) for number in doubtful]
