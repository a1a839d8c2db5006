"""Numbers to numbers, with no I/O and no benchmark names.

A plain check loads only `official` and `grid`, which import numpy and scipy on first use: those imports are most of
its start-up time, and can then overlap with the reading of logs.
"""
