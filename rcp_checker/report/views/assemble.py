"""`rcp-tool assemble`: what became of each set, what is left to do, and the answer of `package`."""

import collections

from rcp_checker.base.values import grouped
from rcp_checker.base.words import counted, figure, fixed, listed
from rcp_checker.commands.assemble import Assembly
from rcp_checker.commands.assembly_plan import AssembledSet
from rcp_checker.report.document import Block, Heading, Para, Row, Table, Tone, note_items
from rcp_checker.report.views.package import headline, package_blocks

_TONES: dict[str, Tone] = {"undecided": "warn", "refused": "bad", "incomplete": "warn", "not-chosen": "dim"}


def assembly_blocks(assembly: Assembly) -> list[Block]:
    header = ("benchmark", "batch", "runs", "first log", "RCP test", "score", "")
    blocks: list[Block] = [
        Heading(summary(assembly), 1, "bad" if assembly.exit_code() else "strong"),
        Table(header, "<>><<><", list(map(_row, assembly.sets)), "system"),
        *note_items(f"The set of {each.files[0]}: {text}" for each in assembly.sets if (text := _remark(each))),
    ]
    if assembly.unreadable:
        blocks.append(Para(f"These may hold runs, and cannot be read: {listed(assembly.unreadable)}.", "bad"))
    blocks += _passed_over(assembly)
    if drafts := [each for each in assembly.drafts if each.to_fill_in]:
        blocks.append(Heading("Left to fill in", 3))
        blocks += note_items(f"{each.path}: {', '.join(each.to_fill_in)}." for each in drafts)
    if assembly.package:
        return [*blocks, *package_blocks(assembly.package, verbose=False)]
    return [*blocks, Para("Nothing was written." + " Give --into ORG to lay them out." * (assembly.into is None))]


def summary(assembly: Assembly) -> str:
    fates = collections.Counter(each.fate.replace("-", " ") for each in assembly.sets)
    counts = ", ".join(f"{count} {fate}" for fate, count in fates.items())
    refused = sum(bool(each.assessment and each.assessment.exit_code()) for each in assembly.sets)
    answer = f" {refused} of them will not be accepted." * bool(refused)
    return f"{counted(len(assembly.sets), 'set')} in {assembly.path}: {counts}.{answer}"


def summary_with_answer(assembly: Assembly) -> str:
    return f"{summary(assembly)} {headline(assembly.package) if assembly.package else ''}"


def _row(each: AssembledSet) -> Row:
    runs = f"{len(each.files)}/{each.required_runs or '?'}"
    score = "" if each.score_minutes is None else fixed(each.score_minutes, 3)
    cells = (each.benchmark or "?", figure(each.batch_size), runs, each.files[0], each.status or "", score, each.fate)
    return Row(cells, "bad" if each.assessment and each.assessment.exit_code() else _TONES.get(each.fate), each.system)


def _remark(each: AssembledSet) -> str:
    """Once a set is written, the answer of `package` says what stands against it."""
    if each.fate != "ready" or not (each.assessment and each.assessment.exit_code()):
        return each.reason
    errors = [f"[{found.code}] {found}" for found in each.assessment.findings if found.severity == "error"]
    return " ".join(
        ["It will not be accepted.", *(errors[:1] or [each.assessment.verdict.reason]), each.reason]
    ).strip()


def _passed_over(assembly: Assembly) -> list[Block]:
    """A job's own output repeats each of its runs, so those are counted together."""
    copy = "It is the same run as"
    reasons = grouped(
        assembly.ignored, lambda each: f"{copy} another log." if each.reason.startswith(copy) else each.reason
    )
    lines = [f"{listed((each.file for each in files), 2)}: {reason}" for reason, files in reasons.items()]
    return [Heading("Passed over", 3), *note_items(lines)] if lines else []
