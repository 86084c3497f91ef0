"""Points, regions, boundary lines and curves. `sheet.py` holds what is where; `paint.py` paints."""
