"""Outcomes as text, JSON, CSV, Markdown, JUnit, HTML and plots. Nothing here decides, prints or writes."""
