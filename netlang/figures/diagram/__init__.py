"""The diagram of a net: what it shows, and where. `figure.py` is the way in."""
