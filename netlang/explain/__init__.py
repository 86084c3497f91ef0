"""Results and their working, as documents."""
