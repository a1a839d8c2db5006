"""Text as markup. All of it is escaped here; only the tags around it are ours."""

import re
from collections.abc import Callable, Mapping

from markupsafe import Markup, escape

from rcp_checker.base.words import printable

# A message holds users' names and values too, so backticks are code only around a command that we advise.
_COMMAND = r"`((?:rcp-check|rcp-tool|pip install) [^`]*|printf \S+ > package_checker_params)`"
_OPTION = r"(?<!\S)(--[a-z][a-z_-]*[a-z](?: [A-Z][A-Z=]*)?)\b"

# A browser would break a number at the minus of its exponent, or wherever a long KEY=VALUE meets the margin.
_NUMBER = r"((?<==)-?\d[\d.]{0,24}(?:e[-+]?\d+)?|(?<![\w.])\d[\d.]{0,24}e-\d+)(?![\w.]*\w)"


def prose(text: str, links: Mapping[str, str] | None = None) -> Markup:
    """A sentence that may quote a user. `links` gives an anchor for each name that is to be a link."""
    anchors = {printable(name): anchor for name, anchor in (links or {}).items()}
    names = [rf"(?<!\S)({re.escape(name)})(?=[.,]?(?:\s|$))" for name in sorted(anchors, key=len, reverse=True)]

    def tagged(found: str) -> Markup:
        if found in anchors:
            return Markup('<a href="#{}">{}</a>').format(anchors[found], found)
        return Markup('<span class="whole">{}</span>').format(found) if found.lstrip("-")[0].isdigit() else _code(found)

    return _replaced("|".join([*names, _COMMAND, _OPTION, _NUMBER]), tagged, text)


def advice(text: str) -> Markup:
    """A sentence that is ours alone, where any backticks are code."""
    return _replaced(f"`([^`]+)`|{_OPTION}", _code, text)


def breakable(path: str, after: str = "/") -> Markup:
    """A narrow column breaks it after this character rather than inside a name."""
    return (after + Markup("<wbr>")).join(printable(path).split(after))


def _code(text: str) -> Markup:
    return Markup("<code>{}</code>").format(text)


def _replaced(pattern: str, tagged: Callable[[str], Markup], text: str) -> Markup:
    text, parts, end = printable(text), [], 0
    for match in re.finditer(pattern, text):
        parts += [escape(text[end : match.start()]), tagged(match[match.lastindex or 0])]
        end = match.end()
    # A line would otherwise break between a bracket and the command in it.
    marked = str(Markup().join([*parts, text[end:]]))
    return Markup(re.sub(r"\(<code>[^<]*</code>\)[.,]?", r'<span class="whole">\g<0></span>', marked))
