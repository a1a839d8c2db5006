"""Runs and their settings, held against the earlier runs of others."""
