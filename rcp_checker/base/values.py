"""Numbers out of values that came from JSON."""

LARGEST = 1e18


def is_number(value: object) -> bool:
    """Whether this is a JSON number that is safe to compute with: not a boolean, NaN or absurdly large."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= LARGEST


def to_number(value: object) -> float | None:
    """The number in 8, 8.0 or "8", or None. Whole numbers come back as integers."""
    if isinstance(value, str):
        try:
            value = float(value)
        except ValueError:
            return None
    if not isinstance(value, int | float) or not is_number(value):
        return None
    return int(value) if value == int(value) else value
