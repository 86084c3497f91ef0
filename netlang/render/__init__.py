"""Figures. A net becomes a diagram, the diagram gets a layout, and the two make one scene."""
