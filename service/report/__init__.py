"""Reports: self-contained HTML pages, made only from what the graph holds."""
