"""netlang inside notes. `block.py` makes the results, and each host is a thin adapter over it."""
