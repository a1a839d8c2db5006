"""Hold `package` against MLCommons' verify script, on generated packages with the mistakes that submitters make.

Run it from the root of the checkout, with the extra `test` installed. It exits with 1 if the two disagree.
"""

import argparse
import collections
import functools
import json
import multiprocessing
import shutil
import sys
import tempfile
from pathlib import Path

from tests.differential.comparison import describe, disagreement, fingerprint, mutations_of, our_answer, write_mutated
from tests.differential.verify_script import Answer, verify


@functools.cache
def known_answers(cache):
    lines = cache.read_text().splitlines() if cache and cache.exists() else []
    return dict(map(json.loads, lines))


def their_answer(filed, cache):
    key = cache and fingerprint(filed)
    if key in known_answers(cache):
        return Answer(**known_answers(cache)[key])
    answer = verify(filed.root, filed.usage, filed.ruleset)
    if cache:
        with cache.open("a") as stream:
            stream.write(json.dumps([key, vars(answer)]) + "\n")
    return answer


def try_package(given, number):
    """What to count it as, and a line if the two disagree."""
    with tempfile.TemporaryDirectory() as scratch:
        names = mutations_of(number, given.seed, given.only)
        filed, names = write_mutated(Path(scratch, "package"), names, f"{given.seed} {number}")
        theirs, ours = their_answer(filed, given.cache), our_answer(filed)
        if not (kind := disagreement(theirs, ours)):
            agreed = "both accept" if ours.accepted else "only our own errors refuse" if theirs.accepted else None
            return agreed or "both refuse", None
        if given.keep:
            shutil.rmtree(given.keep / str(number), ignore_errors=True)
            shutil.copytree(filed.root.parent, given.keep / str(number), symlinks=True)
        return kind, f"{number} {kind}: {describe(filed, names, theirs, ours)}".replace(f"{scratch}/package/", "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="how many packages to try")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", metavar="MUTATION", help="a name, or its start, such as power/")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to keep the packages on which they disagree")
    parser.add_argument("--cache", type=lambda text: Path(text).resolve(), help="a file for the script's answers")
    given, tallies = parser.parse_args(), collections.Counter()
    with multiprocessing.Pool(given.jobs) as pool:
        agreed = True
        for kind, line in pool.imap(functools.partial(try_package, given), range(given.count)):
            tallies[kind] += 1
            if line:
                agreed = False
                print(line, flush=True)
    for kind, count in tallies.most_common():
        print(f"{count:6} {kind}")
    return int(not agreed)


if __name__ == "__main__":
    sys.exit(main())
