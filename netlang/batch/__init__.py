"""Many rows at once, with NumPy. It is tuned, and is tested against the interpreter."""
