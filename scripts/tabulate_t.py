"""Rewrite the table of scipy's t quantiles, which spares a check the import of scipy.

Usage: python scripts/tabulate_t.py
"""

import textwrap
from pathlib import Path

from scipy import stats

from rcp_checker.stats import t_table
from rcp_checker.stats.official import ALPHA

MOST_FREEDOM = 120
MODULE = '''"""scipy.stats.t.ppf({alpha}, n) for n = 1, 2, ... Written by scripts/tabulate_t.py."""

QUANTILES = (
{rows}
)  # fmt: skip
'''

if __name__ == "__main__":
    quantiles = ", ".join(map(repr, stats.t.ppf(ALPHA, range(1, MOST_FREEDOM + 1)).tolist()))
    rows = textwrap.indent(textwrap.fill(quantiles, 116), "    ")
    Path(t_table.__file__).write_text(MODULE.format(alpha=ALPHA, rows=rows), encoding="ascii")
