"""Numbers, formulas and activations. Nothing here knows of nets or of formats."""
