"""The files of --plot."""

from xml.etree import ElementTree

import pytest

from tests.support import SAMPLES, rcp_check, rcp_tool


def words_in(svg):
    return " ".join(" ".join(ElementTree.parse(svg).getroot().itertext()).split()).lower()


@pytest.mark.parametrize(
    ("program", "arguments", "words"),
    [
        (rcp_check, [SAMPLES], ["batch size", "samples", "limit", "fail", "stable_diffusion"]),
        (rcp_check, [SAMPLES / "stable_diffusion"], ["fid", "clip", "target", "samples", "fitted"]),
        (rcp_tool, ["show", "stable_diffusion", "--ruleset", "3.1"], ["steps", "pruned"]),
        (rcp_tool, ["compare", SAMPLES / "llama31_8b", SAMPLES / "too_fast"], ["minutes", "base", "candidate"]),
    ],
)
def test_plots_name_what_they_show(tmp_path, program, arguments, words):
    assert program(*arguments, "--plot", tmp_path / "plot.svg").code < 2
    assert [word for word in words if word not in words_in(tmp_path / "plot.svg")] == []


def test_a_plot_is_the_same_each_time(tmp_path):
    rcp_tool("author", SAMPLES / "reference", "--merge", "--output", tmp_path / "new.json")
    for name in ("a.svg", "b.svg", "c.png"):
        assert rcp_tool("diff", tmp_path / "new.json", "--plot", tmp_path / name).code == 0
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert (tmp_path / "c.png").read_bytes().startswith(b"\x89PNG")
