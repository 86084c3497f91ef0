"""Graphviz drawings into statements. `drawing.py` lists the steps."""

from netlang.read.dot.drawing import read

__all__ = ["read"]
