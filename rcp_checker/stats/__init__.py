"""Numbers to numbers, with no I/O and no benchmark names.

A plain check loads only `official` and `grid`, which import neither numpy nor scipy: imports are most of its time.
"""
