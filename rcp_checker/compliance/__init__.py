"""MLCommons' rule files and a log's events to breaches. The files are the only source of the rules."""
