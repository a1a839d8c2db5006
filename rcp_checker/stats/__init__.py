"""Numbers to numbers, with no I/O and no benchmark names.

A plain check loads only `official` and `grid`, which import numpy and scipy on first use. Imports are most of a small
check's time, and can then overlap with the reading of logs.
"""
