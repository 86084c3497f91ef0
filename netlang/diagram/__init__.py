"""From a net to its figure."""
