"""Submission folders, their package files, and scores."""
