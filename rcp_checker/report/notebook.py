"""What a notebook shows of an outcome: the command's report, with its plot."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from rcp_checker.analysis.compare.comparison import Comparison
from rcp_checker.authoring.build import Draft
from rcp_checker.authoring.diff import Diff
from rcp_checker.authoring.pilot import Pilot
from rcp_checker.authoring.target_choice import TargetChoice
from rcp_checker.commands.lint import Lint
from rcp_checker.commands.package import PackageCheck
from rcp_checker.commands.plan import Plan
from rcp_checker.commands.runs import Runs
from rcp_checker.commands.select import Selection
from rcp_checker.commands.show import Listing, Overview
from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.document import Block, Heading
from rcp_checker.report.formats.html.document import parts_of
from rcp_checker.report.formats.html.templates import render
from rcp_checker.report.plot.changes import comparison_figure
from rcp_checker.report.plot.embedding import image_of
from rcp_checker.report.plot.figures import diff_figure, marks_by_curve, overview_figure, review_figure
from rcp_checker.report.plot.plan import plan_figure
from rcp_checker.report.plot.progress import progress_figure, sets_with_curves
from rcp_checker.report.views.author import draft_blocks, study_blocks
from rcp_checker.report.views.check import check_blocks
from rcp_checker.report.views.compare import comparison_blocks
from rcp_checker.report.views.diff import diff_blocks
from rcp_checker.report.views.lint import lint_blocks
from rcp_checker.report.views.package import package_blocks
from rcp_checker.report.views.plan import plan_blocks
from rcp_checker.report.views.runs import runs_blocks
from rcp_checker.report.views.select import selection_blocks
from rcp_checker.report.views.show import listing_blocks, overview_blocks


def cell_html(outcome: object) -> str:
    """It has no script, so that it shows in a notebook that is not trusted, and its styles reach nothing else."""
    outcome = Results([outcome]) if isinstance(outcome, Result) else outcome
    figure = _figure(outcome)
    return render("notebook.html", parts=parts_of(_blocks(outcome)), image=figure and image_of(figure))


def _blocks(outcome: object) -> list[Block]:
    match outcome:
        case Results():
            return check_blocks(outcome)
        case PackageCheck():
            return package_blocks(outcome, verbose=False)
        case Runs():
            return runs_blocks(outcome)
        case Plan():
            return plan_blocks(outcome)
        case Selection():
            return selection_blocks(outcome)
        case Comparison():
            return comparison_blocks(outcome)
        case Draft():
            _, *contents = draft_blocks(outcome, None)  # Its title tells the command's user where the file went.
            return [Heading(f"An RCP file for {outcome.benchmark}", 1), *contents]
        case Pilot() | TargetChoice():
            return study_blocks(outcome)
        case Lint():
            return lint_blocks(outcome)
        case Diff():
            return diff_blocks(outcome)
        case Listing():
            return listing_blocks(outcome)
        case Overview():
            return overview_blocks(outcome)
    raise TypeError(f"{type(outcome).__name__} has no report.")


def _figure(outcome: object) -> Callable[[], Figure] | None:
    match outcome:
        case Results() if marks_by_curve(outcome):
            return partial(review_figure, outcome)
        case Runs() if sets_with_curves(outcome):
            return partial(progress_figure, outcome)
        case Plan() if outcome.options:
            return partial(plan_figure, outcome)
        case Comparison() if outcome.pairs:
            return partial(comparison_figure, outcome)
        case Diff():
            return partial(diff_figure, outcome)
        case Overview():
            return partial(overview_figure, outcome)
    return None
