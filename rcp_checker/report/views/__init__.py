"""Outcomes to documents, one file for each command."""
