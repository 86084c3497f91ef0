"""The command line. Each command is a thin shell over one method of the API."""
