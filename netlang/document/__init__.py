"""The document tree, and a printer for each format."""
