"""Finding the unknown numbers of a net: by solving for them, or by training."""
