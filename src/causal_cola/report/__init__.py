"""Results out: terminal tables, HTML, Markdown and LaTeX."""
