"""Files, frames and arrays into rows, with one matcher of columns."""
