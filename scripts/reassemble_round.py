"""Lay out each organisation's published logs as its launcher would have, and see what `assemble` makes of them.

Usage: python scripts/reassemble_round.py ROUND [ORG...]

A published result comes back if one assembled result holds exactly its runs and has its score. Otherwise the report
must say that something is open, or its logs are those of another published result, which count once. Any other result
is wrong, and the script then exits with 1.
"""

import collections
import sys
import tempfile
from collections.abc import Iterator
from math import isclose
from pathlib import Path

from rcp_checker import assemble, package
from rcp_checker.commands.assemble import AssembledSet
from rcp_checker.judging.result import Result


def lay_out_as_launched(results: list[Result], logs: Path) -> list[set[str]]:
    """One job for each result, in one flat folder. It returns the new names of each result's logs."""
    logs.mkdir()
    names = []
    for job, result in enumerate(results, 251000):
        runs = sorted(result.assessment.runs, key=lambda run: run.start_order)
        texts = {f"{job}_{n:02}.log": b"".join(run.source.chunks()) for n, run in enumerate(runs, 1)}
        for name, text in texts.items():
            (logs / name).write_bytes(text)
            quoted = [line for line in text.splitlines(keepends=True) if b'"run_st' in line]
            (logs / f"compliance_{name.removesuffix('.log')}.out").write_bytes(b"".join(quoted))
        (logs / f"{job}_env.log").write_text("DGXNNODES=1\n")
        (logs / f"slurm-{job}.out").write_bytes(b"\n".join(texts.values()))
        names.append(set(texts))
    return names


def outcomes(organisation: Path, ruleset: str | None = None) -> Iterator[tuple[str, Result, str]]:
    """For each published result: `same`, `open`, `copy` or `wrong`, and what the report says."""
    published = package(organisation, ruleset=ruleset)
    with tempfile.TemporaryDirectory() as folder:
        names = lay_out_as_launched(list(published.results), Path(folder, "logs"))
        assembly = assemble(Path(folder, "logs"), into=Path(folder, "Org"), ruleset=published.ruleset, running=False)
    scores = {each.path: each.score_minutes for each in assembly.package.results} if assembly.package else {}
    seen = set()
    for result, own in zip(published.results, names, strict=True):
        sets = [each for each in assembly.sets if own & set(each.files)]
        said = "; ".join(f"{len(each.files)} runs, {each.fate}. {each.reason}" for each in sets)
        runs = frozenset(run.identity for run in result.assessment.runs)
        yield "copy" if runs in seen and not sets else _judged(result, own, sets, scores), result, said
        seen.add(runs)


def _judged(result: Result, own: set[str], sets: list[AssembledSet], scores: dict[str, float | None]) -> str:
    for each in sets:
        if set(each.selected) == own and each.path:
            return "same" if isclose(scores[each.path] or 0, result.score_minutes or 0) else "wrong"
    return "open" if sets and all(each.reason for each in sets) else "wrong"


def main(root: str, *names: str) -> int:
    counts = collections.Counter[str]()
    for organisation in sorted(Path(root).iterdir()):
        if (organisation / "results").is_dir() and (not names or organisation.name in names):
            for outcome, result, said in outcomes(organisation):
                counts[outcome] += 1
                if outcome != "same":
                    print(f"{outcome}: {Path(result.path).relative_to(root)}: {said}", flush=True)
    print(f"{counts.total()} results: {', '.join(f'{count} {outcome}' for outcome, count in counts.most_common())}.")
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
