"""The repo checker: what an organisation's folder may not hold, since the round is published with git."""

import os
from collections.abc import Iterator

from rcp_checker.base.findings import Finding
from rcp_checker.base.values import grouped
from rcp_checker.base.words import listed

LARGEST_FILE_MIB = 50
_NAME = "The repo checker refuses a name that has a space or begins with a dot: {}. Rename or remove each."
_SIZE = f"The repo checker refuses a file of over {LARGEST_FILE_MIB} MiB: {{}}. Remove each, or make it smaller."
_LINK = "The repo checker refuses a link that leads nowhere: {}. Remove each, or put the file itself in its place."


def repo_refusals(organisation: str) -> Iterator[Finding]:
    """One finding for each kind of fault."""
    own_name = [(_NAME, organisation)] if _is_refused(os.path.basename(os.path.abspath(organisation))) else []
    for message, faults in grouped([*own_name, *_faults(organisation)], lambda fault: fault[0]).items():
        paths = sorted(path for _, path in faults)
        names = (os.path.relpath(path, organisation) if path != organisation else path for path in paths)
        subject = {_NAME: "name", _SIZE: "size", _LINK: "link"}[message]
        yield Finding.of("repo-check", message.format(listed(names)), paths[0]).concerning(subject)


def _is_refused(name: str) -> bool:
    return name.startswith(".") or " " in name


def _faults(organisation: str) -> Iterator[tuple[str, str]]:
    """A refused folder, such as .git, is named alone. As for the repo checker, a link to a folder is not looked at."""
    for folder, folders, files in os.walk(organisation):
        folders[:] = (name for name in folders if not os.path.islink(os.path.join(folder, name)))
        yield from ((_NAME, os.path.join(folder, name)) for name in (*folders, *files) if _is_refused(name))
        folders[:] = (name for name in folders if not _is_refused(name))
        for path in (os.path.join(folder, name) for name in files):
            try:
                if os.stat(path).st_size > LARGEST_FILE_MIB << 20 and not os.path.islink(path):
                    yield _SIZE, path
            except OSError:
                yield _LINK, path
