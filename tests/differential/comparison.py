"""Mutated packages, and how the answer of `package` differs from that of MLCommons' verify script."""

import hashlib
import math
import os
import random
import shutil
from dataclasses import dataclass

import rcp_checker
from tests.differential.mutations import MUTATIONS
from tests.differential.submissions import write_submission
from tests.differential.verify_script import Answer

NAMES = list(MUTATIONS)


@dataclass
class OurAnswer(Answer):
    verified: bool = False
    crashed: bool = False


def mutations_of(number, seed, only=""):
    """Each mutation has its turn alone. From then on, every second package has a second one."""
    names = [name for name in NAMES if name.startswith(only)]
    first, draw = names[number % len(names)], random.Random(f"{seed} {number}")
    if number < len(names) or draw.random() < 0.5:
        return [first]
    needs = MUTATIONS[first].needs
    fitting = [name for name in NAMES if all(needs.get(key, v) == v for key, v in MUTATIONS[name].needs.items())]
    return [first, draw.choice([name for name in fitting if name != first and _can_share(first, name)])]


def _can_share(*names):
    needs = _needs(names)
    return not ("benchmark" in needs and needs.get("usage") == "hpc")


def _needs(names):
    return {key: value for name in names for key, value in MUTATIONS[name].needs.items()}


def write_mutated(folder, names, seed):
    """It returns the changed result and the mutations made. A second is left out if the first took what it needs."""
    draw = random.Random(f"{seed} {names}")
    filed = write_submission(folder / "Org", draw, **_needs(names))
    for place, name in enumerate(names):
        try:
            MUTATIONS[name].apply(filed, draw.randrange(filed.count))
        except (OSError, ValueError, TypeError, KeyError):
            if not place:
                raise
            shutil.rmtree(folder)
            return write_mutated(folder, names[:1], seed)
    return filed, names


def fingerprint(filed):
    """Of all that the verify script's answer depends on."""
    digest, top = hashlib.sha256(f"{filed.usage} {filed.ruleset}".encode()), filed.root.parent
    for path in sorted(top.rglob("*")):
        content = os.fsencode(os.readlink(path)) if path.is_symlink() else b"/" if path.is_dir() else path.read_bytes()
        digest.update(os.fsencode(path.relative_to(top)) + hashlib.sha256(content).digest())
    return digest.hexdigest()


def our_answer(filed):
    try:
        outcome = rcp_checker.package(filed.root, ruleset=filed.ruleset)
    except rcp_checker.UsageError as error:
        return OurAnswer(False, f"UsageError: {error}")
    except Exception as error:
        return OurAnswer(False, repr(error), crashed=True)
    report = outcome.to_dict()
    entries = [entry for row in (report["table"] or {"rows": []})["rows"] for entry in row["entries"]]
    figures = {
        os.path.relpath(entry["path"], filed.root): [entry["score_minutes"], entry["energy_joules"]]
        for entry in entries
        if entry["score_minutes"] is not None
    }
    findings = [*report["findings"], *(each for result in report["results"] for each in result["findings"])]
    reasons = [f"{each['code']}: {each['message']}" for each in findings if each["severity"] == "error"]
    reasons += [result["reason"] for result in report["results"] if result["status"] != "pass"]
    verified = outcome.verified
    return OurAnswer(report["accepted"], "" if report["accepted"] else "; ".join(reasons), figures, verified)


def _same(theirs, ours):
    """A report is strict JSON, and has null for what is not a number."""
    if theirs is None or not math.isfinite(theirs):
        return ours is None
    return ours is not None and math.isclose(theirs, ours, rel_tol=1e-9)


def disagreement(theirs, ours):
    """Its kind, or None. We may refuse more than the script, but only while we say that the script accepts."""
    if ours.crashed:
        return "we crash"
    if not theirs.accepted:
        return "we accept what they refuse" if ours.accepted else "wrongly verified" if ours.verified else None
    if not ours.verified:
        return "we refuse what they accept"
    if theirs.figures.keys() != ours.figures.keys():
        return "other results are scored"
    for place, kind in enumerate(("another score", "another energy")):
        if not all(_same(pair[place], ours.figures[path][place]) for path, pair in theirs.figures.items()):
            return kind
    return None


def describe(filed, names, theirs, ours):
    def side(answer):
        return f"accept {answer.figures}" if answer.accepted else f"refuse ({answer.reason[:160]})"

    traits = [filed.usage, filed.ruleset, filed.benchmark, filed.division, filed.pace]
    traits += [trait for trait in ("weak", "power") if getattr(filed, trait)]
    return f"{' + '.join(names)} [{' '.join(traits)}]: they {side(theirs)}; we {side(ours)}"
