"""Evaluating a net: one row exactly, many rows with NumPy, and judging expectations."""
