"""Change a JSON text as little as its new content allows, so that a pull request's diff holds only the change."""

import itertools
import json
import re
from typing import Any, NamedTuple

from rcp_checker.base.values import is_number
from rcp_checker.reference.records import dump_value

_decode = json.JSONDecoder().raw_decode
_NEXT = re.compile(r"[^\s:]")
_NUMBER = re.compile(r"[^\s,\[\]]+")


class Member(NamedTuple):
    """The pieces of text between two of an object's commas."""

    lead: str
    key: str
    colon: str
    value: str
    trail: str


def rewritten(text: str, records: dict[str, Any]) -> str:
    """A record that is new is laid out like the one before it."""
    body = text.strip()
    head, _, tail = text.partition(body)
    return head + _object(body, records, like_neighbour=True) + tail


def _value(text: str, new: Any, lead: str, step: str) -> str:
    """`lead` is the space before its key, and `step` what a level adds to an indent."""
    old = json.loads(text or "null")
    if text and old == new:
        return text
    if old and new and isinstance(old, dict) and isinstance(new, dict):
        return _object(text, new)
    if all(each and isinstance(each, list) and all(map(is_number, each)) for each in (old, new)):
        return _numbers(text, new)
    if "\n" not in lead:
        return json.dumps(new)
    return dump_value(new, _indent(lead), step).replace("\n", "\r\n" if "\r\n" in lead else "\n")


def _object(text: str, new: dict[str, Any], like_neighbour: bool = False) -> str:
    members = _members(text)
    first, *rest = members.values()
    closing = [first, *rest][-1].trail
    usual = rest[0].lead if rest else first.lead or " "
    step = _indent(first.lead).removeprefix(_indent(closing)) or "  "
    parts, model = list[str](), first
    for key, value in new.items():
        model = members.get(key, model)
        known = key in members
        lead = first.lead if not parts else usual if model is first else model.lead
        written = _value(model.value if known or like_neighbour else "", value, lead, step)
        colon = model.colon if known or like_neighbour or "\n" not in model.colon else ": "
        trail = model.trail if known and model is not [first, *rest][-1] else ""
        parts.append(lead + (model.key if known else json.dumps(key)) + colon + written + trail)
    return "{" + ",".join(parts) + closing + "}"


def _members(text: str) -> dict[str, Member]:
    """Of a valid object that has some."""
    members, place = {}, 1
    while place < len(text):
        key_start = _next(text, place)
        key, key_end = _decode(text, key_start)
        value_start = _next(text, key_end)
        value_end = _decode(text, value_start)[1]
        end = _next(text, value_end)
        cuts = (place, key_start, key_end, value_start, value_end, end)
        members[key] = Member(*(text[start:stop] for start, stop in itertools.pairwise(cuts)))
        place = end + 1
    return members


def _next(text: str, place: int) -> int:
    found = _NEXT.search(text, place)
    return found.start() if found else len(text)


def _indent(space: str) -> str:
    return space.rpartition("\n")[2]


def _numbers(text: str, new: list[float]) -> str:
    """With the old list's line breaks and spellings. A longer list goes on in rows as long as its first."""
    opening, *gaps, closing = _NUMBER.split(text)
    spelled = {json.loads(number): number for number in _NUMBER.findall(text)}
    row = next((index + 1 for index, gap in enumerate(gaps) if "\n" in gap), len(gaps))
    further = itertools.islice(itertools.cycle(gaps[:row] or [", "]), len(gaps), None)
    before = itertools.chain([opening], gaps, further)
    return "".join(gap + spelled.get(run, json.dumps(run)) for run, gap in zip(new, before, strict=False)) + closing
