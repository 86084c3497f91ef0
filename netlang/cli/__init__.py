"""The command line, which is made from the table of commands."""
