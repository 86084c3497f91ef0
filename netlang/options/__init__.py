"""The options of each command, declared once for the command line, Python, blocks and the page."""
