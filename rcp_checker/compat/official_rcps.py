"""The RCPs by which the official functions would judge."""

from typing import IO, Any

from rcp_checker.base.files import MAX_FILE_BYTES
from rcp_checker.base.findings import UsageError
from rcp_checker.reference.catalog import Catalog
from rcp_checker.reference.installed import installed_folder
from rcp_checker.reference.records import parse_records


def official_catalog(rcp_file: IO[Any] | None = None) -> Catalog:
    """Those of the installed `mlperf_logging`, unless an open RCP file is given."""
    catalog = Catalog(official_folder=installed_folder())
    if rcp_file is not None:
        content = rcp_file.read(MAX_FILE_BYTES + 1)
        data = content.encode() if isinstance(content, str) else content
        catalog.add(parse_records(data, str(getattr(rcp_file, "name", "rcp_file"))))
    return catalog


def require_file_for(catalog: Catalog, benchmark: str, subject: str) -> None:
    """The official tool only warns of an RCP file for another benchmark, and then judges by it."""
    if catalog.custom and (benchmark, None) not in catalog.custom:
        raise UsageError(f"rcp_file holds RCPs for {next(iter(catalog.custom))[0]}, but {subject} is of {benchmark}.")
