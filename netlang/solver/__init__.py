"""Finding weights that meet the expectations, or a proof that there are none."""
