"""An experiment and a curve to a Result."""
