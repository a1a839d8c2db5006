"""Forecasts, selections and comparisons. No I/O."""
