"""Results as text, JSON, CSV, Markdown and LaTeX."""
