"""`.net` and YAML: from a text to statements to a checked net, and back."""
