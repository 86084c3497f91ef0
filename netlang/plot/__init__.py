"""Points, regions, boundary lines and curves."""
