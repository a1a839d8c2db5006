"""The manual's examples run, and its tables are whole."""

import doctest
import glob
import re
import shlex
import shutil
import tomllib

import pytest

from rcp_checker.base.findings import codes
from rcp_checker.reference.benchmark_table import read_table
from scripts import write_findings_page, write_options_page
from tests.review.test_borrowing import GOOD, SLOW, submit
from tests.support import ROOT, SAMPLES, rcp_check, rcp_tool, write_lines, write_submission

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)
PROGRAMS = {"rcp-check": rcp_check, "rcp-tool": rcp_tool}


@pytest.fixture(autouse=True)
def clone(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "sample_logs")
    monkeypatch.chdir(tmp_path)


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S)


def run(command):
    program, *arguments = (name for word in shlex.split(command) for name in sorted(glob.glob(word)) or [word])
    return PROGRAMS[program](*arguments)


@pytest.mark.parametrize("page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda p: p.name)
def test_commands(page):
    transcript = "".join(blocks(page.read_text(), "console")).replace("\\\n", "")
    for example in re.split(r"^\$ ", transcript, flags=re.M)[1:]:
        command, _, wanted = example.partition("\n")
        got = run(command).out
        assert doctest.OutputChecker().check_output(wanted, got, doctest.ELLIPSIS), f"{command}\n{got}"


@pytest.mark.parametrize("page", [page for page in PAGES if "```pycon" in page.read_text()], ids=lambda p: p.name)
def test_python(page):
    examples = doctest.DocTestParser().get_doctest("\n".join(blocks(page.read_text(), "pycon")), {}, page.name, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(examples).failed == 0


def test_the_readmes_table_of_jobs():
    commands = re.findall(r"\| `(rcp-.*?)` \|", PAGES[0].read_text())
    assert [run(command).code for command in commands] == [0, 0, 0, 0, 1, 0, 0, 1, 0]


def test_ci_runs_the_readmes_test_command():
    (command,) = (block.strip() for block in blocks(PAGES[0].read_text(), "sh") if "pytest" in block)
    assert command in (ROOT / ".ci" / "run").read_text()


def test_the_example_table(tmp_path):
    (tmp_path / "table.toml").write_text(*blocks(MANUAL, "toml"))
    entry = read_table("table.toml")["my_llm"]
    assert (entry.under("6.1.0").runs, entry.under("7.0.0").runs) == (10, 5)
    shipped = tomllib.loads((ROOT / "rcps" / "benchmarks.toml").read_text())["benchmarks"]
    assert not undocumented(key for keys in shipped.values() for key in keys)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [heading.lower().replace(" ", "-").replace(".", "") for heading in headings]


def undocumented(names, text=MANUAL):
    return {name for name in names if not re.search(rf"[` ]{re.escape(name)}[` ]", text)}


def test_the_readme_leads_to_every_page():
    assert not [page for page in PAGES[1:] if f"]({page.relative_to(ROOT)})" not in PAGES[0].read_text()]


def test_the_pages_that_the_code_names_exist():
    files = [path for folder in ("rcp_checker", "scripts", "benchmark") for path in (ROOT / folder).rglob("*.py")]
    text = "\n".join(path.read_text() for path in (*files, *(ROOT / "rcps").glob("*.toml")))
    named = set(re.findall(r"docs/[\w/-]+\.md", text))
    assert named and not {name for name in named if not (ROOT / name).exists()}


def test_the_files_that_contributors_are_sent_to_exist():
    named = re.findall(r"`([\w/]+\.(?:py|toml)|[\w/]+/)`", (ROOT / "docs" / "contributing.md").read_text())
    paths = [
        path
        for folder in ("rcp_checker", "rcps", "scripts", "tests", "sample_logs")
        for path in (ROOT / folder).glob("**")
    ]
    assert len(named) > 50 and not [
        name for name in named if not any((path / name).exists() for path in (ROOT, *paths))
    ]


def test_every_option_is_described():
    commands = write_options_page.commands()
    *sections, shared = re.split(r"^## ", write_options_page.page(), flags=re.M)[1:]
    for section, (name, command) in zip(sections, commands.items(), strict=True):
        shown = [option for option in command.params if not option.hidden]
        flags = {flag for option in shown for flag in option.opts if flag[:2] == "--"} - {"--version"}
        assert section.startswith(name) and not undocumented(flags, section)
        assert not undocumented(re.findall(r"`(--.*?)`", section.partition("#shared-options")[2]), shared)
    official = {flag for option in commands["rcp-check"].params if option.hidden for flag in option.opts}
    assert official and not undocumented(official)


def test_the_registry_holds_exactly_the_codes_that_are_raised():
    source = "\n".join(path.read_text() for path in (ROOT / "rcp_checker").rglob("*.py"))
    fields = {"division", "encoding", "status"}  # judging/verify/systems.py yields these as the subjects of one code.
    raised = re.findall(
        r'(?:Finding\.of\(|\.finding\(|InputError\(|\.error\(|yield(?= "[a-z-]+", f?["\x27]))'
        r'\s*"([a-z]+(?:-[a-z]+)*)",',
        source,
    )
    assert set(raised) - fields <= set(codes())
    assert not {code for code in codes() if f'"{code}"' not in source}


def test_the_annotated_log_is_the_sample():
    (excerpt,) = blocks(MANUAL, "log")
    lines = (SAMPLES / "llama31_8b" / "result_1.txt").read_text().splitlines()
    for number, shown in re.findall(r"^ *(\d+)  (.*)$", excerpt, re.M):
        pattern = ".*".join(re.escape(part.strip(" ,")) for part in shown.split("..."))
        assert re.fullmatch(pattern, lines[int(number) - 1])
    assert int(number) > 50


@pytest.mark.parametrize("script", [write_findings_page, write_options_page], ids=lambda script: script.PAGE.name)
def test_a_generated_page_is_current(script):
    assert script.PAGE.read_text() == script.page()


def keys_of(value):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item)}
    if isinstance(value, dict):
        logged = ("hyperparameters", "settings", "required_settings", "system_description", "machine")
        return set(value) | keys_of([item for key, item in value.items() if key not in logged])
    return set()


