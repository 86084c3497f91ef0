"""The Python API: ways to get a `Net`, and what one can do with it."""
