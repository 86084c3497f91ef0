"""Computing with equations: forward and back, on one row or on many."""
