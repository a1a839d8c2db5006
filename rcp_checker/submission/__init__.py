"""Paths to experiments: the only place that finds runs, opens users' files or picks a ruleset."""
