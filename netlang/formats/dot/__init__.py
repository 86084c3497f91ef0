"""Graphviz drawings into statements. `drawing.py` lists the steps."""
