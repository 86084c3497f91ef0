"""The intermediate representation: what a net is, whatever file it came from."""
