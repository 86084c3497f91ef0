"""Figures: one scene, and writers that only spell it."""
