"""Which view shows which outcome: the one table for the command line, the formats and a notebook.

It names outcomes and functions as text, so that a command imports only its own view, and matplotlib only to draw.
"""

import importlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from rcp_checker.report.document import Block

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Lazy:
    """A function below `rcp_checker.report`, which is imported when it is called."""

    def __init__(self, path: str) -> None:
        self._path = path

    def load(self) -> Any:
        module, _, name = self._path.rpartition(".")
        return getattr(importlib.import_module(f"{__package__}.{module}"), name)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.load()(*arguments, **keywords)


class View(NamedTuple):
    """Each function but `page` takes the outcome."""

    document: Callable[..., Sequence[Block]]
    figure: "Callable[[Any], Figure] | None" = None
    has_figure: Callable[[Any], object] = lambda _: True
    documents: Mapping[str, Callable[..., Sequence[Block]]] = {}
    """For each format that has another document."""
    questions: Callable[[Any], Sequence[Block]] | None = None
    """What a reviewer would ask the submitter."""
    summary: Callable[[Any], str] = lambda _: ""
    """One line for the terminal, when the report goes to a file."""
    page: Callable[["Report"], str] = Lazy("formats.html.document.document_page")
    csv: Callable[[Any], str] | None = None


VIEWS = {
    "Results": View(
        Lazy("views.check.check_blocks"),
        Lazy("plot.figures.review_figure"),
        Lazy("plot.figures.marks_by_curve"),
        questions=Lazy("views.questions.question_blocks"),
        summary=Lazy("views.totals.totals_line"),
        page=Lazy("formats.html.review.review_page"),
        csv=Lazy("formats.csv.results_csv"),
    ),
    "PackageCheck": View(
        partial(Lazy("views.package.package_blocks"), verbose=False),
        summary=Lazy("views.package.headline"),
        csv=Lazy("formats.csv.table_csv"),
    ),
    "Runs": View(
        Lazy("views.runs.runs_blocks"),
        Lazy("plot.progress.progress_figure"),
        Lazy("plot.progress.sets_with_curves"),
        documents={"html": Lazy("views.runs.page_blocks")},
        summary=Lazy("views.runs_answer.runs_totals"),
        page=Lazy("formats.html.live.live_page"),
    ),
    "Plan": View(Lazy("views.plan.plan_blocks"), Lazy("plot.plan.plan_figure"), lambda plan: plan.options),
    "Selection": View(Lazy("views.select.selection_blocks")),
    "Assembly": View(Lazy("views.assemble.assembly_blocks"), summary=Lazy("views.assemble.summary_with_answer")),
    "Listing": View(Lazy("views.show.listing_blocks")),
    "Overview": View(Lazy("views.show.overview_blocks"), Lazy("plot.figures.overview_figure")),
    "Comparison": View(
        Lazy("views.compare.comparison_blocks"),
        Lazy("plot.changes.comparison_figure"),
        lambda comparison: comparison.pairs,
        documents={"markdown": Lazy("views.compare.grouped_blocks")},
    ),
    "Draft": View(Lazy("views.author.draft_blocks")),
    "Study": View(Lazy("views.author.study_blocks")),
    "Lint": View(Lazy("views.lint.lint_blocks")),
    "Diff": View(Lazy("views.diff.diff_blocks"), Lazy("plot.figures.diff_figure")),
}


def view_of(outcome: object) -> View:
    return next(VIEWS[kind.__name__] for kind in type(outcome).__mro__ if kind.__name__ in VIEWS)


class Report(NamedTuple):
    """Formats for people render the document, and formats for programs the outcome."""

    outcome: Any
    document: Callable[[], Sequence[Block]]
    strict: bool = False
    reload_seconds: float | None = None
    """For a page that is being kept current."""

    @classmethod
    def of(cls, outcome: object, format: str = "text", **details: Any) -> "Report":
        """`details`, such as `verbose`, go to the view."""
        view = view_of(outcome)
        document = view.documents.get(format, view.document)
        return cls(outcome, partial(document, outcome, **details))

    @property
    def view(self) -> View:
        return view_of(self.outcome)

    @property
    def figure(self) -> "Callable[[], Figure] | None":
        """It draws the outcome's plot, if there is anything to draw."""
        view = self.view
        return partial(view.figure, self.outcome) if view.figure and view.has_figure(self.outcome) else None
