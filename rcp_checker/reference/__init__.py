"""The benchmark table, the RCP curves, and their faults."""
