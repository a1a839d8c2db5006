"""Forecasts, peers, comparisons, and the selection of runs. Nothing here reads or writes a file."""
