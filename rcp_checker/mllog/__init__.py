"""Bytes to events to runs. Knows nothing of RCPs."""
