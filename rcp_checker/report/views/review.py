"""What changed since an earlier check, and what the committee has decided."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import grouped
from rcp_checker.base.words import contrasted, counted, fixed, listed
from rcp_checker.judging.attention import causes
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.document import Block, Heading, Items, Para, Tone, Verbatim
from rcp_checker.review.places import Place, as_place, place_named, place_of
from rcp_checker.review.reviewed import ReviewedResults

if TYPE_CHECKING:
    from rcp_checker.review.changes import Presence, ResultChange, Standing
    from rcp_checker.review.settling import DecisionOutcome


class Statement(NamedTuple):
    """What is said about one place in the round."""

    path: str
    texts: list[str]
    result: Result | None
    """The result at that place, if the report shows it."""

    @property
    def organisation(self) -> str:
        return next(iter(as_place(self.path).parts), "")


class Changes(NamedTuple):
    headline: str | None
    statements: list[Statement]
    since: str | None = None


class Decisions(NamedTuple):
    headline: Para | None
    groups: list[tuple[Heading, list[Statement]]]
    """Those that need the committee's attention come before those that apply."""

    @property
    def not_in_force(self) -> list[Statement]:
        return [each for title, statements in self.groups if title.tone == "warn" for each in statements]


def _about(path: str, texts: list[str], found: list[Result]) -> Statement:
    """Where a check covers several rounds, one place may hold a result of each, and then it names none."""
    return Statement(path, texts, found[0] if len(found) == 1 else None)


def _by_place(shown: Results) -> dict[Place, list[Result]]:
    return grouped(shown, lambda each: place_of(each.experiment, shown.paths))


def change_blocks(results: Results) -> list[Block]:
    headline, changes, _ = changes_of(results)
    blocks: list[Block] = [Para(headline, "strong")] if headline else []
    for each in changes:
        blocks += [Heading(each.path, 3), Items([Para(text) for text in each.texts])]
    return blocks


def changes_of(results: Results) -> Changes:
    if not (isinstance(results, ReviewedResults) and results.since):
        return Changes(None, [])
    placed, changes = _by_place(results), grouped(results.changes, lambda each: each.path)
    statements = [_about(path, [*map(_change_line, own)], placed.get(Place(path), [])) for path, own in changes.items()]
    for each in statements:  # Among many results, a note is otherwise only counted.
        notes = (note for note in (each.result.findings if each.result else ()) if note.code == "borrowed")
        each.texts.extend(note.message for note in notes)
    return Changes(_changes_headline(results), statements, results.since)


def _changes_headline(results: ReviewedResults) -> str:
    verbs = {
        each.path: {"added": "added", "removed": "withdrawn"}.get(each.kind, "changed") for each in results.changes
    }
    counts = [(list(verbs.values()).count(verb), verb) for verb in ("added", "withdrawn", "changed")]
    parts = [_were(count, "result", verb) for count, verb in counts if count]
    return f"Since {results.since}, {' and '.join(parts) or 'nothing has changed'}."


def _were(count: int, noun: str, verb: str) -> str:
    return f"{counted(count, noun)} {'was' if count == 1 else 'were'} {verb}"


def _change_line(change: ResultChange) -> str:
    before, after = change.before, change.after
    match change.kind:
        case "added":
            return f"The result is new. {_presence('is', after)}"
        case "removed":
            return f"The result was withdrawn. {_presence('was', before)}"
        case "runs":
            return _runs(before, after)
        case "status":
            return f"The status went from {before} to {after}."
        case "score":
            return _scores(before, after)
        case "energy":
            return f"The energy went from {_went(before, after, ' J', 0)}."
        case "settings":
            return f"The settings changed: {_fields(before, after)}."
        case "system":
            return f"The system description changed: {_fields(before, after)}."
        case "findings":
            sides = (("New", after), ("Gone", before))
            return " ".join(f"{word}: {_findings(names)}." for word, names in sides if names)


def _findings(names: list[str]) -> str:
    """The result may have had, or may keep, other findings with the same code."""
    return f"{'findings with the codes' if names[1:] else 'a finding with the code'} {listed(names)}"


def _presence(verb: str, result: Presence) -> str:
    score = "" if result.score_minutes is None else f", with a score of {fixed(result.score_minutes)} min"
    return f"Its status {verb} {result.status}{score}."


def _runs(gone: list[str], come: list[str]) -> str:
    replaced = [file for file in come if file in gone]
    parts = {
        "replaced": replaced,
        "added": [file for file in come if file not in replaced],
        "removed": [file for file in gone if file not in replaced],
    }
    return " ".join(f"{_were(len(files), 'run', verb)}: {listed(files, 4)}." for verb, files in parts.items() if files)


