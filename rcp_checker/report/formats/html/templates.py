"""The templates, with what they may call."""

import functools
from collections.abc import Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from rcp_checker.base.findings import codes
from rcp_checker.base.version import __version__
from rcp_checker.base.words import counted, figure, fixed, printable, signed_percent
from rcp_checker.report.document import Table
from rcp_checker.report.formats.html.markup import advice, breakable, prose
from rcp_checker.report.views.results_table import score_words

TEMPLATES = Path(__file__).parents[2] / "templates"
PHONE_COLUMNS = 40
PHONE_VALUE_COLUMNS = 24


def render(name: str, **values: object) -> str:
    return _environment().get_template(name).render(values)


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else "" if value is None else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.globals.update(version=__version__, asset=_asset, codes=codes, score_words=score_words)
    environment.filters.update(counted=counted, figure=figure, fixed=fixed, percent=signed_percent)
    environment.filters.update(advice=advice, breakable=breakable, printable=printable, prose=prose)
    environment.filters.update(kind=lambda block: type(block).__name__)
    environment.tests.update(wide=_is_wide, long=_has_long_word)
    return environment


def _is_wide(table: Table) -> bool:
    """Whether a phone has no room for its columns, even with a line break at each space."""
    columns = zip(table.header, *(row.cells for row in table.rows), strict=True)
    widths = [max(map(len, " ".join(column).split()), default=0) + 1 for column in columns]
    return bool(table.group_header) or sum(widths) > PHONE_COLUMNS


def _has_long_word(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether a phone has no room for one of the values beside its label. A path may break anywhere."""
    return any(len(word) > PHONE_VALUE_COLUMNS and "/" not in word for _, value in pairs for word in value.split())


def _asset(name: str) -> Markup:
    """A file of ours as it is. An include would read its braces as a template's."""
    return Markup((TEMPLATES / name).read_text(encoding="utf-8"))
