"""Blocks as GitHub-flavoured Markdown."""

import html
import re
from collections.abc import Iterable, Sequence

from rcp_checker.base.words import printable
from rcp_checker.report.document import Block, Facts, Heading, Items, Para, Table, Verbatim

COMMENT_BYTES = 65_536

# An underscore inside a word is no markup, and names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])|^[-+=](?!\d)")
_AUTOLINK = re.compile(r"@|:(?=//)|(?<=www)\.", re.IGNORECASE)


def escape(text: str) -> str:
    """A zero-width space keeps a name from becoming a link or notifying somebody."""
    text = _MARKUP.sub(r"\\\g<0>", html.escape(printable(text).strip(), quote=False))
    return _AUTOLINK.sub(r"\g<0>&#8203;", text)


def to_markdown(blocks: Sequence[Block]) -> str:
    """At most a GitHub comment's length. Views put what matters first, so the end is what is left out."""
    text = "\n\n".join(map(_block, blocks)) + "\n"
    if len(text.encode()) <= COMMENT_BYTES:
        return text
    kept = text.encode()[: COMMENT_BYTES - 300].decode(errors="ignore").rpartition("\n")[0].rstrip()
    rest = sum(map(bool, text[len(kept) :].splitlines()))
    return (
        f"{kept}\n\n**The last {rest:,} lines are left out,** as a GitHub comment holds {COMMENT_BYTES:,} characters. "
        "The other formats have them all.\n"
    )


def _block(block: Block) -> str:
    match block:
        case Heading():
            return f"{'#' * (block.level + 1)} {escape(block.text)}"
        case Para():
            return escape(block.text)
        case Items():
            return "\n".join(f"- {escape(item.text)}" for item in block.items)
        case Facts():
            return "\n".join(f"- **{escape(label)}:** {escape(value)}" for label, value in block.pairs)
        case Table():
            return _table(block)
        case Verbatim():
            return "\n".join(f"    {printable(line)}".rstrip() for line in block.lines)


def _table(table: Table) -> str:
    def line(group: str, cells: Iterable[str]) -> str:
        return "| " + " | ".join([group, *cells] if table.group_header else cells) + " |"

    lines = [
        line(table.group_header, map(escape, table.header)),
        line("---", ("---:" if side == ">" else "---" for side in table.align)),
        *(line(escape(row.group), map(escape, row.cells)) for row in table.rows),
    ]
    return "\n".join(lines)
