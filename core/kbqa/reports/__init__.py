"""HTML, Markdown, LaTeX and CSV for runs and studies."""
