"""HTML, always as one offline file: the review of a check's results, the live page, and any other document."""
