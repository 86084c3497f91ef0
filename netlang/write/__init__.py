"""Writers: from the IR back to a file."""
