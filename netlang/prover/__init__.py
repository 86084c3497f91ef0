"""Claims about real inputs: a proof by Z3, or a point where the claim fails."""
