"""Whether an organisation has submitted the code of its results."""

import functools
import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath

from msgspec import Struct

from rcp_checker.base.files import subfolders
from rcp_checker.base.findings import Finding
from rcp_checker.base.values import grouped
from rcp_checker.base.words import quoted
from rcp_checker.mllog.machine import CONFIG_FILE
from rcp_checker.mllog.run import Run
from rcp_checker.submission.discovery import BENCHMARKS

_RULE = "Submission rules 5.6 and 5.12 ask for each benchmark's code, with a README that gives the command to run it."


class SubmittedCode(Struct, frozen=True, dict=True):
    """Below a benchmark's own folder any layout will do, as it has for the committee."""

    organisation: str
    benchmarks: Collection[str]
    """All of the round. A folder that has one of these names is not misnamed."""

    def finding(self, benchmark: str) -> Finding | None:
        folder, name = os.path.join(self.organisation, BENCHMARKS, benchmark), f"{BENCHMARKS}/{benchmark}"
        files = list(self._files(folder))
        if any("readme" in file.lower() for file in files):
            return None
        if files:
            message = f"{name} holds no README. {_RULE} Add one."
        elif other := self._misnamed(benchmark):
            message = f"There is no code in {name}, but there is a folder {other}. {_RULE} If that is it, rename it."
        else:
            message = f"There is no code in {name}. {_RULE} Put both in {name}/implementations/."
        return Finding.of("no-code", message, folder).concerning("folder")

    def unknown_configs(self, runs: Sequence[Run]) -> Iterator[Finding]:
        """A log names the file by its path in the container, so only the last part of that can be compared."""
        logged = {run.file: run.compliance.facts.declared.get(CONFIG_FILE) for run in runs if run.compliance}
        unknown = {file: value for file, value in logged.items() if isinstance(value, str) and not self._holds(value)}
        for name, files in grouped(unknown, lambda file: os.path.basename(unknown[file])).items():
            message = (
                f"{CONFIG_FILE} names {quoted(name)}, and the submission has no such file. The logging rules ask it to "
                f"name a file of the submitted code. Add the file to the code in {BENCHMARKS}/."
            )
            yield Finding.of("no-code", message, files[0]).concerning(CONFIG_FILE, files)

    def _holds(self, config: str) -> bool:
        """The value may list several files, or leave out the ending."""
        return any(os.path.basename(part) in self._names for part in re.split(r"[\s,;]+", config.strip()))

    @functools.cached_property
    def _names(self) -> set[str]:
        return {name for file in self._files(self.organisation) for name in (file, PurePath(file).stem)}

    def _files(self, folder: str) -> Iterator[str]:
        """Implementations may share code by links. What lies outside the organisation's folder is not submitted."""
        root, seen = os.path.realpath(self.organisation), set()
        for path, folders, files in os.walk(folder, followlinks=True):
            if (real := os.path.realpath(path)) in seen or not PurePath(real).is_relative_to(root):
                folders.clear()
            else:
                seen.add(real)
                yield from files

    def _misnamed(self, benchmark: str) -> str | None:
        import difflib

        def nearest(name: str, known: Collection[str]) -> list[str]:
            return difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.7)

        candidates = (
            f"{parent}/{name}"
            for parent in subfolders(self.organisation)
            if nearest(parent, [BENCHMARKS, "code", "implementations"])
            for name in subfolders(os.path.join(self.organisation, parent))
            if nearest(name, self.benchmarks) == [benchmark] and (parent, name) != (BENCHMARKS, benchmark)
        )
        return next(candidates, None)
