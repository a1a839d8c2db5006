"""Whether a change altered convergence, or only speed."""
