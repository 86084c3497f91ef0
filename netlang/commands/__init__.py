"""The commands, and the ways to get a net for them. Every host goes through these."""
