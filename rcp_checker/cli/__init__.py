"""`rcp-check` and `rcp-tool`: the only place that prints or exits."""
