"""One row through a net and back, as on paper: exact, and with the standard library alone."""
