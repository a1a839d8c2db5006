"""Numbers and names as they appear in messages."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence

from rcp_checker.base.values import without_nested_text

MOST_LISTED = 12


def figure(value: float | None) -> str:
    """Format a number with about six significant digits and with thousands separators."""
    if value is None or not math.isfinite(value):
        return "-"
    if abs(value) >= 100_000:
        return f"{value:,.0f}"
    return f"{value:,.6g}" if abs(value) >= 1000 else f"{value:.5g}"


def compact(value: float | None) -> str:
    """Format a number with four significant digits, to fit a narrow column."""
    if value is None or not math.isfinite(value):
        return "-"
    for size, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e4, "k")):
        if abs(value) >= size * 0.99995:
            return f"{value / (size if suffix != 'k' else 1e3):.4g}{suffix}"
    return f"{value:.4g}"


def fixed(value: float | None, places: int = 2) -> str:
    return "-" if value is None or not math.isfinite(value) else f"{value:,.{places}f}"


def signed_percent(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:+.2f}%" if 0 < abs(value) < 0.1 else f"{value:+.1f}%"


def chance(probability: float | None) -> str:
    return "-" if probability is None else f"{probability:.1%}"


def forecast_chance(probability: float | None, short: bool = False) -> str:
    """Format a chance in whole percent, and never as 0% or 100%, because no forecast is more exact than that."""
    if probability is None:
        return "-"
    highest, lowest = (">99%", "<1%") if short else ("over 99%", "under 1%")
    return highest if probability > 0.99 else lowest if probability < 0.01 else f"{probability:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[object], most: int = MOST_LISTED) -> str:
    items = [str(name) for name in names]
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + rest


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = repr(without_nested_text(value))
    return text if len(text) <= 80 else text[:77] + "..."


def common_length(sequences: Iterable[Sequence[object]]) -> int:
    """How many of their first items all the sequences share."""
    return sum(1 for _ in itertools.takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False)))


def contrasted(first: object, second: object) -> tuple[str, str]:
    """Two differing values for a message. Long ones are shown from shortly before where they begin to differ."""
    texts = str(first), str(second)
    if max(map(len, texts)) > 75 and (start := common_length(texts) - 20) > 0:
        first, second = (f"...{text[start:]}" for text in texts)
    return "nothing" if first is None else quoted(first), "nothing" if second is None else quoted(second)


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """Say that a name is unknown, which valid ones are nearest, and what is accepted."""
    names = list(valid)
    return (
        f"Unknown {kind} {quoted(name)}.{nearest_names(str(name).lower()[:80], names)} Accepted: {listed(names, 40)}."
    )


def nearest_names(name: str, valid: Iterable[str], most: int = 3) -> str:
    """A sentence that suggests what was meant, with a space before it, or nothing."""
    import difflib

    nearest = difflib.get_close_matches(name[:500], list(valid), n=most)
    return f" Did you mean {' or '.join(nearest)}?" if nearest else ""


def printable(text: str) -> str:
    """Spell out control characters, so that a folder name or log text cannot control a terminal or break a format."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def natural_key(name: str) -> tuple[list[str], str]:
    """A sort key that puts result_2 before result_10."""
    return [part.zfill(24) if part.isdigit() else part for part in re.split(r"(\d+)", name)], name
