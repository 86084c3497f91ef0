"""Learning weights from examples."""
