"""Files, frames and arrays into rows."""
