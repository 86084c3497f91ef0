"""Finding the numbers. `solve.py` and `train.py` are the two ways in."""
