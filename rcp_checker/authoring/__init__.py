"""Build, lint and diff RCP files."""
