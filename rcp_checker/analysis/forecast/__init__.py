"""How runs will end: the risk at a batch size, plans, the pace of live runs, and the outlook of a set."""
