"""`rcp-tool package`."""

import collections
import textwrap

from rcp_checker.commands.package import PackageCheck
from rcp_checker.report.document import Block, Heading, Items, Para, Tone
from rcp_checker.report.views.check import check_blocks
from rcp_checker.report.views.phrases import below
from rcp_checker.submission.official_tools import Step

MOST_MESSAGES = 12
_OUTCOMES: dict[bool | None, tuple[str, Tone]] = {
    True: ("ok", "good"),
    False: ("FAILED", "bad"),
    None: ("NOT RUN", "bad"),
}
_ENDINGS = ("The package passes.", "The package fails.", "The package could not be checked in full.")


def package_blocks(package: PackageCheck, verbose: bool) -> list[Block]:
    blocks: list[Block] = [Heading(f"Package checker on {package.path}, {package.usage} {package.ruleset}", 1)]
    blocks.append(
        Items(
            [
                Para(f"{_OUTCOMES[s.passed][0]}: {below(s.path, package.path)}", _OUTCOMES[s.passed][1])
                for s in package.steps
            ]
        )
    )
    for step in package.steps:
        if messages := _messages(step, verbose):
            blocks += [Heading(below(step.path, package.path), 3), Items(messages)]
    blocks += [Heading("RCP step"), *check_blocks(package.results)]
    counts = collections.Counter(step.passed for step in package.steps)
    parts = ", ".join(f"{counts[passed]} {word.lower()}" for passed, (word, _) in _OUTCOMES.items() if counts[passed])
    code = package.exit_code()
    assumed = any(each.judgement and each.judgement.ruleset_assumed for each in package.results)
    hint = f" Ruleset {package.ruleset} was assumed; --ruleset chooses." * assumed
    return [*blocks, Para(f"{_ENDINGS[code]} Official steps: {parts}.{hint}", "bad" if code else "good")]


def _messages(step: Step, verbose: bool) -> list[Para]:
    """A step that passes can still log errors, as when one run in ten does not comply."""
    messages = [Para(f"error: {text}") for text in step.errors if verbose or not step.passed]
    messages += [
        Para(f"warning: {text if verbose else textwrap.shorten(text, 400)}", "dim")
        for text in step.warnings
        if verbose or not step.passed
    ]
    if verbose or len(messages) <= MOST_MESSAGES:
        return messages
    last_error = messages[max(MOST_MESSAGES, len(step.errors) - 1) : len(step.errors)]
    return [*messages[:MOST_MESSAGES], *last_error, Para("--verbose shows the rest.", "dim")]
