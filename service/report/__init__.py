"""One self-contained HTML file, made only from what the graph holds."""
