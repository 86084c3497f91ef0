"""Plots of what a net computes. `plot.py` is the way in."""
