"""Results as text, JSON, CSV, Markdown, LaTeX and Typst."""
