"""What the written rules ask and no official tool checks. None of it is an error, as the verify script accepts it."""