def test_the_json_keys_are_those_described(tmp_path):
    run("rcp-tool author sample_logs/reference --merge --output new.json")
    run("rcp-tool author sample_logs/reference --merge --when today --output other.json")
    write_submission(tmp_path / "Ash")
    run("rcp-check Ash --ruleset 5.1 --output old.json")
    write_lines(tmp_path / "Ash/results/box/llama31_8b/scaling.json", ['{"scaling_factor": 1.5}'])
    write_lines(tmp_path / "d.toml", ["[[decision]]", "path = 'Ash'", "finding = 'no-seed'", "note = 'Settled.'"])
    submit(tmp_path / "round", "Slow", 0.0004, SLOW)
    submit(tmp_path / "round", "Donor", 0.0008, GOOD)
    commands = [
        "rcp-check round --ruleset 5.1 --borrowing",
        "rcp-check Ash --ruleset 5.1 --since old.json --decisions d.toml",
        "rcp-tool package Ash --ruleset 5.1",
        "rcp-check sample_logs/partial --explain",
        "rcp-check sample_logs/too_fast",
        "rcp-tool runs sample_logs/scratch --running",
        "rcp-tool plan llama31_8b --throughput 32=46 --accelerators 8",
        "rcp-tool show",
        "rcp-tool show llama31_8b --batch-size 32",
        "rcp-tool show llama31_8b --results sample_logs",
        "rcp-tool select sample_logs/extra_runs",
        "rcp-tool assemble sample_logs/extra_runs --into Org",
        "rcp-tool compare sample_logs/llama31_8b sample_logs/too_fast --tolerance 1",
        "rcp-tool author sample_logs/reference --pilot",
        "rcp-tool author sample_logs/reference --target 3.3 --target 3.25",
        "rcp-tool lint new.json",
        "rcp-tool diff new.json other.json",
        "rcp-tool diff new.json --results sample_logs",
    ]
    keys = keys_of([run(f"{command} --format json").json for command in commands])
    page = (ROOT / "docs" / "reference" / "json.md").read_text()
    assert not undocumented(keys, page)
    assert set(re.findall(r"`(\w+_\w+)`", page)) <= keys
