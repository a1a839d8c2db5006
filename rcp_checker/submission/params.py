"""package_checker_params: the flags that a submission gives itself.

The verify script reads the file in two ways, by where it lies. We understand any spelling, so that we can say what was
meant, and keep apart what the script will make of it.
"""

import re
from typing import NamedTuple, NoReturn

from rcp_checker.base.files import read_small, read_text
from rcp_checker.base.findings import Finding, InputError
from rcp_checker.base.words import nearest_names, quoted, unknown

PARAMS_NAME = "package_checker_params"
BYPASS, TRAIN_SAMPLES, SEED_BYPASS, WERROR = "rcp-bypass", "rcp-bert-train-samples", "seed-checker-bypass", "werror"
FLAGS = (BYPASS, TRAIN_SAMPLES, SEED_BYPASS, WERROR, "quiet")


class Params(NamedTuple):
    path: str
    meant: frozenset[str] = frozenset()
    """The flags that stand anywhere in the file, in any spelling."""
    effective: frozenset[str] = frozenset()
    """The flags that the verify script takes from it."""
    warning: Finding | None = None
    crash: Finding | None = None
    """Why the verify script stops at this file."""


def read_params(path: str, of_organisation: bool) -> Params:
    try:
        text, data = read_text(path), read_small(path)
    except InputError as error:
        cause = error.finding
        warning = Finding.of("bad-package-file", f"{cause.message} Its flags are not applied.", path, cause.line)
        message = f"The verify script stops at this file. {cause.message}"
        return Params(path, warning=warning, crash=Finding.of("package-refused", message, path, cause.line))
    words = [(line, word) for line, each in enumerate(text.splitlines(), 1) for word in each.partition("#")[0].split()]
    odd = (Finding.of("unknown-flag", unknown("flag", w, FLAGS), path, line) for line, w in words if not _flag(w))
    effective, crash = _as_options(data.decode(), path) if of_organisation else (_last_line(data), None)
    return Params(
        path, frozenset(filter(None, (_flag(w) for _, w in words))) | effective, effective, next(odd, None), crash
    )


def _flag(word: str) -> str | None:
    flag = word.strip().lower().lstrip("-\ufeff").replace("_", "-")
    return flag if flag in FLAGS else None


def _last_line(data: bytes) -> frozenset[str]:
    """In a system's or a result's folder, only a bypass counts, and only as a last line without a newline."""
    return frozenset(line.decode() for line in data.splitlines(keepends=True)[-1:]) & {BYPASS, SEED_BYPASS}


def _as_options(text: str, path: str) -> tuple[frozenset[str], Finding | None]:
    """In the organisation's folder, each line that ends in a newline becomes an option, split as a shell does."""
    import argparse

    class Parser(argparse.ArgumentParser):
        def error(self, message: str) -> NoReturn:
            raise ValueError(message)

    parser = Parser(add_help=False)
    parser.add_argument("folder")
    parser.add_argument("--log_output")
    for flag in FLAGS:
        parser.add_argument(f"--{flag}", dest=flag, action="store_true")
    lines = text.split("\n")[:-1]
    try:
        given = vars(
            parser.parse_args(["ORG", *(word for line in lines for word in re.findall(r"[^ \t]+", f"--{line}"))])
        )
    except ValueError:
        number, line = next((number, line) for number, line in enumerate(lines, 1) if line not in FLAGS)
        return frozenset(), Finding.of("package-refused", _usage_error(line), path, number)
    return frozenset(flag for flag in FLAGS if given[flag]), None


def _usage_error(line: str) -> str:
    if flag := _flag(line):
        mend = f"Write exactly {flag}, with nothing before it and a plain newline after it."
    else:
        mend = f"Remove the line, or correct it.{nearest_names(line.strip(), FLAGS, most=1)}"
    return f"The verify script stops here, since the package checker has no option {quoted('--' + line)}. {mend}"


def how_to_grant(flag: str) -> str:
    """The sentence that says where the verify script finds a flag."""
    advice = f"In the organisation's {PARAMS_NAME} it must be a line of its own that ends in a newline."
    if flag in (BYPASS, SEED_BYPASS):
        advice += (
            " In a system's or a result's folder it must be the last line, with no newline after it, as "
            f"`printf {flag} > {PARAMS_NAME}` writes it."
        )
    return advice