def _scores(old: Standing, new: Standing) -> str:
    sentences = []
    if old.score_minutes != new.score_minutes:
        sentences.append(f"The score went from {_went(old.score_minutes, new.score_minutes, ' min')}.")
    if old.filed_factor != new.filed_factor:
        sentences.append(f"The filed factor went from {_went(old.filed_factor, new.filed_factor, '', 5)}.")
    if new.filed_score_minutes and fixed(new.filed_score_minutes) != fixed(new.score_minutes):
        sentences.append(f"As filed, it scores {fixed(new.filed_score_minutes)} min.")
    if not sentences:
        went = _went(old.official_score_minutes, new.official_score_minutes, " min")
        sentences.append(f"The official score went from {went}.")
    if old.rank or new.rank:
        moved = (
            f"stays {new.rank}" if old.rank == new.rank else f"went from {old.rank or 'none'} to {new.rank or 'none'}"
        )
        sentences.append(f"Its rank among like systems {moved}.")
    return " ".join(sentences)


def _went(old: float | None, new: float | None, unit: str, places: int = 2) -> str:
    """Two figures that would read the same get more digits."""
    places += 3 * (fixed(old, places) == fixed(new, places))
    return " to ".join("none" if each is None else fixed(each, places) + unit for each in (old, new))


def _fields(before: Mapping[str, Any], after: Mapping[str, Any]) -> str:
    return listed("{} from {} to {}".format(key, *contrasted(before[key], after[key])) for key in before)


def has_decisions(results: Results) -> bool:
    return isinstance(results, ReviewedResults) and results.decisions_file is not None


def decision_blocks(results: Results) -> list[Block]:
    headline, groups = decisions_of(results)
    blocks: list[Block] = []
    for title, found in groups:
        blocks += [title, Items([Para(" ".join([each.path, *each.texts])) for each in found])]
    return [*([Para(headline.text, "dim")] if headline and not blocks else blocks), *entry_blocks(results, results)]


def decisions_of(results: Results) -> Decisions:
    if not (isinstance(results, ReviewedResults) and results.decisions_file):
        return Decisions(None, [])
    placed, by_state = _by_place(results), grouped(results.decisions, lambda each: each.state)
    titles = {"lapsed": "Lapsed, as the result changed", "unmatched": "Matching nothing", "applied": "Settled"}
    groups = []
    for state in ("lapsed", "unmatched", "applied"):
        if found := by_state.get(state):
            title = f"{titles[state]}: {counted(len(found), 'decision')} in {results.decisions_file}"
            tone: Tone = "dim" if state == "applied" else "warn"
            groups.append((Heading(title, 3, tone), [_decision(each, placed) for each in found]))
    return Decisions(Para(_decisions_headline(results), "warn" if by_state.keys() - {"applied"} else None), groups)


def _decisions_headline(results: ReviewedResults) -> str:
    if not results.decisions:
        return f"{results.decisions_file} holds no decision about these results."
    states = [each.state for each in results.decisions]
    words = {"applied": "in force", "lapsed": "lapsed", "unmatched": "matching nothing"}
    parts = ", ".join(f"{states.count(state)} {text}" for state, text in words.items() if state in states)
    return f"{results.decisions_file} holds {counted(len(states), 'decision')} about these results: {parts}."


def _decision(decision: DecisionOutcome, placed: Mapping[Place, list[Result]]) -> Statement:
    subject, note = f"[{decision.finding}]", " ".join(decision.note.split())
    line = f", on line {decision.line}" if decision.line else ""
    text = (
        f"{subject}: {note}"
        if decision.state == "applied"
        else f"{subject}{line}: {decision.reason} The note says: {note}"
    )
    place = place_named(Place(decision.path), placed)
    return _about(decision.path, [text], [] if place is None else placed[place])


def entry_blocks(results: Results, about: Iterable[Result]) -> list[Block]:
    """For each finding that needs attention, an entry that settles just that finding, for just these runs."""
    concerns = (each for cause in causes(about) for each in cause.concerns) if has_decisions(results) else ()
    entries = dict.fromkeys(
        _entry(place_of(result.experiment, results.paths), finding, result.runs_fingerprint)
        for result, finding in concerns
        if finding and result.accepted
    )
    if not entries:
        return []
    lines = [line for entry in entries for line in ("", *entry)][1:]
    advice = "To settle a finding, copy its entry into the file of decisions, and write the note."
    return [Heading("Entries for the open findings", 3), Para(advice, "dim"), Verbatim(lines)]


def _entry(place: Place, finding: Finding, runs: str | None) -> tuple[str, ...]:
    keys = {"path": str(place), "finding": finding.code, "subject": finding.subject, "runs": runs, "note": ""}
    lines = (f"{key} = {json.dumps(text, ensure_ascii=False)}" for key, text in keys.items() if text is not None)
    return ("[[decision]]", *lines)
