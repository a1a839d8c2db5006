"""HTML, always as one offline file: the review of a check's results, and any other command's document."""

from rcp_checker.report.formats.html.document import document_page
from rcp_checker.report.formats.html.review import review_page

__all__ = ["document_page", "review_page"]
