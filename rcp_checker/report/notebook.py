"""What a notebook shows of an outcome: the command's report, with its plot."""

from rcp_checker.judging.result import Result
from rcp_checker.judging.results import Results
from rcp_checker.report.formats.html.document import parts_of
from rcp_checker.report.formats.html.templates import render
from rcp_checker.report.plot.canvas import image_of
from rcp_checker.report.view_table import Report


def cell_html(outcome: object) -> str:
    """It has no script, so that it shows in a notebook that is not trusted, and its styles reach nothing else."""
    report = Report.of(Results([outcome]) if isinstance(outcome, Result) else outcome)
    figure = report.figure
    return render("notebook.html", parts=parts_of(report.document()), image=figure and image_of(figure))
