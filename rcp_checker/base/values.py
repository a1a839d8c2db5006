"""Numbers out of values that came from JSON."""

LARGEST = 10**18
_LARGEST_FLOAT = float(LARGEST)  # Comparing a float with so large an integer is slow.


def is_number(value: object) -> bool:
    """Whether this is a JSON number that is safe to compute with: not a boolean, NaN or absurdly large."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) <= LARGEST


def to_number(value: object) -> float | None:
    """The number in 8, 8.0 or "8", or None. Whole numbers come back as integers."""
    if type(value) is int:
        return value if -LARGEST <= value <= LARGEST else None
    if type(value) is float:
        return (int(value) if value.is_integer() else value) if abs(value) <= _LARGEST_FLOAT else None
    try:
        return to_number(float(value)) if isinstance(value, str) else None
    except ValueError:
        return None
