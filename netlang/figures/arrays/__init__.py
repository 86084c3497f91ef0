"""Figures of nets of arrays: grids of numbers, architectures, and cells."""
