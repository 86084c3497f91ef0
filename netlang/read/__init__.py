"""Readers: from a file to statements, and from a data file to rows."""
