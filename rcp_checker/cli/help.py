"""The layout of `--help`, which sorts every command's options under the same headings.

Typer's own option panels would import rich, which takes about as long as a small check.
"""

from typing import Any

from typer.core import TyperCommand

ARGUMENTS = "Arguments"
MAIN = "Main options"
"""An option that is not listed below is particular to its command, and is shown here."""

SHARED_GROUPS = {
    "Rules and reference data": "--ruleset --method --rcps --rules --benchmarks --no-prune --peers",
    "How logs are read": "--running --bert-train-samples",
    "What counts as acceptable": "--strict --bypass --seed-checker-bypass",
    "Output": "--verbose --format --output --plot --write-scaling --force",
    "About the program": "--version --help",
}
OWN_GROUPS = {
    "rcp-check": {
        "Filters": "--benchmark --org --status --finding",
        "During a review": "--since --decisions",
    },
    "runs": {"In a launch loop": "--gate --planned --stop-below"},
    "author": {"What the new RCPs say of their origin": "--creator --when --platform --precision --commit"},
    "compare": {"As a gate in CI": "--tolerance --fail-on"},
}
"""The commands that have too many options of their own for one heading."""


class GroupedHelpCommand(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        groups = OWN_GROUPS.get(ctx.info_name, {}) | SHARED_GROUPS
        heading_of = {flag: heading for heading, flags in groups.items() for flag in flags.split()}
        rows: dict[str, list[tuple[str, str]]] = {heading: [] for heading in (ARGUMENTS, MAIN, *groups)}
        for parameter in self.get_params(ctx):
            if row := parameter.get_help_record(ctx):
                unlisted = ARGUMENTS if parameter.param_type_name == "argument" else MAIN
                rows[heading_of.get(max(parameter.opts, key=len), unlisted)].append(row)
        for heading in filter(rows.get, rows):
            with formatter.section(heading):
                formatter.write_dl(rows[heading])
