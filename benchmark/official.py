"""Call the official check_directory on every result below a folder, in one process. It rewrites scaling.json files.

Usage: python benchmark/official.py FOLDER RULESET
"""

import sys
from pathlib import Path

from mlperf_logging.rcp_checker.rcp_checker import check_directory

if __name__ == "__main__":
    root, ruleset = sys.argv[1:]
    for folder in sorted({path.parent for path in Path(root).rglob("result_*.txt")}):
        # Without set_scaling it would try to delete /scaling.json.
        print(check_directory(str(folder), "training", ruleset, False, False, rcp_pass="pruned_rcps", set_scaling=True))
